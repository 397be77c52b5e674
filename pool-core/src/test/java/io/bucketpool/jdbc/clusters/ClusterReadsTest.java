package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.Replication.Setup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which nodes a pool for reads takes for replicas. */
class ClusterReadsTest extends ClusterFixture {
    @ParameterizedTest
    @EnumSource
    void aPoolOfReplicasAloneServesWithNoNodeRole(Setup setup) throws Exception {
        launch(setup, 3, Setup.MARIADB_STOCK);

        shop.open("nodes", shop.names(1, 2));

        awaitReadsOn(1, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void soItDoesIfOneOfThemIsDeadAtItsStart(Setup setup) throws Exception {
        launch(setup, 3, Setup.POSTGRESQL);
        cluster.server(1).crash();

        shop.open("nodes", shop.names(1, 2));

        assertThat(nodesThatRead()).containsExactly(2);
        cluster.server(1).start();
        awaitReadsOn(1, 2);
    }

    @ParameterizedTest
    @EnumSource
    void aReadOnlyPoolWithNoNodeRoleUsesEveryNode(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL);

        shop.open("readOnly", "true");

        awaitReadsOn(0, 1);
    }

    @Test
    void aUserWhoseTransactionsAreReadOnlyDoesNotMakeAReplicaOfThePrimary() throws Exception {
        launch(Setup.POSTGRESQL, 2, Setup.POSTGRESQL);
        cluster.execute(0, "ALTER USER " + Cluster.USER + " SET default_transaction_read_only = on");

        shop.open("nodeRole", "replica");

        awaitStates(State.STANDBY, State.SERVING);
        assertReadsStayOn(1_000, 1);
        cluster.server(1).crash();
        awaitReadsOn(0);
    }

    @Test
    void suchAUserIsServedWithNoNodeRole() throws Exception {
        launch(Setup.POSTGRESQL, 2);
        cluster.execute(0, "ALTER USER " + Cluster.USER + " SET default_transaction_read_only = on");

        shop.open();

        assertThat(nodesThatRead()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void aReplicaThatWouldTakeWritesIsAReplicaAllTheSame(Setup setup) throws Exception {
        launch(setup, 2);

        shop.open("nodeRole", "replica");

        awaitStates(State.STANDBY, State.SERVING);
        assertReadsStayOn(1_000, 1);
    }

    @ParameterizedTest
    @EnumSource
    void aFencedOldPrimaryIsNoReplica(Setup setup) throws Exception {
        launch(setup, 3, Setup.POSTGRESQL);
        if (!setup.hasGtids()) {
            // Or a new pool has nothing by which to tell the old primary from a replica.
            cluster.grantMonitoring();
        }
        shop.open("nodeRole", "replica");
        awaitReadsOn(1, 2);

        cluster.fence(0);
        cluster.awaitCaughtUp(1, 0);
        cluster.promoteAndReset(1);
        cluster.rejoin(2, 1);
        cluster.execute(1, "INSERT INTO item VALUES (1)");

        awaitReadsOn(2);
        assertReadsStayOn(1_000, 2);
        shop.restart();
        awaitReadsOn(2);
        cluster.server(2).crash();
        awaitReadsOn(1);
        assertReadsStayOn(1_000, 1);
    }
}
