package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XA_HEURHAZ;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.GroupReplication;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication.Setup;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which nodes recovery needs, and where it finishes a branch, for each kind of pool. */
@Tag("deep")
class ClusterXaTest extends OnCluster {

    @ParameterizedTest
    @CsvSource({"POSTGRESQL,", "POSTGRESQL, replica", "POSTGRESQL, any", "MARIADB_STOCK,"})
    void aDeadReplicaHoldsNothingUp(Setup setup, String role) throws Exception {
        launch(setup, 2, null);
        prepareOneRow();
        restart();
        factory.setNodeRole(role);
        eventually().until(() -> node(1).role() == Role.REPLICA);

        cluster.server(1).crash();

        assertScanListsTheBranch();
        recovering().commit(xid, false);
        assertThat(cluster.items(0)).isOne();
        assertThat(scan()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MARIADB_STOCK", "MYSQL_STOCK"})
    void aBranchIsFinishedOnThePrimaryAloneAndReplicationGoesOn(Setup setup) throws Exception {
        launch(setup, 2, null);
        factory.setNodes(cluster.name(1) + "," + cluster.name(0));
        prepareOneRow();
        awaitReplica();
        cluster.pause(1);
        restart();

        recovering().commit(xid, false);
        if (setup != Setup.POSTGRESQL) {
            restart();
            assertInDoubt(() -> recovering().rollback(xid));
            assertThat(prepared(1)).isOne();
        }
        cluster.resume(1);

        awaitReplica();
        assertThat(cluster.items(1)).isOne();
        assertThat(scan()).isEmpty();
        restart();
        assertAnswers(XAER_NOTA, () -> recovering().commit(xid, false));
    }

    /** Pools used to write to such a replica unless they were given a role. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB_STOCK", "MARIADB_STOCK_NO_GTIDS", "MYSQL_STOCK"})
    void aBranchThatBeganOnAWritableReplicaIsRecoveredThere(Setup setup) throws Exception {
        launch(setup, 2, null);
        awaitReplica();
        prepareByHand(cluster, 1);

        assertScanListsTheBranch();
        recovering().commit(xid, false);

        awaitReplica();
        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(0, 1);
    }

    @Test
    void aBranchThatOnlyAReadOnlyReplicaHasIsAnAlarm() throws Exception {
        launch(Setup.MARIADB, 2, null);
        awaitReplica();
        prepareByHand(cluster, 1);

        assertAnswers(XA_HEURHAZ, () -> recovering().commit(xid, false));

        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(0, 0);
    }

    @Test
    void aMemberOfAGroupSpeaksForADeadOneOnlyWhenItHasCaughtUp() throws Exception {
        try (GroupReplication group = new GroupReplication(3, false)) {
            group.execute(0, "GRANT XA_RECOVER_ADMIN ON *.* TO " + Cluster.USER);
            define(group, Vendor.MYSQL);
            factory.setNodes(group.name(0) + "," + group.name(1));
            factory.setBorrowTimeoutMillis("1s");
            eventually().ignoreExceptions().until(() -> scan().isEmpty());
            try (Connection holdsUp = group.server(1).connect(Cluster.DATABASE)) {
                holdsUp.createStatement().execute("LOCK TABLES item READ");
                prepareByHand(group, 0);
                group.server(0).crash();

                assertInDoubt(this::scan);
            }

            eventually().ignoreExceptions().untilAsserted(this::assertScanListsTheBranch);
            recovering().commit(xid, false);
            eventually().until(() -> group.items(1) == 1 && group.items(2) == 1);
        }
    }

    @Test
    void aBranchIsFinishedOnOneMemberOfAGroupForAll() throws Exception {
        try (GroupReplication group = new GroupReplication(2, false)) {
            group.execute(0, "GRANT XA_RECOVER_ADMIN ON *.* TO " + Cluster.USER);
            define(group, Vendor.MYSQL);
            prepareByHand(group, 1);
            eventually().ignoreExceptions().untilAsserted(this::assertScanListsTheBranch);

            recovering().commit(xid, false);

            group.execute(0, "INSERT INTO item VALUES (2)");
            eventually().until(() -> group.items(0) == 2 && group.items(1) == 2);
            assertThat(scan()).isEmpty();
        }
    }

    @Test
    void standbysAloneAreNotTakenToHoldNoBranch() throws Exception {
        launch(Setup.POSTGRESQL, 2, "primary");
        prepareOneRow();
        awaitReplica();
        restart();
        factory.setNodes(cluster.name(1));

        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));

        cluster.promote(1);
        awaitFinding(0, Finding.TRUE_PRIMARY);
        assertScanListsTheBranch();
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL,", "MARIADB_STOCK, replica"})
    void aPoolOfReplicasNeedsNoPrimaryNorAllOfThemAndLeavesTheirCopiesAlone(Setup setup, String role) throws Exception {
        launch(setup, 3, null);
        prepareOneRow();
        awaitReplica();
        restart();
        factory.setTuningFile(folder.resolve("reports.properties").toString());
        factory.setNodes(cluster.name(1) + "," + cluster.name(2));
        factory.setNodeRole(role);

        assertThat(scan()).isEmpty();
        cluster.server(2).crash();
        assertThat(scan()).isEmpty();
        restart();
        assertThat(scan()).isEmpty();
    }

    @Test
    void whileThePrimaryIsDisputedNoBranchIsFinished() throws Exception {
        launch(Setup.MARIADB_STOCK, 2, null);
        prepareByHand(cluster, 0);
        awaitReplica();
        cluster.promoteAndReset(1);
        cluster.execute(0, "CREATE TABLE here (id int)");
        cluster.execute(1, "CREATE TABLE there (id int)");

        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));
        assertThat(List.of(prepared(0), prepared(1))).containsExactly(1, 1);

        operations(pool()).acceptPrimary(cluster.name(1));
        recovering().commit(xid, false);
        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(0, 1);
    }

    @Test
    void oneAddressOfAServerSpeaksForAnother() throws Exception {
        launch(Setup.POSTGRESQL, 1, null);
        try (Relay second = Relay.to(cluster.server(0).port())) {
            factory.setNodes("127.0.0.1:" + second.port() + "," + cluster.name(0));
            prepareOneRow();
            restart();
            assertScanListsTheBranch();

            second.refuse();

            assertScanListsTheBranch();
            recovering().commit(xid, false);
            assertThat(cluster.items(0)).isOne();
        }
    }

    @Test
    void underTheRoleAnyATransactionStaysOnItsNodeThroughADrainAndNoOtherSpeaksForThat() throws Exception {
        launch(Setup.POSTGRESQL, 2, "any");
        cluster.promote(1);
        operations(pool()).drainNode(cluster.name(1));
        ManagedConnection managed = writeOneRow();
        operations(pool()).resumeNode(cluster.name(1));
        operations(pool()).drainNode(cluster.name(0));
        insert(managed);
        managed.getXAResource().prepare(xid);
        managed.destroy();
        awaitState(0, State.DRAINED);

        cluster.server(0).stop();
        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));
        cluster.server(0).start();

        assertScanListsTheBranch();
        recovering().commit(xid, false);
        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(2, 0);
    }

    @Test
    void whereNoRolesAreKnownEveryNodeIsNeeded() throws Exception {
        adapter.start(Narayana.context());
        factory.setResourceAdapter(adapter);
        factory.setPoolName("cluster");
        factory.setUrl("jdbc:h2:" + folder + "/{node};IFEXISTS=TRUE");
        factory.setNodes("one, two");
        factory.setUser("sa");
        factory.setXaDataSourceClass("org.h2.jdbcx.JdbcDataSource");
        DriverManager.getConnection("jdbc:h2:" + folder + "/one", "sa", "").close();

        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().rollback(xid));

        DriverManager.getConnection("jdbc:h2:" + folder + "/two", "sa", "").close();
        awaitState(1, State.SERVING);
        assertThat(scan()).isEmpty();
    }
}
