package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.CloseReason;
import io.bucketpool.Lease;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that is down, restarted or silent, and a driver that hangs or throws. */
@Tag("rules")
class OutageTest extends SimulatedPool {
    @Test
    void whileTheDatabaseIsDownOneProbeAtATimeBacksOffAndTheLogStaysQuiet() {
        database.capacity = 0;
        database.connectMillis = 10;
        start("");
        time.sleep(20);
        database.mostConnecting = 0;
        List<Borrower> crowd = borrowers(100, 0);
        time.sleep(50_000);

        assertThat(crowd)
                .allSatisfy(borrower -> assertThat(borrower.failure)
                        .hasMessageContaining("connects are failing")
                        .hasCauseInstanceOf(IOException.class));
        assertThat(database.mostConnecting).isEqualTo(1);
        assertThat(database.attemptTimes.size()).isBetween(8 + 10, 8 + 30);
        assertThat(events(PoolEvent.Kind.OUTAGE)).hasSize(1);
        assertThat(events(PoolEvent.Kind.EXHAUSTED)).hasSize(1);

        database.capacity = 100;
        time.sleep(5_100);
        assertThat(picture()).isEqualTo("........");
        assertThat(events(PoolEvent.Kind.RECOVERED)).hasSize(1);
    }

    @Test
    void afterOneFatalErrorNoOtherConnectionIsLentUnchecked() {
        start("bucketSize=4");
        List<Lease<Link>> held = borrow(2);
        database.links.forEach(link -> link.dead = true);

        held.get(0).markBroken();
        held.forEach(Lease::close);

        assertThat(borrow(4)).noneMatch(lease -> lease.connection().dead);
        assertThat(database.open()).isEqualTo(pool.snapshot().open());
    }

    @ParameterizedTest
    @ValueSource(longs = {200, 1_000, 30_000})
    void onASilentNetworkEveryBorrowEndsOnTimeAndServiceReturnsOnceItHeals(long timeout) {
        start("minBuckets=4 borrowTimeoutMillis=" + timeout);
        time.sleep(600);
        database.links.forEach(link -> link.silent = true);
        database.connectMillis = FakeConnector.HANG;

        for (int wave = 0; wave < 5; wave++) {
            List<Borrower> crowd = borrowers(10, 0);
            time.sleep(timeout + 7);
            assertThat(crowd).allMatch(borrower -> borrower.failure != null && borrower.waited == timeout);
        }

        database.connectMillis = 0;
        time.sleep(timeout);
        assertThat(borrow(32)).noneMatch(lease -> lease.connection().silent);
    }

    @Test
    void socketsThatDiedSilentlyCostOneBorrowerAPauseAndNoTimeout() {
        start("minBuckets=4");
        time.sleep(600);
        database.links.forEach(link -> link.silent = true);

        assertThat(useOnce().silent).isFalse();
        assertThat(time.millis()).isLessThan(6_000);
    }

    @Test
    void aCheckThatHangsIsGoneRound() {
        start("bucketSize=2 bucketCount=1");
        time.sleep(600);
        database.links.get(0).silent = true;

        assertThat(useOnce().number).isEqualTo(1);
        assertThat(time.millis()).isEqualTo(850);
        time.sleep(5_000);
        assertThat(picture()).isEqualTo("..");
        assertThat(database.links.get(0).aborted).isTrue();
    }

    @Test
    void aCloseThatHangsLosesNoSlotAndIsAborted() {
        start("bucketSize=2 bucketCount=1");
        database.closeMillis = FakeConnector.HANG;
        operations(pool).flush();

        borrow(2);
        assertThat(time.millis()).isEqualTo(250);
        time.sleep(5_000);
        assertThat(database.open()).isEqualTo(2);
    }

    @Test
    void aResetThatHangsLosesNoSlot() {
        start("bucketSize=2 bucketCount=1");
        database.resetMillis = FakeConnector.HANG;
        database.links.get(0).dirty = true;
        borrowers(1, 1);

        time.sleep(31_000);

        assertThat(picture()).isEqualTo("..");
        assertThat(database.links.get(0).aborted).isTrue();
    }

    @Test
    void errorsFromResetCheckAndCloseLoseNoSlot() {
        start("bucketSize=2 bucketCount=1");
        Lease<Link> lease = borrow();
        lease.connection().dirty = true;
        time.sleep(600);
        database.thrownByAll = new NoClassDefFoundError("in the driver");

        lease.close();
        assertThat(borrow(2)).allMatch(next -> next.connection().number >= 2);
        assertThat(database.open()).isEqualTo(2);
    }

    @Test
    void aConnectorThatCannotSayWhetherToResetHasItsConnectionResetAndKept() {
        start("bucketSize=2 bucketCount=1");
        Lease<Link> lease = borrow();
        Link link = lease.connection();
        link.dirty = true;
        link.confused = true;

        lease.close();

        assertThat(link.dirty).isFalse();
        assertThat(picture()).isEqualTo("..");
    }

    @Test
    void aFlushedConnectionThatThenBreaksIsNotReset() {
        start("bucketSize=2 bucketCount=1");
        Lease<Link> lease = borrow();
        lease.connection().dirty = true;
        database.resetMillis = FakeConnector.HANG;
        operations(pool).flush();

        lease.markBroken();
        lease.close();

        assertThat(time.millis()).isZero();
        assertThat(picture()).isEqualTo("..");
        assertThat(pool.statistics().closes()).containsEntry(CloseReason.BROKEN, 1L);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 10, 500})
    void checksThatAreAllSlowStillServeEveryBorrower(long validateAfterIdle) {
        start("validateAfterIdleMillis=" + validateAfterIdle);
        time.sleep(600);
        database.checkMillis = 400;
        database.connectMillis = 2_000;

        List<Borrower> crowd = borrowers(20, 50);
        time.sleep(10_000);

        assertThat(crowd).allMatch(borrower -> borrower.lease != null);
    }

    @Test
    void aResetThatFailsMakesTheOtherConnectionsSuspect() {
        start("bucketSize=4");
        Lease<Link> lease = borrow();
        lease.connection().dirty = true;
        database.links.forEach(link -> link.dead = true);

        database.thrownByAll = new InternalError("connection reset");
        lease.close();
        database.thrownByAll = null;

        assertThat(borrow(4)).noneMatch(next -> next.connection().dead);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstBorrowerAfterAThawGetsNoConnectionThatDiedInTheFreeze(boolean busy) {
        start("");
        if (busy) {
            becomeBusy();
        }
        useOnce();

        time.freeze(5_000);
        database.links.forEach(link -> link.dead = true);

        assertThat(borrow().connection().dead).isFalse();
    }

    /** The answers were on their way when the process was frozen. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCheckOrAConnectThatAFreezeInterruptedProvesNothing(boolean connect) {
        database.connectMillis = connect ? 10 : 0;
        start("bucketSize=2 bucketCount=1");
        if (!connect) {
            time.sleep(600);
            database.checkMillis = 10;
            borrowers(2, 0).forEach(borrower -> {
                borrower.thread.interrupt();
                time.unpark(borrower.thread);
            });
            time.settle();
        }

        time.freeze(1_000);
        time.settle();
        database.links.forEach(link -> link.dead = true);

        assertThat(database.links).hasSize(2);
        assertThat(borrow().connection().dead).isFalse();
    }

    @Test
    void aBorrowerThatIsInterruptedDuringACheckMakesNoConnectionSuspect() {
        start("");
        time.sleep(600);
        database.checkMillis = 10;
        Borrower borrower = borrower();

        borrower.thread.interrupt();
        time.unpark(borrower.thread);
        time.sleep(2_000);

        assertThat(borrower.failure).isInstanceOf(InterruptedException.class);
        assertThat(database.links.stream().mapToInt(link -> link.checks).sum()).isEqualTo(1);
    }

    @Test
    void aFullPoolDoesNotBlameATimeoutOnAnOldConnectFailure() {
        database.capacity = 8;
        start("minBuckets=2");
        configure("minBuckets=1 bucketCount=1");
        borrow(8);

        Borrower late = borrower();
        time.sleep(30_001);

        assertThat(late.failure)
                .hasMessageContaining("every connection is in use")
                .hasNoCause();
    }

    @Test
    void connectsAreNoLongerFailingOnceTheBucketThatCouldNotConnectIsReclaimed() {
        database.capacity = 8;
        start("borrowTimeoutMillis=1000");
        List<Lease<Link>> burst = borrow(8);
        borrower();
        time.sleep(1_000);
        assertThat(pool.snapshot().connectFailure()).contains("too many connections");

        giveBack(burst);
        time.sleep(2 * DELAY);

        assertThat(picture()).isEqualTo("........");
        assertThat(pool.snapshot().connectFailure()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})
    void noFailureOutlastsABurstThatMetAFullDatabase(int seed) throws Exception {
        Random random = new Random(seed);
        database.capacity = 8 + random.nextInt(20);
        database.connectMillis = random.nextInt(3) * 700L;
        start("borrowTimeoutMillis=1000 minBuckets=" + random.nextInt(2) + " failFast=" + random.nextBoolean()
                + " autoDefragment=" + random.nextBoolean() + " reclaimDelayMillis=" + (100 + random.nextInt(20_000)));
        time.sleep(2_000);
        borrowers(40, 10_000);
        for (int second = 0; second < 6; second++) {
            time.sleep(1_000);
            borrowers(8, 10_000);
        }
        assertThat(pool.snapshot().connectFailure()).isNotEmpty();

        time.sleep(2 * DELAY);

        assertThat(pool.snapshot().connectFailure()).as(picture()).isEmpty();
    }

    @Test
    void theLogSaysWhyThePoolAbortedAConnection() {
        start("bucketSize=4 closeGraceMillis=0");
        List<Lease<Link>> leases = borrow(4);
        try (LogCapture log = new LogCapture()) {
            database.resetMillis = FakeConnector.HANG;
            leases.get(0).connection().dirty = true;
            time.execute(leases.get(0)::close);
            time.sleep(DELAY);
            leases.get(1).connection().silent = true;
            leases.get(1).retire();
            leases.get(1).close();
            time.sleep(DELAY);
            leases.get(2).connection().silent = true;
            leases.get(2).close();
            leases.get(3).markBroken();
            time.sleep(DELAY);
            pool.close();
            time.settle();

            assertThat(log.warnings())
                    .filteredOn(line -> line.contains(" is aborted"))
                    .map(line -> line.replaceFirst(".*, since ", ""))
                    .containsExactly(
                            "its reset on return has had no answer",
                            "it will not close",
                            "its check has had no answer",
                            "the pool is closing");
        }
    }

    @Test
    void aConnectThatEndsAfterThePoolHasClosedIsAbortedWithNoWarning() {
        database.connectMillis = 5_000;
        start("bucketSize=2");
        try (LogCapture log = new LogCapture()) {
            pool.close();
            time.sleep(10_000);

            assertThat(database.links).isNotEmpty().allMatch(link -> link.aborted);
            assertThat(log.warnings()).isEmpty();
        }
    }

    @Test
    void aGoodTestConnectionEndsTheFailureAndTheWaitForTheNextProbe() throws Exception {
        database.capacity = 0;
        start("");
        time.sleep(60_000);
        database.capacity = 100;

        Internals.engine(pool).connectUnpooled().close();

        assertThat(pool.snapshot().connectFailure()).isEmpty();
        assertThat(picture()).isEqualTo("........");
        assertThat(time.millis()).isEqualTo(60_000);
    }
}
