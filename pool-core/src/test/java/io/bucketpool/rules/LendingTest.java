package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which connection is lent, and to whom. */
@Tag("rules")
class LendingTest extends SimulatedPool {
    @Test
    void theLowestBucketWithAFreeConnectionServes() {
        start("bucketSize=2 bucketCount=3");
        List<Lease<Link>> leases = borrow(6);
        giveBack(List.of(leases.get(5), leases.get(2), leases.get(1)));

        borrow();
        assertThat(picture()).isEqualTo("## .# #.");
        borrow();
        assertThat(picture()).isEqualTo("## ## #.");
    }

    @ParameterizedTest
    @ValueSource(ints = {63, 64, 65, 130})
    void bucketsThatWereFullServeInOrderOnceTheyAreNot(int count) {
        start("bucketSize=2 bucketCount=" + count + " minBuckets=" + count);
        List<Lease<Link>> leases = borrow(2 * count);
        List<Lease<Link>> freed = List.of(leases.get(2 * count - 1), leases.get(count), leases.get(3));
        giveBack(freed);

        assertThat(borrow(3))
                .extracting(Lease::connectionId)
                .containsExactly(
                        freed.get(2).connectionId(),
                        freed.get(1).connectionId(),
                        freed.get(0).connectionId());
    }

    @Test
    void aFullBucketThatGetsANewConnectionServesBeforeTheNext() {
        start("bucketSize=2 minBuckets=2");
        Lease<Link> replaced = borrow(3).get(0);
        replaced.retire();
        giveBack(List.of(replaced));

        borrow();

        assertThat(picture()).isEqualTo("## #.");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 700})
    void aLoneBorrowerGetsABCAWhetherOrNotEachIsValidated(long pause) {
        start("bucketSize=3");
        List<Integer> order = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            time.sleep(pause);
            order.add(useOnce().number);
        }
        assertThat(order).containsExactly(0, 1, 2, 0);
    }

    @Test
    void rotationDoesNotCrossBuckets() {
        start("bucketSize=3 minBuckets=2");
        for (int i = 0; i < 20; i++) {
            useOnce();
        }
        assertThat(pool.snapshot().buckets())
                .extracting(BucketSnapshot::borrows)
                .containsExactly(20L, 0L);
    }

    @Test
    void rotationStaysEvenRoundAHeldConnection() {
        start("bucketSize=4");
        borrow();
        for (int i = 0; i < 300; i++) {
            useOnce();
        }
        assertThat(pool.snapshot().buckets().get(0).slots())
                .extracting(SlotSnapshot::uses)
                .containsExactly(1L, 100L, 100L, 100L);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 8, 30})
    void overlappingBorrowersKeepTheirConnectionsAWhileAndUseThemEvenlyOverTenSeconds(int size) {
        start("bucketSize=" + size);
        AtomicInteger changes = new AtomicInteger();
        for (int thread = 0; thread < 2; thread++) {
            time.execute(() -> changes.addAndGet(borrowFor(10_000)));
            time.sleep(3);
        }
        time.sleep(10_010);

        assertThat(changes).as("changes of connection in 2,000 borrows").hasValueLessThan(400);
        assertThat(pool.snapshot().buckets().get(0).slots())
                .extracting(SlotSnapshot::uses)
                .allSatisfy(uses -> assertThat(uses).isBetween(1_400L / size, 2_600L / size));
    }

    /** Of any three threads, two have ids that point to the same one of two stripes. */
    @Test
    void twoBorrowersKeepTheirConnectionsWhateverTheIdsOfTheirThreads() {
        time.stripes = 2;
        start("bucketSize=8");
        AtomicInteger changes = new AtomicInteger();
        for (int thread = 0; thread < 3; thread++) {
            int rests = thread;
            time.execute(() -> {
                for (int turn = 0; turn < 3; turn++) {
                    changes.addAndGet(turn == rests ? 0 : borrowFor(2_000));
                    time.sleep(turn == rests ? 3_000 : 1_000);
                }
            });
            time.sleep(3);
        }
        time.sleep(9_000);

        assertThat(changes).as("changes of connection in 1,200 borrows").hasValueLessThan(100);
    }

    @Test
    void aWarmBucketLendsTheConnectionReturnedLastAndBucketsStillServeInOrder() {
        start("bucketSize=3 minBuckets=2 lendingOrder=WARM");
        List<Lease<Link>> leases = borrow(4);
        Link last = leases.get(1).connection();
        giveBack(List.of(leases.get(2), leases.get(0), leases.get(1), leases.get(3)));

        assertThat(List.of(useOnce(), useOnce(), useOnce())).containsOnly(last);

        configure("lendingOrder=roundRobin");
        assertThat(List.of(useOnce(), useOnce(), useOnce())).doesNotHaveDuplicates();
    }

    @Test
    void inABusyPoolOnlyAReturnThatLeavesAWaiterBehindGivesWay() {
        start("bucketSize=2 bucketCount=1");
        becomeBusy();
        List<Lease<Link>> held = borrow(2);
        borrower();
        assertThat(time.waysGiven).isZero();

        held.get(0).close();
        assertThat(time.waysGiven).isOne();

        time.sleep(1);
        borrower();
        time.sleep(10);
        held.get(1).close();
        assertThat(time.waysGiven).as("after a hand-off").isOne();
    }

    @Test
    void inABusyPoolAWaiterThatWasPassedFindsAConnectionThatIsThenLeftFree() {
        start("bucketSize=2 bucketCount=1");
        becomeBusy();
        List<Lease<Link>> held = borrow(2);
        Borrower waiter = borrower();
        held.get(0).close();
        borrow().close();

        time.sleep(1);

        assertThat(waiter.lease).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitersAreServedInArrivalOrderAndNewcomersQueueBehindThem(boolean busy) {
        start("bucketSize=2 bucketCount=1 isolateCallers=false");
        if (busy) {
            becomeBusy();
        }
        List<Lease<Link>> held = borrow(2);
        List<Borrower> waiters = borrowers(3, 10);
        time.sleep(8);

        held.get(0).close();
        borrow();

        assertThat(waiters).extracting(waiter -> waiter.waited).containsExactly(8L, 18L, 28L);
        assertThat(time.millis()).isEqualTo(38);
    }

    @Test
    void inABusyPoolAWaiterIsPassedOnlyInItsFirstEightMillisecondsAndKeepsItsPlace() {
        start("bucketSize=2 bucketCount=1");
        becomeBusy();
        List<Lease<Link>> held = borrow(2);
        List<Borrower> waiters = borrowers(2, 10);

        held.get(0).close();
        Lease<Link> passing = borrow();
        assertThat(waiters).allMatch(waiter -> waiter.lease == null);
        time.sleep(8);
        passing.close();
        borrow();

        assertThat(waiters).extracting(waiter -> waiter.waited).containsExactly(8L, 18L);
        assertThat(time.millis()).isEqualTo(28);
    }

    @Test
    void waitersAtTheMaximumCauseNoHousekeeping() {
        start("bucketSize=2 bucketCount=1");
        borrow(2);
        int roundsBefore = time.timersSet;

        borrowers(3, 0);

        assertThat(time.timersSet).isEqualTo(roundsBefore);
    }

    @Test
    void aWaiterDoesNotPollAndIsToldWhyItTimedOut() {
        start("bucketSize=2 bucketCount=1");
        borrow(2);
        int parksBefore = time.parks;

        assertThatThrownBy(pool::borrow)
                .isInstanceOfSatisfying(
                        BorrowException.class, e -> assertThat(e.isTimeout()).isTrue())
                .hasMessageContainingAll("test", "within 30 s", "every connection is in use", "2 of 2 in use", "main");
        // Until half of its timeout, until nine tenths, and until the end.
        assertThat(time.parks - parksBefore).isEqualTo(3);
        assertThat(pool.snapshot().waiting()).isZero();
        assertThat(pool.statistics().timeouts()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 8})
    void aWaiterInterruptedAsItIsWokenOrServedPassesTheConnectionOn(long waited) {
        start("bucketSize=2 bucketCount=1");
        List<Lease<Link>> held = borrow(2);
        Borrower first = borrower();
        Borrower second = borrower();
        time.sleep(waited);

        held.get(0).close();
        first.thread.interrupt();
        time.settle();

        assertThat(first.failure).isInstanceOf(InterruptedException.class);
        assertThat(second.lease.connectionId()).isEqualTo(held.get(0).connectionId());
        assertThat(pool.statistics().borrows()).isEqualTo(3);
    }

    @Test
    void aPoolThatLendsVeryOftenLeavesTheRealClockAlone() {
        start("");
        for (int millis = 0; millis < 300; millis++) {
            IntStream.range(0, 200).forEach(i -> useOnce());
            time.sleep(1);
        }
        // This one may be a sample.
        useOnce();

        int before = time.realClockReads;
        useOnce();

        assertThat(time.realClockReads).isEqualTo(before);
    }

    @Test
    void aLeaseThatIsOverCannotTouchTheNextBorrowersConnection() {
        start("bucketSize=2 bucketCount=1");
        Lease<Link> old = borrow();
        old.close();
        List<Lease<Link>> next = borrow(2);

        old.close();
        old.markBroken();
        old.retire();
        old.abort();

        assertThat(((SlotLease<?>) old).shield()).isFalse();
        assertThatThrownBy(old::connection).isInstanceOf(IllegalStateException.class);
        assertThat(picture()).isEqualTo("##");
        giveBack(next);
        assertThat(database.links).hasSize(2).noneMatch(Link::isClosed);
    }

    @Test
    void waitPercentilesCountInstantBorrowsAndForgetOldWaits() {
        start("bucketSize=2 bucketCount=1");
        for (int i = 0; i < 97; i++) {
            useOnce();
        }
        borrowers(3, 200);
        time.sleep(500);

        assertThat(pool.statistics().waitP50Micros()).isZero();
        assertThat(pool.statistics().waitP999Micros()).isBetween(200_000L, 202_000L);
        time.sleep(125_000);
        assertThat(pool.statistics().waitMaxMicros()).isZero();
    }

    @Test
    void aWaiterThatIsHandedADeadConnectionKeepsItsPlace() {
        start("bucketSize=2 bucketCount=1 validateAfterIdleMillis=0");
        Lease<Link> held = borrow(2).get(0);
        Borrower first = borrower();
        Borrower second = borrower();
        database.connectMillis = 10;

        held.connection().dead = true;
        held.close();
        time.sleep(100);

        assertThat(first.lease).isNotNull();
        assertThat(second.lease).isNull();
    }

    /** Holds each connection for 10 ms, and returns how often it got another than the time before. */
    private int borrowFor(long millis) {
        int changes = 0;
        long last = -1;
        for (long end = time.millis() + millis; time.millis() < end; ) {
            try (Lease<Link> lease = pool.borrow()) {
                changes += lease.connectionId() == last ? 0 : 1;
                last = lease.connectionId();
                time.sleep(10);
            } catch (BorrowException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        return changes;
    }
}
