package io.bucketpool.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes that all take writes, and rightly. */
@Tag("rules")
class EqualNodesTest extends SimulatedCluster {

    @Test
    void theHealthyMembersOfAGroupAllServeAndOneThatIsCutOffDoesNot() {
        prepareGroup(Wanted.AUTO);
        start("");
        assertThat(states()).isEqualTo("SERVING SERVING SERVING");

        b.says = () -> member(b, true);
        time.sleep(600);
        assertThat(states()).isEqualTo("SERVING STANDBY SERVING");
        assertThat(pool.snapshot().nodes().get(1).finding()).isEqualTo(NodeSnapshot.Finding.CUT_OFF);
        b.says = () -> member(b, false);
        time.sleep(5_000);
        assertThat(states()).isEqualTo("SERVING SERVING SERVING");
        assertThat(events(PoolEvent.Kind.TWO_PRIMARIES)).isEmpty();
        assertThat(events(PoolEvent.Kind.FAILOVER)).isEmpty();
    }

    @Test
    void aPrimaryPoolUsesOneMemberAtATime() {
        prepareGroup(Wanted.PRIMARY);
        start("");
        a.crash();
        time.sleep(1_000);
        a.down = false;
        time.sleep(6_000);

        assertThat(states()).isEqualTo("STANDBY SERVING STANDBY");
    }

    @Test
    void aSharedLimitIsRefusedAmongEqualsThatAreSeveralServers() {
        prepareGroup(Wanted.AUTO);
        start("");
        assertThatThrownBy(() -> configure("sharedLimit=10")).hasMessageContaining("one server must keep the count");
        pool.close();

        start("sharedLimit=10 borrowTimeoutMillis=1s");
        assertThatThrownBy(pool::borrow).hasMessageContaining("sharedLimit is refused: one server must keep");
    }

    @Test
    void twoAddressesOfOneServerBothServeUnlessOneMustKeepASharedLimit() {
        prepare(Wanted.AUTO);
        cluster = new FakeCluster(time, List.of(a, a, b), Wanted.AUTO);
        start("");
        time.sleep(200);
        assertThat(states()).isEqualTo("SERVING SERVING STANDBY");

        configure("sharedLimit=10");
        time.sleep(1_000);
        assertThat(states()).isEqualTo("SERVING STANDBY STANDBY");
        assertThat(borrow(8)).hasSize(8);
    }

    @Test
    void theNodesOfADatabaseWithNoKnownRolesAllServeAtOnce() {
        prepare(Wanted.AUTO);
        cluster.servers.forEach(server -> server.says = () -> NodeReport.NO_ROLE);
        c.crash();
        start("");

        assertThat(states()).isEqualTo("SERVING SERVING DOWN");
        assertThat(pool.snapshot().needsPrimary()).isFalse();
    }

    private void prepareGroup(Wanted role) {
        prepare(role);
        cluster.servers.forEach(server -> server.says = () -> member(server, false));
    }

    private static NodeReport member(Server server, boolean cutOff) {
        return new NodeReport(server.id, 0, "group", cutOff, Source.NONE, false, true, 0, History.UNTOLD, -1, "");
    }
}
