package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.CloseReason;
import io.bucketpool.Lease;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a single connection is checked or replaced. */
@Tag("rules")
class LifetimeTest extends SimulatedPool {
    @Test
    void everyConnectionIsRenewedInItsSlotInColdBucketsToo() {
        start("bucketSize=8 minBuckets=3");
        time.sleep(1_801_000);

        assertThat(database.links).hasSize(48);
        assertThat(database.links.subList(0, 24)).allMatch(link -> link.closedAt >= 1_440_000);
        assertThat(database.open()).isEqualTo(24);
        assertThat(database.mostAtOnce).isEqualTo(24);
        assertThat(activeIds()).containsExactly(0L, 1L, 2L);
        assertThat(pool.statistics().closes()).containsEntry(CloseReason.EXPIRED, 24L);
    }

    @Test
    void aBucketsConnectionsExpireApartSoThatNoBorrowerWaits() {
        start("bucketSize=8 maxLifetimeMillis=100000");
        database.connectMillis = 200;
        List<Borrower> load = new ArrayList<>();
        while (time.millis() < 300_000) {
            load.addAll(borrowers(4, 200));
            time.sleep(250);
        }

        assertThat(database.links.subList(0, 8))
                .extracting(link -> link.closedAt)
                .doesNotHaveDuplicates();
        assertThat(database.links.size()).isGreaterThanOrEqualTo(24);
        assertThat(load).allMatch(borrower -> borrower.waited == 0);
    }

    @Test
    void anExpiredConnectionIsNotLentEvenBeforeHousekeepingSeesIt() {
        start("bucketSize=2 maxLifetimeMillis=1400 validateAfterIdleMillis=1h");
        time.sleep(900);
        useOnce(); // A pool at rest would wake just as they expire.
        time.sleep(500);
        assertThat(database.links).noneMatch(Link::isClosed);

        assertThat(useOnce().number).isGreaterThanOrEqualTo(2);
    }

    @Test
    void aConnectionThatExpiresDuringItsCheckIsNotLent() {
        start("bucketSize=2 bucketCount=1 maxLifetimeMillis=1000");
        database.checkMillis = 240;
        time.sleep(790);

        assertThat(useOnce().number).isGreaterThanOrEqualTo(2);
    }

    @Test
    void anExpiredConnectionStaysWithItsBorrowerUntilReturned() {
        start("bucketSize=2 maxLifetimeMillis=10000");
        Lease<Link> lease = borrow();
        Link link = lease.connection();
        time.sleep(50_000);
        assertThat(link.isClosed()).isFalse();

        giveBack(List.of(lease));

        assertThat(link.isClosed()).isTrue();
        assertThat(picture()).isEqualTo("..");
    }

    @Test
    void idlenessAloneClosesNothingButIsCheckedOn() {
        start("maxLifetimeMillis=0");
        time.sleep(1_200_000);

        assertThat(database.links).hasSize(8).noneMatch(Link::isClosed);
        assertThat(database.links).allSatisfy(link -> assertThat(link.checks).isBetween(9, 12));
        assertThat(pool.statistics().borrows()).isZero();
    }

    @Test
    void keepaliveReplacesOnlyTheDeadConnection() {
        start("bucketSize=4");
        database.links.get(2).dead = true;
        time.sleep(121_000);

        assertThat(database.links).filteredOn(Link::isClosed).containsExactly(database.links.get(2));
        assertThat(picture()).isEqualTo("....");
    }

    @ParameterizedTest
    @CsvSource({"500, 499, 0", "500, 500, 1", "0, 0, 1"})
    void aConnectionIsValidatedOnlyAfterBeingIdle(long setting, long idle, int checks) {
        start("validateAfterIdleMillis=" + setting);
        time.sleep(idle);

        assertThat(useOnce().checks).isEqualTo(checks);
        assertThat(pool.statistics().borrows()).isEqualTo(1);
    }

    @Test
    void keepaliveChecksDoNotCauseTheRoundsThatStartMoreOfThem() {
        start("bucketSize=1000 bucketCount=1 keepaliveMillis=10000");
        database.checkMillis = 10;
        time.timersSet = 0;

        time.sleep(10_500);

        assertThat(database.links).allMatch(link -> link.checks == 1);
        assertThat(time.timersSet).isLessThan(60);
    }

    @Test
    void moreChecksThanCanRunAtOnceFollowEachOtherWithoutAPause() {
        start("bucketSize=200 bucketCount=1");
        database.checkMillis = 10;

        borrow().markBroken();
        time.sleep(50);

        assertThat(database.links).filteredOn(link -> link.checks == 1).hasSize(199);
    }

    @Test
    void aTinyLifetimeMakesNoStormAndTheLogSaysThatItIsTooSmall() {
        try (LogCapture log = new LogCapture()) {
            start("maxLifetimeMillis=1");
            time.sleep(5_000);

            assertThat(database.links).hasSizeBetween(8 * 3, 8 * 7);
            assertThat(log.warnings()).singleElement().asString().contains("maxLifetimeMillis=1 is too small");
            configure("maxLifetimeMillis=999");
            configure("maxLifetimeMillis=1000");
            assertThat(log.warnings()).hasSize(2);
        }
    }

    @Test
    void eagerReclamationMakesNoStorm() {
        start("minBuckets=0 reclaimDelayMillis=0 sweepIntervalMillis=1");
        while (time.millis() < 5_000) {
            useOnce();
            time.sleep(10);
        }

        assertThat(database.links).hasSizeBetween(8 * 2, 8 * 6);
    }
}
