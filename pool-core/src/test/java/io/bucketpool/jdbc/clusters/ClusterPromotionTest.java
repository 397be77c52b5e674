package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication.Setup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways in which operators promote a replica. The pool follows each with nothing set. */
class ClusterPromotionTest extends ClusterFixture {
    @ParameterizedTest
    @EnumSource
    void aNewPrimaryThatLacksTheLastTransactionsIsFollowedAndKept(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK, Setup.MYSQL_STOCK_NO_GTIDS);
        Relay link = cluster.link(1, 0);
        beginWrites();
        link.silence();
        writes.awaitMore(50);

        cluster.server(0).crash();
        int inherited = cluster.items(1);
        promote(1);
        writes.awaitMore();
        cluster.server(0).start();
        awaitFinding(0, Finding.ABANDONED);
        shop.cutFor(1, 300);

        writes.awaitMore();
        assertThat(cluster.items(0)).isGreaterThan(inherited);
    }

    @ParameterizedTest
    @EnumSource
    void aPromotionMayComeLongAfterTheCrash(Setup setup) throws Exception {
        launch(setup, 3);
        beginWrites();
        cluster.server(0).crash();
        writes.assertBorrowersWait(12_000);

        writes.expectOn(2);
        cluster.promoteAndReset(2);

        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource
    void everyReplicaMayBeStoppedBeforeOneIsChosen(Setup setup) throws Exception {
        launch(setup, 3);
        if (setup.isStock() && !setup.isMariaDb()) {
            // Or the pool cannot see that the other replica has found its new source.
            cluster.grantMonitoring();
        }
        beginWrites();
        cluster.fence(0);
        cluster.awaitCaughtUp(1, 0);
        cluster.awaitCaughtUp(2, 0);
        cluster.stopReplicating(1);
        cluster.stopReplicating(2);
        writes.assertBorrowersWait(3_000);

        promote(2);
        cluster.follow(1, 2);

        writes.awaitMore();
        awaitFinding(1, Finding.SOUND);
    }

    /** The primary is well and in reach all along, and is stopped only afterwards. */
    @ParameterizedTest
    @EnumSource
    void theOldPrimaryMayBeStoppedJustAfterThePromotion(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();

        writes.expectOn(1);
        cluster.promoteAndReset(1);
        Thread.sleep(1_000);
        cluster.server(0).stop();

        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource
    void aPromotionWhileTheReplicaIsCutFromThePoolIsFollowed(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();
        shop.cut(1);
        awaitStates(State.SERVING, State.DOWN);

        cluster.server(0).crash();
        promote(1);
        shop.heal(1);

        writes.awaitMore();
    }

    /** On MariaDB and MySQL a replica may lose its {@code read_only} by a restart alone, so the operator must say. */
    @ParameterizedTest
    @EnumSource
    void aPromotionWithARestartIsFollowedWhereATimelineProvesIt(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();
        // A restart within a second or two of the last start cannot be seen.
        writes.awaitMore(150);
        cluster.server(0).crash();

        shop.cut(1);
        promote(1);
        cluster.server(1).stop();
        shop.heal(1);
        cluster.server(1).start();

        if (setup != Setup.POSTGRESQL) {
            awaitFinding(1, Finding.DISPUTED);
            writes.assertBorrowersWait(2_000);
            operations(shop.pool().pool()).acceptPrimary(shop.names(1));
        }
        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MARIADB_STOCK", "MYSQL", "MYSQL_STOCK"})
    void aReplicaWithTransactionsOfItsOwnIsFollowedOnlyOnceItIsPromoted(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        cluster.execute(1, "CREATE TABLE errant (id int)", "INSERT INTO errant VALUES (1)");
        beginWrites();
        shop.cutFor(0, 2_000);
        writes.awaitMore();

        cluster.server(0).crash();
        promote(1);

        writes.awaitMore();
    }

    /** Both are then on a timeline with the number 2. */
    @Test
    void aSecondReplicaOfTheOldPrimaryThatIsPromotedByMistakeGetsNoWrite() throws Exception {
        launch(Setup.POSTGRESQL, 3);
        beginWrites();
        cluster.server(0).crash();
        promote(1);
        writes.awaitMore();

        cluster.promote(2);
        writes.awaitMore(75);
        shop.cutFor(1, 2_000);

        writes.awaitMore();
    }
}
