package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.CloseReason;
import io.bucketpool.Lease;
import io.bucketpool.PoolEvent;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flush, suspend, drain, abort and close. */
@Tag("rules")
class OperationsTest extends SimulatedPool {
    @Test
    void flushReplacesIdleConnectionsNowAndBusyOnesOnReturn() {
        start("bucketSize=2");
        List<Lease<Link>> held = borrow(1);

        operations(pool).flush();
        assertThat(picture()).isEqualTo("#.");
        assertThat(database.links).extracting(Link::isClosed).containsExactly(false, true, false);

        giveBack(held);
        assertThat(database.links).extracting(Link::isClosed).containsExactly(true, true, false, false);
    }

    @Test
    void flushAlsoDiscardsConnectsThatWereUnderWay() {
        database.connectMillis = 100;
        start("bucketSize=2");
        operations(pool).flush();

        assertThat(useOnce().number).isGreaterThanOrEqualTo(2);
    }

    @Test
    void whileSuspendedBorrowsWaitWorkGoesOnAndNothingConnects() {
        start("bucketSize=2");
        List<Lease<Link>> held = borrow(2);
        operations(pool).suspend();
        held.get(0).retire();
        giveBack(held);

        assertThatThrownBy(pool::borrow).hasMessageContaining("suspended");
        Borrower waiter = borrower();
        assertThat(picture()).isEqualTo("_.");

        operations(pool).resume();
        assertThat(picture()).isEqualTo(".#");
        assertThat(waiter.lease).isNotNull();
    }

    @Test
    void aReturnServesNoWaiterWhileSuspended() {
        start("bucketSize=2 bucketCount=1");
        List<Lease<Link>> held = borrow(2);
        Borrower waiter = borrower();

        operations(pool).suspend();
        giveBack(held);

        assertThat(waiter.lease).isNull();
    }

    @Test
    void drainClosesEverythingAsItComesBackAndResumeStartsAfresh() {
        start("bucketSize=2 minBuckets=2");
        List<Lease<Link>> held = borrow(1);
        operations(pool).pinBucket(0, true);

        operations(pool).drain();
        assertThat(picture()).isEqualTo("(#_)");
        giveBack(held);
        time.sleep(DELAY);
        assertThat(database.open()).isZero();

        operations(pool).resume();
        assertThat(picture()).isEqualTo(".. ..");
    }

    @Test
    void aLeakIsReportedOnceWithItsOriginAndAbortEndsIt() {
        start("bucketSize=2 bucketCount=1 leakThresholdMillis=5000");
        Lease<Link> leak = borrow(2).get(0);
        Link link = leak.connection();
        time.sleep(20_000);
        SlotSnapshot slot = pool.snapshot().buckets().get(0).slots().get(0);
        assertThat(slot.holder()).isEqualTo(Thread.currentThread().getName());
        assertThat(slot.heldMillis()).isEqualTo(20_000);
        assertThat(slot.borrowedAt()).startsWith("at io.bucketpool.testing.simulation.SimulatedPool.borrow");
        assertThat(events(PoolEvent.Kind.LEAK)).hasSize(2);
        Borrower waiter = borrower();

        operations(pool).abort(BorrowId.bare(slot.connectionId()));
        time.settle();

        assertThat(leak.isOpen()).isFalse();
        assertThat(link.aborted).isTrue();
        assertThat(waiter.lease.connection()).isNotSameAs(link);
    }

    @Test
    void abortRefusesUnknownIdleAndShieldedConnections() {
        start("bucketSize=2");
        Lease<Link> prepared = borrow();
        ((SlotLease<?>) prepared).shield();

        assertThatThrownBy(() -> operations(pool).abort(BorrowId.bare(99))).hasMessageContaining("no connection 99");
        assertThatThrownBy(() -> operations(pool).abort(BorrowId.bare(2))).hasMessageContaining("no longer held");
        assertThatThrownBy(() -> operations(pool).abort(BorrowId.bare(1))).hasMessageContaining("cannot be aborted");

        prepared.close();
        borrow(2);
        operations(pool).abort(BorrowId.bare(1));
        assertThat(pool.statistics().closes()).containsEntry(CloseReason.ABORTED, 1L);
    }

    @Test
    void closeReleasesWaitersAtOnceEvenWithConnectsStuck() {
        database.connectMillis = 10_000;
        start("");
        List<Borrower> waiters = borrowers(3, 0);

        pool.close();
        time.settle();

        assertThat(time.millis()).isZero();
        assertThat(waiters).allSatisfy(waiter -> assertThat(waiter.failure).hasMessage("Pool test is closed"));
        assertThatThrownBy(pool::borrow).hasMessage("Pool test is closed");
        assertThatThrownBy(operations(pool)::resume).hasMessage("Pool test is closed");
        time.sleep(10_000);
        assertThat(database.links).hasSize(8).allMatch(Link::isClosed);
    }

    @Test
    void closeLetsWorkFinishWithinTheGraceAndAbortsTheRest() {
        start("bucketSize=2");
        borrowers(1, 3_000);
        Lease<Link> leak = borrow();

        pool.close();

        assertThat(database.links).extracting(link -> link.closedAt).containsExactly(3_000L, 10_000L);
        assertThat(database.links).extracting(link -> link.aborted).containsExactly(false, true);
        assertThat(leak.isOpen()).isFalse();
    }

    @Test
    void aStuckOrFailingListenerDelaysNoOther() {
        start("");
        List<String> heard = new ArrayList<>();
        pool.addListener(event -> time.sleep(FakeConnector.HANG));
        pool.addListener(event -> {
            heard.add(event.message());
            throw new IllegalStateException("a listener's own fault");
        });

        operations(pool).suspend();
        operations(pool).resume();
        time.settle();

        assertThat(heard).containsExactly("Suspended", "Resumed");
    }

    @Test
    void closingManyConnectionsTakesFewRoundsAndOneThatHangsHoldsUpNoOther() {
        start("bucketSize=512 minBuckets=4 bucketCount=4");
        database.closeMillis = 1;
        database.links.get(2_000).silent = true;
        time.timersSet = 0;

        operations(pool).drain();
        time.sleep(40);

        assertThat(database.open()).isEqualTo(1);
        assertThat(time.timersSet).isLessThan(5);
    }

    @Test
    void closeAbortsEveryConnectionOfALargePoolOnASilentNetwork() {
        start("bucketSize=100 minBuckets=5 bucketCount=5 borrowTimeoutMillis=1000");
        database.links.forEach(link -> link.silent = true);

        pool.close();
        time.settle();

        assertThat(database.open()).isZero();
    }
}
