package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Replication.Setup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An operator says which node is the true primary, where the pool cannot or would not. */
class ClusterAcceptTest extends ClusterFixture {
    /** The operator gives the new primary up, and goes on with what the old one has, as after a restore from a backup. */
    @ParameterizedTest
    @EnumSource
    void anOlderTimelineIsTakenOnceItIsAcceptedAndThatOutlastsARestart(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL);
        beginWrites("tuningFile", tuningFile());
        cluster.server(0).crash();
        promote(1);
        writes.awaitMore();
        cluster.server(1).crash();
        cluster.server(0).start();
        awaitStates(State.STANDBY, State.DOWN);
        writes.assertBorrowersWait(500);
        assertThatThrownBy(() -> accept(1)).isInstanceOf(IllegalStateException.class);

        writes.expectOn(0);
        accept(0);
        writes.awaitMore();
        cluster.server(1).start();
        awaitStates(State.SERVING, State.STANDBY);
        shop.restart();
        writes.awaitMore();
        shop.cutFor(0, 1_500);

        writes.awaitMore();
    }

    /** Node 0 is the server that the shop is moving from, and is not among the pool's nodes. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB_STOCK", "MYSQL_STOCK"})
    void aPrimaryThatItselfReplicatesServesOnceItIsAccepted(Setup setup) throws Exception {
        launch(setup, 3, Setup.MARIADB_STOCK);
        cluster.rejoin(2, 1);
        shop.open("nodes", shop.names(2, 1), "nodeRole", "primary", "tuningFile", tuningFile());
        writes = new NumberedWrites(shop, 1);
        awaitStates(State.STANDBY, State.STANDBY);
        writes.assertBorrowersWait(500);

        accept(1);
        writes.awaitMore();
        shop.cutFor(1, 300);
        writes.awaitMore();
        shop.restart();

        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void aNodeThatTakesNoWritesIsRefused(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();

        assertThatThrownBy(() -> accept(1))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(shop.names(1));

        writes.awaitMore();
    }

    private void accept(int node) {
        operations(shop.pool().pool()).acceptPrimary(shop.names(node));
    }
}
