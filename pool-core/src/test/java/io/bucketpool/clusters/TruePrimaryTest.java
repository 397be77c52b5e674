package io.bucketpool.clusters;

import static io.bucketpool.clusters.FakeReplication.Kind.MARIADB_STOCK;
import static io.bucketpool.clusters.FakeReplication.Kind.NO_GTIDS;
import static io.bucketpool.clusters.FakeReplication.Kind.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Lease;
import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which of several writable nodes a pool with nothing set believes. */
@Tag("rules")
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

    @Test
    void aBorrowerWhoHoldsAConnectionToTheOldPrimaryLosesItUnlessItIsCommitting() {
        running(POSTGRESQL);
        Lease<Link> held = borrow();
        Lease<Link> committing = borrow();
        ((SlotLease<?>) committing).shield();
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

    @ParameterizedTest
    @EnumSource(names = "NO_GTIDS.*", mode = EnumSource.Mode.MATCH_NONE)
    void aReplicaOfTheOldPrimaryThatIsPromotedBesideTheNewOneIsNotFollowedThroughACut(Kind kind) {
        running(kind);
        a.crash();
        second.promote();
        assertThat(writesOver(3_000)).isEqualTo("b");
        third.promote();
        assertThat(writesOver(1_500)).isEqualTo("b");
        cut(second);

        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
    }

    @Test
    void anOldPrimarysCopiesFromAnEarlierReignOfTheTrueOneDoNotMakeItItsSuccessor() {
        running(Kind.MARIADB);
        failOver();
        assertThat(writesOver(2_000)).isEqualTo("b");
        b.crash();
        first.restart();
        first.rejoin(third);
        startPool();
        time.sleep(4_000);
        first.promote();
        assertThat(writesOver(2_000)).isEqualTo("a");
        second.restart();
        time.sleep(6_000);

        assertThat(writesOver(3_000)).isEqualTo("a");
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
    void withNoHistoryAnOldPrimaryThatWasMadeWritableJustBeforeThePresentOneIsFencedIsNotFollowed() {
        running(NO_GTIDS);
        first.fence(true);
        second.promote();
        assertThat(writesOver(2_000)).isEqualTo("b");
        first.fence(false);
        assertThat(writesOver(1_100)).isEqualTo("b");
        second.fence(true);

        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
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

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void aSwitchoverThatIsUndoneBeforeAnyWriteIsFollowedBack(Kind kind) {
        running(kind);
        first.fence(true);
        time.sleep(600);
        second.promote();
        time.sleep(1_500);
        second.follow(first);
        first.fence(false);

        assertThat(writesOver(3_000)).isEqualTo("a");
    }

    @Test
    void anOldPrimaryThatIsRebuiltFromABackupOfTheNewOneIsNotFollowedThroughACut() {
        running(Kind.MYSQL);
        failOver();
        writesOver(5_000);
        first.rejoin(second);
        first.reset();
        first.restart();
        assertThat(writesOver(15_000)).isEqualTo("b");
        cut(second);

        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void theOldPrimaryIsNotFollowedWhenTheNewOneRestartsWithItsSourceStillSet(Kind kind) {
        replicate(kind);
        second.promote();
        second.write();
        first.rejoin(second);
        first.promote();
        first.write();
        second.rejoin(first);
        startPool();
        a.crash();
        second.stopReplicating();
        second.fence(false);
        assertThat(writesOver(3_000)).isEqualTo("b");
        first.restart();
        time.sleep(6_000);
        second.restart();

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
    }

    @Test
    void independentDatabasesAreRefusedWithTheSettingThatServesThem() {
        replicate(POSTGRESQL);
        second.promote();
        second.system = "another";
        startPool();

        assertThatThrownBy(pool::borrow).hasMessageContaining("only nodeRole=any serves");
    }
}
