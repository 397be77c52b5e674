package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Moving busy connections. */
@Tag("rules")
class DefragmentationTest extends SimulatedPool {
    @Test
    void eightScatteredConnectionsEndInOneBucketAndKeepTheirBorrowers() {
        start("bucketSize=10 bucketCount=8 reclaimThresholdPercent=0" + NO_MOVES);
        List<Lease<Link>> held = fillAndKeep(80, 0, 10, 20, 30, 40, 50, 60, 70);
        time.sleep(3 * DELAY);
        assertThat(activeIds()).hasSize(8);

        assertThat(operations(pool).defragment())
                .contains("moved 7 connections", "reclaimed 7 buckets", "closed 70 connections");

        assertThat(picture()).isEqualTo("########..");
        assertThat(database.open()).isEqualTo(10);
        assertThat(held).noneMatch(lease -> lease.connection().isClosed());
        giveBack(held);
        assertThat(picture()).isEqualTo("..........");
    }

    @Test
    void reclaimedBucketsGoFirstThenActiveOnesFromTheTopDown() {
        start("bucketSize=3 bucketCount=4" + NO_MOVES);
        List<Lease<Link>> held = fillAndKeep(12, 0, 3, 6, 9);
        operations(pool).reclaimBucket(2);

        operations(pool).defragment();

        assertThat(picture()).isEqualTo("### #..");
        assertThat(pool.snapshot().buckets().get(0).slots())
                .extracting(SlotSnapshot::connectionId)
                .containsExactly(
                        held.get(0).connectionId(),
                        held.get(2).connectionId(),
                        held.get(3).connectionId());
    }

    @Test
    void aRescuedConnectionIsKeptOnReturnAndTheOneItDisplacedIsClosed() {
        start("bucketSize=2 bucketCount=2" + NO_MOVES);
        List<Lease<Link>> held = fillAndKeep(4, 2);
        operations(pool).reclaimBucket(1);

        operations(pool).defragment();
        giveBack(held);

        assertThat(database.links).extracting(Link::isClosed).containsExactly(true, false, false, true);
    }

    @Test
    void aBusyConnectionTakesAnEmptySlotBeforeAnIdleOne() {
        start("bucketSize=2 bucketCount=2" + NO_MOVES);
        fillAndKeep(4, 2);
        database.capacity = 0;
        Lease<Link> replaced = borrow();
        replaced.retire();
        giveBack(List.of(replaced));
        assertThat(picture()).isEqualTo("_. #.");

        operations(pool).defragment();

        assertThat(picture()).isEqualTo("#.");
    }

    @Test
    void flushedAndBrokenConnectionsAreNotRescued() {
        start("bucketSize=4 bucketCount=2" + NO_MOVES);
        List<Lease<Link>> held = fillAndKeep(8, 4, 5, 6);
        held.get(0).markBroken();
        held.get(1).retire();
        operations(pool).reclaimBucket(1);
        time.settle();

        operations(pool).defragment();

        assertThat(picture()).isEqualTo("#... (##__)");
    }

    @Test
    void aPinnedBucketNeitherGivesNorTakesNorGoes() {
        start("bucketSize=2 bucketCount=4" + NO_MOVES);
        fillAndKeep(8, 4, 6);
        operations(pool).pinBucket(0, true);
        operations(pool).pinBucket(3, true);

        operations(pool).defragment();

        assertThat(picture()).isEqualTo(".. #. #.");
        assertThat(activeIds()).containsExactly(0L, 1L, 3L);
        assertThatThrownBy(() -> operations(pool).defragmentBucket(3)).hasMessageContaining("pinned");
    }

    @Test
    void sweepsMoveOnlyLongHeldConnections() {
        start("bucketSize=2 bucketCount=2 minBuckets=2 autoPromote=false");
        List<Lease<Link>> held = borrow(3);
        time.sleep(DELAY / 2);
        borrow();
        giveBack(held.subList(0, 2));

        time.sleep(DELAY / 2 - 1);
        assertThat(picture()).isEqualTo(".. ##");
        time.sleep(1);
        assertThat(picture()).isEqualTo("#. .#");
    }

    @Test
    void aMoveCountsAsNoUse() {
        start("bucketSize=2 bucketCount=2 autoPromote=false");
        fillAndKeep(4, 2);
        while (time.millis() < 2 * DELAY - 1_000) {
            useOnce();
            time.sleep(1_000);
        }
        assertThat(pool.snapshot().buckets())
                .extracting(BucketSnapshot::borrows)
                .containsExactly(2L + 119, 2L);

        time.sleep(1_000);
        assertThat(picture()).isEqualTo("#.");
    }

    @Test
    void oneBucketCanBeDefragmentedOrPromotedAlone() {
        start("bucketSize=2 bucketCount=5" + NO_MOVES);
        fillAndKeep(10, 0, 6, 8);

        operations(pool).defragmentBucket(3);
        assertThat(picture()).isEqualTo("## .. .. #.");
        operations(pool).promoteBucket(4);
        assertThat(picture()).isEqualTo("## #. .. ..");
    }

    @Test
    void defragmentingLeavesTheMinimum() {
        start("bucketSize=2 bucketCount=4 minBuckets=2");
        fillAndKeep(8);

        operations(pool).defragment();

        assertThat(activeIds()).containsExactly(0L, 1L);
    }
}
