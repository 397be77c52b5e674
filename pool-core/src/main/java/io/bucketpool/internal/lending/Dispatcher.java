package io.bucketpool.internal.lending;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Brings free slots and parked borrowers together. It takes no lock.
 *
 * <p>No wake-up is lost, because both sides write before they read. A borrower joins the queue and then looks at the
 * slots again; whoever frees a slot or publishes a layout does so and then looks at the queue. At least one of the
 * two sees the other.
 *
 * <p>Once the oldest waiter is {@linkplain WaitQueue owed} a connection, newcomers join the queue and freed slots are
 * handed to its head, so service is in arrival order.
 */
public final class Dispatcher<C> {
    /** How long a waiter that has been passed leaves the passers alone. To wake it at each return would cost more than a query. */
    private static final long NAP = MILLISECONDS.toNanos(1);

    final WaitQueue<C> queue;
    final Rotation rotation;
    final LongAdder servedByReturns = new LongAdder();

    private final PoolContext<C> pool;

    public Dispatcher(PoolContext<C> pool) {
        this.pool = pool;
        this.rotation = new Rotation(pool.scheduler.stripes());
        this.queue = new WaitQueue<>(pool.scheduler);
    }

    /** Matches free slots with waiters until either runs out. */
    public void serveWaiters() {
        boolean found;
        do {
            found = !queue.isEmpty() && serveOldest();
        } while (found);
    }

    public void dismissWaiters() {
        queue.dismissAll();
    }

    /** The borrowers whom more connections would serve, here and in admission. */
    public int waiting() {
        return queue.size() + pool.admission.wanting();
    }

    /** Also those that {@code callerLimits} holds back. */
    public int allWaiting() {
        return queue.size() + pool.admission.waiting();
    }

    /** When the first of its own waiters came, or {@link Long#MAX_VALUE}. */
    public long oldestSince() {
        return queue.oldestSince();
    }

    public long servedByReturns() {
        return servedByReturns.sum();
    }

    /** Passes on a slot that its owner has just let go of. True if a waiter got it, or was woken to try. */
    boolean afterRelease(Slot<C> slot) {
        if (slot.state() == SlotWord.CLOSING) {
            pool.alarm.ring();
            return false;
        }
        if (queue.isEmpty() || pool.layout.mode != Layout.Mode.RUNNING || !pool.layout.lendsFrom(slot.node)) {
            return false;
        }
        if (!queue.isOwed()) {
            return queue.alertOldest();
        }
        if (!slot.tryLend()) {
            return false;
        }
        boolean served = handOff(slot);
        if (!served) {
            serveWaiters();
        }
        return served;
    }

    /**
     * Whether a borrower that has just freed a slot, and could pass the waiters with its next borrow, should give way to them.
     * Where threads outnumber the cores, they then lose their core between borrows and not while they hold a connection, and
     * the JVM's compiler gets its turn too. In a hurried pool that would cost too much, so only the return that wakes one does.
     */
    boolean shouldGiveWay() {
        return queue.size() > 0 && !(pool.admission.isHurried() && queue.isOldestAlerted()) && !queue.isOwed();
    }

    /** Undoes a lease that no borrower has seen. */
    void putBack(Slot<C> slot) {
        slot.unlend();
        afterRelease(slot);
    }

    @Nullable
    Slot<C> lendAny() {
        Layout<C> layout = pool.layout;
        return layout.mode == Layout.Mode.RUNNING ? rotation.lendAny(layout, pool.scheduler.coarseNanos()) : null;
    }

    /** Parks until the waiter is settled, interrupted or out of time, or until the pool closes. The interrupt flag is kept. */
    @Nullable
    Slot<C> await(Waiter<C> waiter, long deadline) {
        try {
            serveWaiters();
            if (!queue.isEmpty()) {
                pool.alarm.ringForDemand();
            }
            while (!waiter.isSettled()
                    && !Thread.currentThread().isInterrupted()
                    && pool.scheduler.nanos() < deadline
                    && !pool.isClosed()) {
                if (waiter.alerted) {
                    look(waiter, deadline);
                } else {
                    pool.scheduler.parkUntil(deadline);
                }
            }
            waiter.dismiss();
            if (waiter.alerted) {
                serveWaiters();
            }
        } catch (Error failure) {
            waiter.dismiss();
            if (waiter.slot() == null) {
                throw failure;
            }
        }
        return waiter.slot();
    }

    /** Returns wake nobody while a waiter is on alert, so it looks once more after the alert has ended. */
    private void look(Waiter<C> waiter, long deadline) {
        if (!serveOldest() && !waiter.isSettled()) {
            pool.scheduler.parkUntil(Math.min(Math.min(deadline, waiter.owedFrom), pool.scheduler.nanos() + NAP));
        }
        waiter.alerted = false;
        serveWaiters();
    }

    /** False if no slot is free. */
    private boolean serveOldest() {
        Slot<C> slot = lendAny();
        if (slot != null) {
            handOff(slot);
        }
        return slot != null;
    }

    /** If this fails, the slot was out of sight for a moment, so the caller must look at the queue again. */
    private boolean handOff(Slot<C> slot) {
        boolean given = false;
        try {
            given = queue.handOff(slot);
            return given;
        } finally {
            if (!given) {
                slot.unlend();
                if (slot.state() == SlotWord.CLOSING) {
                    pool.alarm.ring();
                }
            }
        }
    }
}
