package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.testing.Replication.Setup;
import jakarta.resource.spi.ManagedConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A node that leaves {@code nodesFile} is kept for as long as recovery needs it, and no longer. */
@Tag("deep")
class DeparturesTest extends OnCluster {
    @Test
    void aBranchInDoubtKeepsItsNodeThroughAnOutageAndARestart() throws Exception {
        launch(Setup.POSTGRESQL, 2, "any");
        cluster.promote(1);
        list(0);
        ManagedConnection managed = writeOneRow();
        managed.getXAResource().prepare(xid);
        managed.destroy();

        list(1);
        awaitKept("it holds an XA branch in doubt");

        cluster.server(0).stop();
        restart();
        awaitKept("it may hold an XA branch in doubt, and cannot be asked");
        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));

        cluster.server(0).start();
        eventually().ignoreExceptions().untilAsserted(() -> recovering().commit(xid, false));
        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(1, 0);
        awaitOnly(1);
    }

    @Test
    void aDeadPrimaryIsForgottenOnceItsSuccessorSpeaksForIt() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        list(0);
        prepareOneRow();
        awaitReplica();
        adapter.stop();
        cluster.server(0).crash();
        list(1);

        restart();
        awaitKept("it may hold an XA branch in doubt, and cannot be asked");
        cluster.promote(1);
        awaitFinding(0, Finding.TRUE_PRIMARY);
        awaitOnly(1);

        assertScanListsTheBranch();
        recovering().commit(xid, false);
        assertThat(cluster.items(1)).isOne();
    }

    @Test
    void aNodeThatIsKnownToHoldABranchIsNotForgottenForBeingAway() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        list(0);
        cluster.promote(1);
        prepareOneRow();
        list(1);
        restart();
        awaitKept("it holds an XA branch in doubt");

        cluster.server(0).stop();

        eventually()
                .during(Duration.ofSeconds(8))
                .untilAsserted(() -> assertThat(pool().snapshot().nodes()).hasSize(2));
    }

    private void list(int node) throws IOException {
        factory.setNodes(null);
        factory.setNodesFile(
                Files.writeString(folder.resolve("nodes"), cluster.name(node)).toString());
    }

    private void awaitKept(String why) {
        eventually()
                .untilAsserted(() -> assertThat(pool().snapshot().nodes())
                        .anyMatch(node -> node.name().equals(cluster.name(0))
                                && node.reason().contains(why)));
    }

    private void awaitOnly(int node) {
        eventually()
                .untilAsserted(() -> assertThat(pool().snapshot().nodes())
                        .map(NodeSnapshot::name)
                        .containsExactly(cluster.name(node)));
    }
}
