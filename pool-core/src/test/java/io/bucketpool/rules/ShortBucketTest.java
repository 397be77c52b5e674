package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Without a {@code bucketSize}, the maximum is exact. */
@Tag("rules")
class ShortBucketTest extends SimulatedPool {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxPoolSize=1                | 1   | 1
            maxPoolSize=10               | 10  | 2
            maxPoolSize=13 bucketCount=2 | 13  | 2
            maxPoolSize=13 bucketSize=8  | 16  | 2
            maxPoolSize=97 bucketSize=30 | 120 | 4
            """)
    void onlyABucketSizeThatWasGivenRoundsUp(String settings, int connections, int buckets) {
        start(settings);
        borrowers(150, 0);
        time.sleep(1_000);

        assertThat(database.mostAtOnce).isEqualTo(connections);
        assertThat(pool.snapshot().inUse()).isEqualTo(connections);
        assertThat(pool.snapshot().effectiveMaxPoolSize()).isEqualTo(connections);
        assertThat(activeIds()).hasSize(buckets);
    }

    @Test
    void aHigherMaximumLengthensTheTopBucketForThoseWhoWait() {
        start("maxPoolSize=10");
        borrow(10);
        borrowers(9, 0);

        configure("maxPoolSize=13");
        assertThat(picture()).isEqualTo("######## #####");
        configure("maxPoolSize=18");
        assertThat(picture()).isEqualTo("######## ######## ##");
    }

    @Test
    void aLowerMaximumClosesIdleConnectionsFirstAndTakesNoneFromABorrower() {
        start("maxPoolSize=16" + MANUAL);
        List<Lease<Link>> held = fillAndKeep(16, 12, 14, 15);

        configure("maxPoolSize=13");
        assertThat(picture()).isEqualTo("........ ..###");
        configure("maxPoolSize=10");
        assertThat(picture()).isEqualTo("........ ## (#__)");
        assertThat(held).allMatch(Lease::isOpen);

        giveBack(held);
        assertThat(picture()).isEqualTo("........ ..");
        assertThat(database.open()).isEqualTo(10);
        assertThat(database.links).hasSize(16);
    }

    @Test
    void aPromotedShortBucketTakesOverConnectionsAndOpensNone() {
        start("maxPoolSize=10 autoDefragment=false");
        fillAndKeep(10, 9);
        time.sleep(2 * DELAY);

        assertThat(picture()).isEqualTo(".#......");
        assertThat(activeIds()).containsExactly(1L);
        assertThat(database.links).hasSize(10);
    }

    @Test
    void theWholeMaximumIsThereAfterALowerBucketHasGone() {
        start("maxPoolSize=10 isolateCallers=false");
        giveBack(borrow(10));
        operations(pool).reclaimBucket(0);
        borrowers(12, 0);

        assertThat(picture()).isEqualTo("######## ##");
    }

    @Test
    void givingTheUsualSizeRoundsUp() {
        start("maxPoolSize=10");
        borrow(10);
        configure("bucketSize=8");

        assertThat(picture()).isEqualTo("######## ##......");
    }
}
