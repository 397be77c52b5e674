package io.bucketpool;

import static io.bucketpool.FakeReplication.Kind.MARIADB;
import static io.bucketpool.FakeReplication.Kind.MARIADB_STOCK;
import static io.bucketpool.FakeReplication.Kind.MYSQL_STOCK;
import static io.bucketpool.FakeReplication.Kind.NO_GTIDS;
import static io.bucketpool.FakeReplication.Kind.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.FakeConnector.Link;
import io.bucketpool.FakeReplication.Kind;
import io.bucketpool.testing.LogCapture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which of several writable nodes a pool with nothing set believes. */
class TruePrimaryTest extends SimulatedReplication {

    @ParameterizedTest
    @EnumSource
    void aFailoverThatLosesAWriteIsFollowedWithinTwoSecondsAndNeverUndone(Kind kind) {
        running(kind);
        failOver();
        time.sleep(1_900);
        assertThat(write()).isEqualTo("b");

        first.restart();
        assertThat(writesOver(3_000)).isEqualTo("b");
        cut(second);
        assertThat(writesOver(20_000)).isEqualTo(NOWHERE);
        assertThat(findings()).startsWith("ABANDONED TRUE_PRIMARY");
        heal(second);
        assertThat(writesOver(1_000)).isEqualTo("b");
    }

    @ParameterizedTest
    @EnumSource(names = ".*STOCK", mode = EnumSource.Mode.MATCH_ALL)
    void aStockReplicaThatIsOnlyStoppedAfterThePrimaryDiedIsFollowed(Kind kind) {
        running(kind);
        a.crash();
        time.sleep(3_000);
        second.stopReplicating();
        time.sleep(1_500);

        assertThat(write()).isEqualTo("b");
    }

    @Test
    void ofTwoStockReplicasThatAreStoppedNeitherIsFollowedUntilOneIsReset() {
        running(MARIADB_STOCK);
        a.crash();
        second.stopReplicating();
        time.sleep(300);
        third.stopReplicating();
        assertThat(writesOver(20_000)).isEqualTo(NOWHERE);

        third.reset();
        assertThat(writesOver(2_000)).isEqualTo("c");
    }

    @ParameterizedTest
    @EnumSource(names = "POSTGRESQL", mode = EnumSource.Mode.EXCLUDE)
    void aReplicaThatIsStoppedForABackupIsNotFollowedUntilItIsPromoted(Kind kind) {
        running(kind);
        second.stopReplicating();
        assertThat(writesOver(3_000)).isEqualTo("a");
        startPool();
        a.crash();
        assertThat(writesOver(20_000)).isEqualTo(NOWHERE);

        second.promote();
        assertThat(writesOver(2_000)).isEqualTo("b");
    }

    @Test
    void aStockReplicaThatIsMadeReadOnlyForABackupAndWritableAgainIsNotFollowed() {
        running(MYSQL_STOCK);
        second.stopReplicating();
        time.sleep(600);
        second.fence(true);
        time.sleep(5_000);
        second.fence(false);

        assertThat(writesOver(15_000)).isEqualTo("a");
    }

    @Test
    void aStockReplicaThatWasDetachedWhileThePoolWasStoppedIsNotFollowed() {
        running(MARIADB_STOCK);
        closePool();
        second.reset();
        a.answerMillis = 100;
        startPool();

        assertThat(writesOver(15_000)).isEqualTo("a");
    }

    @Test
    void aBorrowerWhoHoldsAConnectionToTheOldPrimaryLosesItUnlessItIsCommitting() {
        running(POSTGRESQL);
        Lease<Link> held = borrow();
        Lease<Link> committing = borrow();
        committing.shield();
        List<Link> links = List.of(held.connection(), committing.connection());
        first.fence(true);
        time.sleep(5_000);
        assertThat(links).noneMatch(Link::isClosed);

        try (LogCapture log = new LogCapture()) {
            second.promote();
            time.sleep(600);
            assertThat(links).map(Link::isClosed).containsExactly(true, false);
            assertThat(log.warnings()).anyMatch(line -> line.contains("it does not lead to the true primary"));
        }
    }

    @Test
    void aBorrowerLosesItsConnectionWhenThePrimaryIsMadeAReplicaThatTakesWrites() {
        running(MARIADB_STOCK);
        Link held = borrow().connection();
        first.follow(second);
        time.sleep(600);

        assertThat(held.isClosed()).isTrue();
    }

    @Test
    void aStockReplicaWhoseSourceIsBeingChangedIsNotFollowedThroughAShortCut() {
        running(MARIADB_STOCK);
        second.reset();
        assertThat(writesOver(1_000)).isEqualTo("a");
        cut(first);
        assertThat(writesOver(300)).isEqualTo(NOWHERE);
        heal(first);

        assertThat(writesOver(15_000)).isEqualTo("a");
    }

    @ParameterizedTest
    @EnumSource(names = ".*STOCK", mode = EnumSource.Mode.MATCH_NONE)
    void aPromotionBesideAPrimaryThatGoesOnIsFollowed(Kind kind) {
        running(kind);
        second.promote();
        time.sleep(600);

        assertThat(writesOver(2_000)).isEqualTo("b");
    }

    @ParameterizedTest
    @EnumSource
    void aPrimaryThatCameAndWentWhileThePoolCouldNotReachItIsAnOldOne(Kind kind) {
        running(kind);
        cut(second);
        time.sleep(1_000);
        failOver();
        time.sleep(2_000);
        third.promote();
        assertThat(writesOver(2_000)).isEqualTo("c");

        heal(second);
        cut(third);
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
    }

    @Test
    void afterACutFromAllTheOldPrimaryIsNotUsedJustBecauseItAnswersFirst() {
        running(POSTGRESQL);
        servers.forEach(this::cut);
        time.sleep(3_000);
        second.promote();
        heal(first);
        time.sleep(100);
        b.answerMillis = 150;
        heal(second);

        assertThat(writesOver(3_000)).isEqualTo("b");
    }

    @ParameterizedTest
    @EnumSource(names = "NO_GTIDS.*", mode = EnumSource.Mode.MATCH_NONE)
    void aPoolThatKnowsNothingWaitsForANodeThatIsLateAndChoosesByHistory(Kind kind) {
        replicate(kind);
        a.crash();
        second.promote();
        second.write();
        first.restart();
        cut(second);
        startPool();
        assertThat(writesOver(2_000)).isEqualTo(NOWHERE);
        heal(second);

        assertThat(writesOver(2_000)).isEqualTo("b");
    }

    @Test
    void aPoolThatKnowsNothingServesWithoutANodeThatStaysUnheardAndWarns() {
        replicate(POSTGRESQL);
        c.crash();
        try (LogCapture log = new LogCapture()) {
            startPool();
            assertThat(writesOver(3_500)).isEqualTo("a");
            assertThat(log.warnings())
                    .anyMatch(line -> line.endsWith("true primary, though the pool has not heard from c"));
        }
    }

    @Test
    void aReplicaOnALaterTimelineShowsThatTheOnlyWritableNodeIsAnOldOne() {
        replicate(POSTGRESQL);
        failOver();
        third.rejoin(second);
        first.restart();
        cut(second);
        startPool();

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        assertThat(findings()).startsWith("ABANDONED");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL", "NO_GTIDS"})
    void whereHistoriesDoNotShowWhichCameLaterBorrowersWaitEvenThroughACutUntilOneIsAccepted(Kind kind) {
        hasTuningFile = true;
        replicate(kind);
        failOver();
        second.write();
        first.restart();
        startPool();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        assertThatThrownBy(pool::borrow)
                .hasMessageContaining("a is standing by as a primary (nothing shows that it came later")
                .hasMessageContaining("with the grant MONITOR");
        cut(second);
        startPool();
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        heal(second);
        time.sleep(1_000);

        assertThat(pool.acceptPrimary("b")).isEqualTo("Accepted node b as the true primary");
        assertThat(writesOver(500)).isEqualTo("b");
        startPool();
        assertThat(writesOver(500)).isEqualTo("b");
    }

    @ParameterizedTest
    @EnumSource(names = "NO_GTIDS.*", mode = EnumSource.Mode.MATCH_NONE)
    void aPrimaryThatWasRestoredFromABackupServesOnceItIsAcceptedThoughAnotherHasMore(Kind kind) {
        running(kind);
        failOver();
        assertThat(writesOver(2_000)).isEqualTo("b");
        first.restoreFromBackup();
        time.sleep(6_000);

        pool.acceptPrimary("a");
        assertThat(writesOver(15_000)).isEqualTo("a");
        startPool();
        assertThat(writesOver(5_000)).isEqualTo("a");
    }

    @Test
    void aPrimaryThatComesBackWithLessOrAsAnotherClusterIsNotBelieved() {
        running(MARIADB);
        first.restoreFromBackup();
        assertThat(writesOver(15_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("as after a restore");
        pool.acceptPrimary("a");
        assertThat(writesOver(500)).isEqualTo("a");

        closePool();
        hasTuningFile = false;
        replicate(POSTGRESQL);
        startPool();
        first.system = "upgraded";
        first.restart();
        assertThat(writesOver(15_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("as after an upgrade");
    }

    @Test
    void aPrimaryThatItselfReplicatesServesOnceItIsAcceptedAndAfterARestart() {
        running(MARIADB);
        first.follow(third);
        first.fence(false);
        time.sleep(600);
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("replicates from another server");

        pool.acceptPrimary("a");
        assertThat(writesOver(500)).isEqualTo("a");
        startPool();
        assertThat(writesOver(500)).isEqualTo("a");
    }

    @Test
    void aNodeThatIsUnknownDownOrReadOnlyIsNotAccepted() {
        running(POSTGRESQL);
        c.crash();
        time.sleep(1_000);

        assertThatThrownBy(() -> pool.acceptPrimary("d")).hasMessageContaining("has no node d");
        assertThatThrownBy(() -> pool.acceptPrimary("b")).hasMessage("Node b cannot be the primary: it is read-only");
        assertThatThrownBy(() -> pool.acceptPrimary("c")).hasMessageContaining("it is down");
        assertThat(write()).isEqualTo("a");
    }

    @ParameterizedTest
    @EnumSource(names = "NO_GTIDS.*", mode = EnumSource.Mode.MATCH_NONE)
    void aFailoverAndAFailbackWhileThePoolWasStoppedAreFoundAtItsStart(Kind kind) {
        running(kind);
        failOver();
        assertThat(writesOver(2_000)).isEqualTo("b");
        closePool();
        first.rejoin(second);
        a.down = false;
        first.promote();
        first.write();
        startPool();

        assertThat(writesOver(3_000)).isEqualTo("a");
    }

    @Test
    void withNoHistoryAnOldPrimaryIsFollowedOnlyWhenThePresentOneIsFencedForIt() {
        running(NO_GTIDS);
        first.fence(true);
        second.promote();
        assertThat(writesOver(2_000)).isEqualTo("b");

        second.fence(true);
        first.fence(false);
        assertThat(writesOver(2_000)).isEqualTo("a");
    }

    private void running(Kind kind) {
        hasTuningFile = true;
        replicate(kind);
        startPool();
        assertThat(writesOver(1_000)).isEqualTo("a");
    }
}
