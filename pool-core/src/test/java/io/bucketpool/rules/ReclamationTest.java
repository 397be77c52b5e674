package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.PoolEvent;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which buckets go, and when. */
@Tag("rules")
class ReclamationTest extends SimulatedPool {
    /** Buckets 0 to 4 fully busy, one long query in bucket 7, and 5, 6 and 8 unused for the whole delay. */
    private Lease<Link> startTheExample(String settings) {
        start("bucketSize=8 bucketCount=9 autoDefragment=false " + settings);
        List<Lease<Link>> leases = borrow(72);
        Lease<Link> longQuery = leases.remove(56);
        giveBack(leases.subList(40, 71));
        time.sleep(DELAY - 1);
        assertThat(activeIds()).hasSize(9);
        time.sleep(1);
        return longQuery;
    }

    @Test
    void withPromotionBucketSevenTakesPositionFiveAndTheUnusedOnesGo() {
        startTheExample("autoPromote=true");
        assertThat(activeIds()).containsExactly(0L, 1L, 2L, 3L, 4L, 7L, 5L);

        time.sleep(10 * DELAY);

        assertThat(activeIds()).containsExactly(0L, 1L, 2L, 3L, 4L, 7L);
        assertThat(database.open()).isEqualTo(48);
    }

    @Test
    void withoutPromotionEightAndSevenGoFirstAndSevenDrains() {
        Lease<Link> longQuery = startTheExample("autoPromote=false");
        assertThat(activeIds()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
        assertThat(picture()).endsWith(" (#_______)");

        time.sleep(10 * DELAY);
        assertThat(activeIds()).as("41 connections need six buckets").hasSize(6);

        giveBack(List.of(longQuery));
        assertThat(pool.snapshot().reclaimedBuckets()).isZero();
    }

    @Test
    void eligibleBucketsStayAsFarAsThePeakNeedsThem() {
        startTheExample("autoPromote=false reclaimWindowPercent=100");

        assertThat(activeIds()).hasSize(6);
        assertThat(pool.snapshot().buckets().get(5).verdict()).contains("the peak of 41 in the last 1 min");
    }

    @ParameterizedTest
    @CsvSource({"10, 20, 1, 2", "10, 20, 2, 3", "10, 0, 1, 3", "5, 20, 1, 3", "6, 20, 1, 2", "10, 100, 9, 2"})
    void aUsedBucketGoesOnlyWithFewerThanTheThresholdInUse(int size, int threshold, int inUse, int left) {
        start("bucketSize=" + size + " bucketCount=3 minBuckets=2 reclaimThresholdPercent=" + threshold + NO_MOVES);
        fillAndKeep(
                3 * size, IntStream.range(2 * size, 2 * size + inUse).boxed().toArray(Integer[]::new));
        time.sleep(2 * DELAY);

        assertThat(activeIds()).hasSize(left);
    }

    @Test
    void aQuietBucketStaysWhileTheOneBelowItIsFull() {
        start("bucketSize=6 bucketCount=3" + NO_MOVES);
        fillAndKeep(18, 6, 7, 8, 9, 10, 11, 12);
        time.sleep(2 * DELAY);

        assertThat(picture()).isEqualTo("...... ###### #.....");
    }

    @Test
    void eachSweepTakesTheWindowOnceAndLeavesTheMinimum() {
        start("bucketSize=2 bucketCount=11 minBuckets=2" + MANUAL);
        fillAndKeep(22);
        time.sleep(DELAY);

        List<Integer> counts = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            sweep();
            counts.add(activeIds().size());
        }
        assertThat(counts).containsExactly(8, 6, 4, 3, 2, 2, 2);
    }

    @Test
    void aBusyTopBucketFillsTheWindowButAPinnedOneDoesNot() {
        start("bucketSize=2 bucketCount=4" + NO_MOVES);
        fillAndKeep(8, 6);
        time.sleep(2 * DELAY);
        assertThat(activeIds()).hasSize(4);
        assertThat(pool.snapshot().buckets().get(2).verdict()).contains("not in the top 20%");

        operations(pool).pinBucket(3, true);
        time.sleep(5_000);

        assertThat(activeIds()).containsExactly(3L);
    }

    @Test
    void aLeakInAReclaimedBucketDoesNotStopThePoolShrinking() {
        start("bucketSize=8 bucketCount=4" + NO_MOVES);
        fillAndKeep(32, 24);
        time.sleep(DELAY + 5_000);

        assertThat(picture()).isEqualTo("........ (#_______)");
    }

    @Test
    void aReclaimedBucketNeverLendsAgainAndNewDemandGetsANewOne() {
        start("bucketSize=6 bucketCount=2" + NO_MOVES);
        List<Lease<Link>> stragglers = fillAndKeep(12, 6);
        time.sleep(DELAY);
        assertThat(picture()).isEqualTo("...... (#_____)");

        borrow(7);
        assertThat(picture()).isEqualTo("###### #..... (#_____)");
        assertThat(activeIds()).containsExactly(0L, 2L);

        giveBack(stragglers);
        assertThat(picture()).isEqualTo("###### #.....");
        assertThat(events(PoolEvent.Kind.BUCKET_DESTROYED)).containsExactly("Bucket 1 destroyed");
    }

    @Test
    void withNoMinimumAnUnusedPoolClosesEverythingAndComesBack() {
        start("bucketSize=2 minBuckets=0");
        useOnce();
        time.sleep(DELAY);
        assertThat(database.open()).isZero();

        borrow();
        assertThat(picture()).isEqualTo("#.");
    }

    @Test
    void promotionStopsAtABucketThatIsUsed() {
        start("bucketSize=2 bucketCount=4 minBuckets=4 autoDefragment=false");
        fillAndKeep(8, 6);
        for (int second = 0; second < 130; second++) {
            useOnce();
            time.sleep(1_000);
        }

        assertThat(activeIds()).containsExactly(0L, 3L, 1L, 2L);
        assertThat(pool.statistics().promotions()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "steady load, 17, 990, 1000",
        "waves shorter than the delay, 30, 5000, 55000",
        "bursts that no sweep sees, 17, 5, 20000"
    })
    void trafficThatKeepsComingCausesNoReconnects(String kind, int atOnce, long hold, long period) {
        start("maxLifetimeMillis=0 reclaimThresholdPercent=100 reclaimWindowPercent=100");
        time.sleep(300);
        while (time.millis() < 5 * DELAY) {
            List<Lease<Link>> wave = borrow(atOnce);
            time.sleep(hold);
            giveBack(wave);
            time.sleep(period - hold);
        }

        assertThat(database.links).as(kind).hasSize((atOnce + 7) / 8 * 8).noneMatch(Link::isClosed);
    }
}
