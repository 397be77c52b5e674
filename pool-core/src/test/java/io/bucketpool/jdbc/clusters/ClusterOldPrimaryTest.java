package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication.Setup;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After a failover from node 0 to node 1, node 0 comes back writable. */
class ClusterOldPrimaryTest extends ClusterFixture {
    @ParameterizedTest
    @EnumSource
    void itGetsNoWriteWhileTheNewPrimaryIsCutOrRestarted(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL, Setup.MARIADB);
        beginWrites("nodeRole", "primary");
        failOverAndBringBack();

        shop.cutFor(1, 300);
        writes.awaitMore();
        cluster.server(1).stop();
        awaitStates(State.STANDBY, State.DOWN);
        writes.assertBorrowersWait(1_500);
        cluster.server(1).start();

        writes.awaitMore();
        writes.assertKeptBy(cluster);
        assertThat(shop.node(0).finding()).isEqualTo(Finding.ABANDONED);
        assertThat(shop.node(0).reason()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aTuningFileKeepsItOutAfterARestartOfThePoolEvenWhileTheNewPrimaryIsAway(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        beginWrites("tuningFile", tuningFile());
        failOverAndBringBack();

        shop.restart();
        writes.awaitMore();
        shop.cut(1);
        shop.restart();
        writes.assertBorrowersWait(LONG_OUTAGE_MILLIS);
        shop.heal(1);

        writes.awaitMore();
        writes.assertKeptBy(cluster);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "MYSQL.*NO_GTIDS")
    void aPoolThatStartsWithNoFileTellsItByItsHistory(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL, Setup.MARIADB);
        beginWrites();
        shop.stop();
        writes.awaitNoneUnderWay();
        cluster.awaitCaughtUp(1, 0);
        cluster.server(0).stop();
        shop.restart();
        promote(1);
        writes.awaitMore();
        cluster.server(0).start();

        shop.restart();

        writes.awaitMore();
    }

    /** Each has rows that the other lacks. Only PostgreSQL then tells which came later. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "POSTGRESQL")
    void aPoolThatStartsWithNoFileAndCannotTellWaitsForTheOperator(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        Relay link = cluster.link(1, 0);
        beginWrites();
        link.silence();
        writes.awaitMore();
        cluster.server(0).crash();
        writes.expectOn(1);
        cluster.promoteAndReset(1);
        writes.awaitMore();
        cluster.server(0).start();

        shop.restart();

        writes.assertBorrowersWait(2_000);
        awaitFinding(0, Finding.DISPUTED);
        awaitFinding(1, Finding.DISPUTED);
        operations(shop.pool().pool()).acceptPrimary(shop.names(1));
        writes.awaitMore();
    }

    @Test
    void aPoolThatKnewNothingAndHeardOnlyItLeavesItOnceTheNewPrimaryAnswers() throws Exception {
        launch(Setup.POSTGRESQL, 2);
        cluster.promote(1);
        shop.cut(1);
        beginWrites();

        writes.expectOn(1);
        shop.heal(1);

        writes.awaitMore();
        awaitFinding(0, Finding.ABANDONED);
    }

    @ParameterizedTest
    @EnumSource
    void itIsThePrimaryAgainOnceItHasRejoinedAndBeenPromoted(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites("tuningFile", tuningFile());
        failOverAndBringBack();
        cluster.rejoin(0, 1);
        awaitFinding(0, Finding.SOUND);

        cluster.fence(1);
        promote(0);
        writes.awaitMore();
        cluster.unfence(1);
        shop.cutFor(0, 2_000);
        shop.restart();

        writes.awaitMore();
        writes.assertKeptBy(cluster);
    }

    /** Lifting {@code read_only} is also the last step of a promotion. */
    @ParameterizedTest
    @EnumSource
    void liftingItsFenceWhileTheNewPrimaryIsAwayIsNoPromotion(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();
        cluster.fence(0);
        promote(1);
        writes.awaitMore();

        shop.cut(1);
        cluster.unfence(0);
        awaitStates(State.STANDBY, State.DOWN);
        writes.assertBorrowersWait(LONG_OUTAGE_MILLIS);
        shop.heal(1);

        writes.awaitMore();
    }

    private void failOverAndBringBack() throws SQLException {
        cluster.server(0).crash();
        promote(1);
        writes.awaitMore(50);
        cluster.server(0).start();
        awaitStates(State.STANDBY, State.SERVING);
    }
}
