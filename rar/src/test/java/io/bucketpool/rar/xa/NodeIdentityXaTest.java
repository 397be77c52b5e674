package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static javax.transaction.xa.XAException.XA_HEURHAZ;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication.Setup;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Duration;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** XA branches whose node's name comes to lead to another server, or to another run of the same one. */
class NodeIdentityXaTest extends OnCluster {
    private Relay name;

    @AfterEach
    void closeName() throws Exception {
        if (name != null) {
            name.close();
        }
    }

    @Test
    void aBranchThatIsOnlyWhereTheNameUsedToLeadIsAnAlarm() throws Exception {
        launchBehindOneName(Setup.POSTGRESQL, 2);
        cluster.stopReplicating(1);
        XAResource resource = prepareOneRow();

        promoteAndMoveTheName();

        assertAnswers(XA_HEURHAZ, () -> resource.commit(xid, false));
    }

    @Test
    void aBranchThatIsAlsoWhereTheNameNowLeadsIsCommittedThere() throws Exception {
        launchBehindOneName(Setup.POSTGRESQL, 2);
        XAResource resource = prepareOneRow();
        awaitReplica();

        promoteAndMoveTheName();

        resource.commit(xid, false);
        assertThat(cluster.items(1)).isOne();
    }

    @Test
    void aCommitIsRepeatedWhereTheNameNowLeads() throws Exception {
        launchBehindOneName(Setup.POSTGRESQL, 2);
        XAResource resource = prepareOneRow();
        awaitReplica();
        cluster.stopReplicating(1);
        resource.commit(xid, false);
        eventually().during(Duration.ofSeconds(3)).until(() -> cluster.items(1) == 0);

        promoteAndMoveTheName();

        eventually().atMost(Duration.ofSeconds(20)).until(() -> cluster.items(1) == 1);
    }

    @Test
    void aSessionWithTheSameIdAfterARestartDoesNotHoldTheBranch() throws Exception {
        launchBehindOneName(Setup.MARIADB, 1);
        // The pool cannot tell two starts apart that are within a second or two of one another.
        cluster.execute(0, "DO SLEEP(3)");
        sessionFrom(40).close();
        ManagedConnection managed = writeOneRow();
        long id;
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            id = idOf(connection);
        }
        managed.getXAResource().prepare(xid);
        name.refuse();
        cluster.server(0).crash();
        assertInDoubt(() -> managed.getXAResource().commit(xid, false));
        cluster.server(0).start();

        try (Connection namesake = sessionFrom(id)) {
            assertThat(idOf(namesake)).isEqualTo(id);
            name.heal();
            awaitState(0, State.SERVING);
            eventually().ignoreExceptions().untilAsserted(this::assertScanListsTheBranch);

            recovering().commit(xid, false);
        }

        assertThat(cluster.items(0)).isOne();
    }

    private void launchBehindOneName(Setup setup, int servers) throws Exception {
        launch(setup, servers, null);
        name = Relay.to(cluster.server(0).port());
        factory.setNodes("127.0.0.1:" + name.port());
    }

    private void promoteAndMoveTheName() throws Exception {
        cluster.promote(1);
        name.redirect(cluster.server(1).port());
        operations(pool()).flush();
        eventually().until(() -> node(0).timeline().equals("2") && node(0).buckets() > 0);
    }

    /** The first session of the pool's user that has this id or a higher one. */
    private Connection sessionFrom(long id) throws Exception {
        while (true) {
            Connection connection = DriverManager.getConnection(
                    cluster.server(0).url(Cluster.DATABASE), Cluster.USER, cluster.password());
            if (idOf(connection) >= id) {
                return connection;
            }
            connection.close();
        }
    }

    private static long idOf(Connection connection) throws Exception {
        try (ResultSet row = connection.createStatement().executeQuery("SELECT CONNECTION_ID()")) {
            row.next();
            return row.getLong(1);
        }
    }
}
