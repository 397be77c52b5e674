package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSettings;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changing settings under load. */
@Tag("rules")
class ReconfigurationTest extends SimulatedPool {
    @Test
    void aChangeWithOneBadValueChangesNothing() {
        start("");

        assertThatThrownBy(() -> configure("bucketSize=4 reclaimWindowPercent=101"))
                .hasMessageContaining("reclaimWindowPercent=101");

        assertThat(pool.settings()).isEqualTo(PoolSettings.defaults());
        assertThat(picture()).isEqualTo("........");
        assertThat(events(PoolEvent.Kind.SETTING_CHANGED)).isEmpty();
    }

    @Test
    void eachChangedValueIsAnnouncedOnceAndTheConfiguredOnesAreKept() {
        start("");
        configure("bucketCount=5 minBuckets=1");

        assertThat(events(PoolEvent.Kind.SETTING_CHANGED))
                .containsExactly("bucketCount changed from 4 to 5", "maxPoolSize changed from 32 to 40");
        assertThat(pool.configuredSettings()).isEqualTo(PoolSettings.defaults());
    }

    @Test
    void aHigherMaximumServesThoseAlreadyWaiting() {
        start("bucketSize=2 bucketCount=1");
        borrow(2);
        List<Borrower> waiters = borrowers(2, 0);

        configure("bucketCount=2");

        assertThat(waiters).allMatch(waiter -> waiter.lease != null);
    }

    @Test
    void aLowerMaximumReclaimsTheSurplusPinnedOrNot() {
        start("bucketSize=2 bucketCount=3");
        List<Lease<Link>> held = fillAndKeep(6, 4);
        operations(pool).pinBucket(2, true);

        configure("bucketCount=1");

        assertThat(picture()).isEqualTo(".. (#_)");
        assertThat(held.get(0).connection().isClosed()).isFalse();
    }

    @Test
    void aNewSizePacksBusyConnectionsFirstAndFillsTheLastBucket() {
        start("bucketSize=4 maxPoolSize=12");
        fillAndKeep(8, 1, 5, 7);
        operations(pool).pinBucket(1, true);

        configure("bucketSize=3");

        assertThat(picture()).isEqualTo("### ... ...");
        assertThat(activeIds()).containsExactly(2L, 3L, 4L);
        assertThat(pool.snapshot().buckets()).noneMatch(BucketSnapshot::pinned);
        assertThat(database.links).hasSize(9).noneMatch(Link::isClosed);
    }

    @Test
    void aNewSizeDrainsWhatNoLongerFits() {
        start("bucketSize=4 bucketCount=2");
        List<Lease<Link>> held = borrow(5);

        configure("bucketSize=2 bucketCount=2");
        assertThat(picture()).isEqualTo("## ## (#_)");

        giveBack(held);
        assertThat(picture()).isEqualTo(".. ..");
        assertThat(database.links).hasSize(8);
    }

    @Test
    void aNewSizeStartsTheDelayAfresh() {
        start("bucketSize=4 maxPoolSize=8 reclaimWindowPercent=100");
        fillAndKeep(8);
        time.sleep(DELAY - 1_000);

        configure("bucketSize=2");

        time.sleep(DELAY - 1_000);
        assertThat(activeIds()).hasSize(4);
        time.sleep(1_000);
        assertThat(activeIds()).hasSize(1);
    }

    @Test
    void newReclamationSettingsGovernTheVeryNextSweep() {
        start("bucketSize=4 bucketCount=2" + NO_MOVES);
        fillAndKeep(8, 4);
        time.sleep(10_000);

        configure("reclaimDelayMillis=5000 reclaimThresholdPercent=30");
        sweep();

        assertThat(picture()).isEqualTo(".... (#___)");
    }

    @Test
    void aShorterSweepIntervalLifetimeOrHigherMinimumAppliesAtOnce() {
        start("bucketSize=2 reclaimDelayMillis=0" + MANUAL);
        fillAndKeep(4);
        time.sleep(1_500);

        configure("sweepIntervalMillis=100");
        assertThat(picture()).isEqualTo("..");
        configure("maxLifetimeMillis=1400 minBuckets=3");
        assertThat(picture()).isEqualTo(".. .. ..");
        assertThat(database.links.subList(0, 4)).allMatch(Link::isClosed);
    }

    @Test
    void aShorterTimeoutFailsNobodyWhoIsAlreadyWaiting() {
        start("bucketSize=2 bucketCount=1");
        List<Lease<Link>> held = borrow(2);
        Borrower waiter = borrower();

        configure("borrowTimeoutMillis=10");
        assertThatThrownBy(pool::borrow).hasMessageContaining("within 10 ms");
        time.sleep(1_000);
        giveBack(held);

        assertThat(waiter.lease).isNotNull();
    }
}
