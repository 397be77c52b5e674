package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.clusters.FakeReplication.Kind.MARIADB_STOCK;
import static io.bucketpool.clusters.FakeReplication.Kind.MYSQL_STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When a MariaDB or MySQL replica that stops replicating has been promoted, and when it has not. */
@Tag("rules")
class StoppedReplicaTest extends SimulatedReplication {

    @ParameterizedTest
    @EnumSource(names = ".*STOCK", mode = EnumSource.Mode.MATCH_ALL)
    void aStockReplicaThatIsTheOnlyOneAndIsStoppedAfterThePrimaryDiedIsFollowed(Kind kind) {
        running(kind);
        a.crash();
        c.crash();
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
    void aStockReplicaWhoseSourceIsBeingChangedIsNotFollowedThroughAShortCut() {
        running(MARIADB_STOCK);
        second.reset();
        assertThat(writesOver(1_000)).isEqualTo("a");
        cut(first);
        assertThat(writesOver(300)).isEqualTo(NOWHERE);
        heal(first);

        assertThat(writesOver(15_000)).isEqualTo("a");
    }

    @Test
    void aFailoverByHandThatStopsAnotherReplicaFirstIsFollowedOnlyOnceThatHasANewSource() {
        running(MARIADB_STOCK);
        a.crash();
        third.stopReplicating();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        second.stopReplicating();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);

        third.follow(second);
        assertThat(writesOver(1_000)).isEqualTo("b");
    }

    @Test
    void aBackupWhileThePrimaryIsBehindAFullProxyIsNoPromotion() {
        running(MARIADB_STOCK);
        a.full = true;
        time.sleep(3_000);
        second.stopReplicating();

        assertThat(writesOver(20_000)).doesNotContain("b");
        assertThat(findings()).startsWith("TRUE_PRIMARY DISPUTED");
    }

    @Test
    void aBackupWhileThePrimaryIsDrainedIsNoPromotion() {
        running(MARIADB_STOCK);
        operations(pool).drainNode("a");
        time.sleep(5_000);
        second.stopReplicating();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);

        operations(pool).resumeNode("a");
        assertThat(writesOver(5_000)).isEqualTo("a");
    }
}
