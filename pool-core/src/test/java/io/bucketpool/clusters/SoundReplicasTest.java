package io.bucketpool.clusters;

import static io.bucketpool.clusters.FakeReplication.Kind.MARIADB_STOCK;
import static io.bucketpool.clusters.FakeReplication.Kind.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.settings.Cluster;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which replicas serve a pool that reads. */
@Tag("rules")
class SoundReplicasTest extends SimulatedReplication {

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL_STOCK"})
    void aPausedReplicaServesUntilItIsPastTheLimitAndAgainWhenItHasCaughtUp(Kind kind) {
        reading(kind, "");
        second.pause(true);
        time.sleep(60_000);
        assertThat(serving()).as("while the primary is idle").isEqualTo("bc");

        first.write();
        time.sleep(29_000);
        assertThat(serving()).isEqualTo("bc");
        assertThat(pool.snapshot().nodes().get(1).lagMillis()).isBetween(27_500L, 29_000L);
        time.sleep(2_500);
        assertThat(serving()).isEqualTo("c");
        assertThat(findings()).isEqualTo("TRUE_PRIMARY LAGGING SOUND");

        configure("maxReplicaLagMillis=0");
        assertThat(serving()).isEqualTo("bc");
        configure("maxReplicaLagMillis=1s");
        second.pause(false);
        time.sleep(600);
        assertThat(serving()).isEqualTo("bc");
        assertThat(pool.snapshot().nodes().get(1).lagMillis()).isZero();
    }

    @Test
    void theLagOfAReplicaThatStaysBehindABusyPrimaryIsKeptInBoundedMemory() {
        reading(POSTGRESQL, "maxReplicaLagMillis=0");
        second.pause(true);
        busyFor(200_000, first);

        assertThat(pool.snapshot().nodes().get(1).lagMillis()).isBetween(198_500L, 200_000L);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aReplicaThatIsBehindWhenThePoolStartsNeverServes(Kind kind) {
        role = Cluster.Wanted.REPLICA;
        replicate(kind);
        second.pause(true);
        first.write();
        startPool();
        time.sleep(3_000);

        assertThat(findings()).isEqualTo("TRUE_PRIMARY LAGGING SOUND");
        assertThat(a.lending.links).isEmpty();
        assertThat(b.lending.links).isEmpty();
    }

    @Test
    void withNoHistoryANodeThatIsNotReplicatingWhenThePoolStartsNeverServes() {
        role = Cluster.Wanted.REPLICA;
        replicate(Kind.NO_GTIDS);
        second.stopReplicating();
        startPool();
        time.sleep(3_000);

        assertThat(serving()).isEqualTo("c");
        assertThat(b.lending.links).isEmpty();
    }

    @Test
    void withNoHistoryAReplicaFallsBehindWhileItIsStopped() {
        reading(Kind.NO_GTIDS, "maxReplicaLagMillis=5s");
        assertThat(pool.snapshot().nodes().get(1).reason()).contains("its lag is not known; with the grant MONITOR");
        second.stopReplicating();
        time.sleep(7_000);

        assertThat(serving()).isEqualTo("c");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "NO_GTIDS"})
    void thePrimarysDeathDoesNotMakeReplicasThatMissedItsLastWriteLag(Kind kind) {
        reading(kind, "");
        second.pause(true);
        third.pause(true);
        first.write();
        time.sleep(1_000);
        a.crash();
        time.sleep(120_000);

        assertThat(serving()).isEqualTo("bc");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 0", "POSTGRESQL, 30s", "MARIADB, 0", "MYSQL, 0", "MYSQL, 30s"})
    void aReplicaThatStillFollowsTheOldPrimaryNeverServesAndOneThatFollowsTheNewDoes(Kind kind, String limit) {
        reading(kind, "maxReplicaLagMillis=" + limit);
        a.crash();
        second.promote();
        busyFor(2_000, second);
        first.restart();
        time.sleep(2_000);

        assertThat(busyFor(10_000, second)).containsOnly("b");
        for (int write = 0; write < 1_000; write++) {
            first.write();
        }
        time.sleep(2_000);
        assertThat(busyFor(10_000, second)).containsOnly("b");
        assertThat(findings()).isEqualTo("ABANDONED TRUE_PRIMARY ABANDONED");

        third.rejoin(second);
        busyFor(3_000, second);
        assertThat(serving()).isEqualTo("c");
    }

    @Test
    void aReplicaWithAWriteThatTheNewPrimaryLacksDoesNotServe() {
        reading(Kind.MYSQL, "");
        second.pause(true);
        first.write();
        third.catchUp();
        a.crash();
        second.promote();
        third.follow(second);
        time.sleep(3_000);

        assertThat(pool.snapshot().nodes().get(2).reason()).isEqualTo("it has writes that the true primary lacks");
        assertThat(serving()).isEqualTo("b");
    }

    @Test
    void aStandbyOfAnOldPrimaryThatIsWrittenToAsMuchAsTheNewOneDoesNotServe() {
        reading(POSTGRESQL, "");
        second.promote();
        time.sleep(600);
        for (int round = 0; round < 100; round++) {
            second.write();
            first.write();
            time.sleep(100);
        }

        assertThat(findings()).isEqualTo("ABANDONED TRUE_PRIMARY ABANDONED");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1_000})
    void aStandbyOfTheNewPrimaryServesBesideAnOldOneThatIsBehindItOrAhead(int lostWrites) {
        reading(POSTGRESQL, "");
        failOver();
        first.restart();
        for (int write = 0; write < lostWrites; write++) {
            first.write();
        }
        busyFor(5_000, second);

        assertThat(busyFor(10_000, second)).containsOnly("c");
    }

    @Test
    void aStandbyThatFollowsTheNewPrimaryServesThoughItGivesTheOldTimeline() {
        reading(POSTGRESQL, "");
        failOver();
        busyFor(3_000, second);

        assertThat(pool.snapshot().nodes().get(2).timeline()).isEqualTo("1");
        assertThat(serving()).isEqualTo("c");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "NO_GTIDS"})
    void anOldPrimaryThatIsFencedIsNoReplica(Kind kind) {
        reading(kind, "maxReplicaLagMillis=0");
        first.fence(true);
        second.promote();
        third.follow(second);
        busyFor(3_000, second);

        assertThat(findings()).isEqualTo("ABANDONED TRUE_PRIMARY SOUND");
        assertThat(serving()).isEqualTo("c");
    }

    @Test
    void aReadOnlyPoolWithNothingElseSetUsesEverySoundNode() {
        readOnly = true;
        replicate(POSTGRESQL);
        startPool();
        time.sleep(1_000);
        assertThat(serving()).isEqualTo("abc");
        assertThat(pool.snapshot().needsPrimary()).isFalse();

        third.pause(true);
        busyFor(32_000, first);
        assertThat(serving()).isEqualTo("ab");
    }

    @ParameterizedTest
    @EnumSource
    void aPoolThatListsOnlyReplicasServesAlsoAfterARestartWithOneDead(Kind kind) {
        hasTuningFile = true;
        FakeReplication unlisted = replicasOfAnUnlistedPrimary(kind);
        startPool();
        time.sleep(1_000);
        assertThat(serving()).isEqualTo("abc");
        assertThat(pool.snapshot().needsPrimary()).isFalse();

        c.crash();
        startPool();
        time.sleep(3_500);
        assertThat(serving()).isEqualTo("ab");
        if (kind == POSTGRESQL) {
            second.pause(true);
        } else {
            second.stopReplicating();
        }
        busyFor(32_000, unlisted);
        assertThat(serving()).isEqualTo("a");
    }

    @Test
    void replicasThatRefuseWritesServeBesideAnUnheardNodeUnlessThatIsTheirSource() {
        replicasOfAnUnlistedPrimary(POSTGRESQL);
        c.crash();
        startPool();
        time.sleep(3_500);
        assertThat(serving()).isEqualTo("ab");

        replicate(POSTGRESQL);
        a.crash();
        startPool();
        time.sleep(10_000);
        assertThat(serving()).isEmpty();
        assertThat(pool.snapshot().needsPrimary()).isTrue();
    }

    @Test
    void replicasThatWouldStoreAWriteNeverServeBesideAnUnheardNode() {
        replicate(MARIADB_STOCK);
        cut(first);
        startPool();

        assertThat(writesOver(20_000)).isEqualTo(NOWHERE);
    }

    @Test
    void aListOfReplicasServesAgainAfterOneWasBeingBackedUpAtTheStart() {
        replicasOfAnUnlistedPrimary(MARIADB_STOCK);
        second.stopReplicating();
        startPool();
        time.sleep(5_000);
        second.resumeReplicating();
        time.sleep(2_000);

        assertThat(serving()).isEqualTo("abc");
    }

    @Test
    void aListOfReplicasServesAgainWhenOneThatWasPromotedHasDied() {
        FakeReplication outside = replicasOfAnUnlistedPrimary(Kind.MYSQL);
        startPool();
        second.promote();
        time.sleep(2_000);
        assertThat(serving()).isEqualTo("b");
        b.crash();
        busyFor(3_000, outside);

        assertThat(serving()).isEqualTo("ac");
    }

    private FakeReplication replicasOfAnUnlistedPrimary(Kind kind) {
        replicate(kind);
        FakeReplication unlisted = unlisted("z", kind);
        unlisted.write();
        servers.forEach(server -> server.rejoin(unlisted));
        return unlisted;
    }

    private void reading(Kind kind, String more) {
        role = Cluster.Wanted.REPLICA;
        settings = more;
        replicate(kind);
        startPool();
        time.sleep(1_000);
        assertThat(serving()).isEqualTo("bc");
    }

    /** Writes on a primary, and returns the sets of nodes that served meanwhile. */
    private Set<String> busyFor(long millis, FakeReplication primary) {
        Set<String> served = new HashSet<>();
        for (long end = time.millis() + millis; time.millis() < end; time.sleep(100)) {
            primary.write();
            served.add(serving());
        }
        return served;
    }
}
