package io.bucketpool;

import static io.bucketpool.SlotWord.CLOSING;
import static io.bucketpool.SlotWord.LENT;
import static io.bucketpool.SlotWord.RESETTING;

import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Borrow and return. Neither takes a lock: each is one compare-and-set on a {@link Slot}.
 *
 * <p>No wake-up is lost, because both sides write before they read. A borrower joins the queue and then looks at the
 * slots again; whoever frees a slot or publishes a layout does so and then looks at the queue. At least one of the
 * two sees the other.
 *
 * <p>Once the oldest waiter is {@linkplain WaitQueue owed} a connection, newcomers join the queue and freed slots are
 * handed to its head, so service is in arrival order. A borrower never talks to the network: connects and checks run
 * elsewhere while it parks, which is how the timeout bounds the whole call.
 */
final class Lender<C> {
    private final PoolContext<C> pool;
    private final Scheduler scheduler;
    private final WaitQueue<C> queue;
    private final Rotation rotation = new Rotation();
    private final LongAdder servedByReturns = new LongAdder();
    final Validator<C> validator;

    Lender(PoolContext<C> pool) {
        this.pool = pool;
        this.scheduler = pool.scheduler;
        this.queue = new WaitQueue<>(scheduler);
        this.validator = new Validator<>(pool, this);
    }

    /** Returns a slot that is now lent to the caller. */
    Slot<C> borrow() throws BorrowException, InterruptedException {
        long now = scheduler.coarseNanos();
        Layout<C> layout = pool.layout;
        Slot<C> slot = layout.mode == Layout.Mode.RUNNING && !queue.isOwed() ? rotation.lend(layout, now) : null;
        if (slot != null && !layout.isExpired(slot, now) && isTrusted(slot, layout, now)) {
            return begin(slot, layout, now);
        }
        return borrowSlowly(slot == null ? null : new Lease<>(this, slot));
    }

    void giveBack(Lease<C> lease) {
        Slot<C> slot = lease.slot;
        long number = lease.number;
        long word = slot.word();
        if (!SlotWord.isLentUnder(word, number)) {
            return;
        }
        long now = scheduler.coarseNanos();
        if (pool.layout.isExpired(slot, now)) {
            slot.retire(number, CloseReason.EXPIRED);
        }
        if (isBroken(word) || !needsReset(slot)) {
            release(slot, LENT, number, now);
        } else if (slot.beginReset(number, now)) {
            reset(slot);
            release(slot, RESETTING, number, scheduler.coarseNanos());
        }
    }

    void markBroken(Lease<C> lease) {
        boolean first = !isBroken(lease.slot.word());
        if (lease.slot.retire(lease.number, CloseReason.BROKEN) && first) {
            validator.suspectAll();
        }
    }

    void abort(Lease<C> lease) {
        lease.slot.abortIf(word -> SlotWord.isLentUnder(word, lease.number), CloseReason.ABORTED);
        pool.alarm.ring();
    }

    /** Passes on a slot that its owner has just let go of. True if a waiter got it, or was woken to try. */
    boolean afterRelease(Slot<C> slot) {
        if (slot.state() == CLOSING) {
            pool.alarm.ring();
            return false;
        }
        if (queue.isEmpty() || pool.layout.mode != Layout.Mode.RUNNING) {
            return false;
        }
        if (!queue.isOwed()) {
            return queue.dismissOldest();
        }
        if (!slot.tryLend()) {
            return false;
        }
        boolean served = handOff(new Lease<>(this, slot));
        if (!served) {
            serveWaiters();
        }
        return served;
    }

    /** Matches free slots with waiters until either runs out. */
    void serveWaiters() {
        while (!queue.isEmpty()) {
            Slot<C> slot = lendAny();
            if (slot == null) {
                return;
            }
            handOff(new Lease<>(this, slot));
        }
    }

    /** Undoes a lease that no borrower has seen. */
    void putBack(Lease<C> lease) {
        lease.slot.unlend(lease.number);
        afterRelease(lease.slot);
    }

    void dismissWaiters() {
        queue.dismissAll();
    }

    int waiting() {
        return queue.size();
    }

    long servedByReturns() {
        return servedByReturns.sum();
    }

    private @Nullable Slot<C> lendAny() {
        Layout<C> layout = pool.layout;
        return layout.mode == Layout.Mode.RUNNING ? rotation.lendAny(layout, scheduler.coarseNanos()) : null;
    }

    private void release(Slot<C> slot, int state, long number, long now) {
        slot.stampReturn(now);
        if (slot.release(state, number) && afterRelease(slot)) {
            servedByReturns.increment();
        }
    }

    private boolean isTrusted(Slot<C> slot, Layout<C> layout, long now) {
        return layout.isFresh(slot, now) && !validator.isSuspect(slot);
    }

    private Slot<C> begin(Slot<C> slot, Layout<C> layout, long now) {
        slot.stamp(now, layout.tracesBorrows ? new Throwable() : null);
        return slot;
    }

    private Slot<C> borrowSlowly(@Nullable Lease<C> found) throws BorrowException, InterruptedException {
        long start = scheduler.nanos();
        long deadline = start + pool.layout.settings.nanos(Setting.BORROW_TIMEOUT_MILLIS);
        for (boolean first = true; ; first = false) {
            Lease<C> offered = first && found != null ? found : await(start, deadline, !first);
            Lease<C> lease = offered != null ? vet(offered, start, deadline) : null;
            long now = scheduler.nanos();
            if (Thread.interrupted()) {
                if (lease != null) {
                    putBack(lease);
                }
                serveWaiters(); // This thread may have been woken to take a free slot.
                throw new InterruptedException("Interrupted while waiting for pool " + pool.name);
            }
            if (lease != null) {
                pool.waits.record(now - start);
                return begin(lease.slot, pool.layout, now);
            }
            if (pool.isClosed()) {
                throw BorrowException.closed(pool.name);
            }
            if (now >= deadline) {
                serveWaiters();
                pool.waits.record(now - start);
                throw Exhaustion.report(pool, now - start, waiting());
            }
        }
    }

    private @Nullable Lease<C> await(long start, long deadline, boolean again) {
        // One that was woken to look takes only its own, and leaves the other free slots to threads that are running.
        Slot<C> free = again ? lendAny() : null;
        if (free != null) {
            return new Lease<>(this, free);
        }
        Waiter<C> waiter = again ? queue.rejoin(start) : queue.join(start);
        serveWaiters();
        if (!queue.isEmpty()) {
            pool.alarm.ringForDemand();
        }
        Lease<C> lease = waiter.await(deadline, pool::isClosed);
        if (lease == null) {
            queue.leave(waiter);
        }
        return lease;
    }

    /** Returns the lease if its connection is fit to use. Otherwise the connection has been dealt with. */
    private @Nullable Lease<C> vet(Lease<C> lease, long start, long deadline) {
        if (closeIfExpired(lease)) {
            return null;
        }
        // A check that ended during this borrow will do, or checks that all outlast the bypass time would serve nobody.
        boolean justChecked = lease.slot.checkedAt > start && !validator.isSuspect(lease.slot);
        if (justChecked || isTrusted(lease.slot, pool.layout, scheduler.nanos())) {
            return lease;
        }
        return validator.checkFor(lease, deadline) && !closeIfExpired(lease) ? lease : null;
    }

    private boolean closeIfExpired(Lease<C> lease) {
        boolean expired = pool.layout.isExpired(lease.slot, scheduler.nanos());
        if (expired) {
            lease.slot.retire(lease.number, CloseReason.EXPIRED);
            putBack(lease);
        }
        return expired;
    }

    /** If this fails, the slot was out of sight for a moment, so the caller must look at the queue again. */
    private boolean handOff(Lease<C> lease) {
        if (queue.handOff(lease)) {
            return true;
        }
        lease.slot.unlend(lease.number);
        if (lease.slot.state() == CLOSING) {
            pool.alarm.ring();
        }
        return false;
    }

    /** If the connector cannot tell, the reset is tried, and it decides whether the connection stays. */
    private boolean needsReset(Slot<C> slot) {
        try {
            return pool.connector.needsReset(slot.connection());
        } catch (Throwable failure) {
            return true;
        }
    }

    private void reset(Slot<C> slot) {
        try {
            pool.connector.reset(slot.connection());
        } catch (Throwable failure) {
            slot.retire(CloseReason.BROKEN);
            validator.suspectAll();
            pool.events.log(Level.DEBUG, "Connection " + slot.connectionId + " could not be reset: " + failure);
        }
    }

    private static boolean isBroken(long word) {
        return SlotWord.retiredFor(word) == CloseReason.BROKEN;
    }
}
