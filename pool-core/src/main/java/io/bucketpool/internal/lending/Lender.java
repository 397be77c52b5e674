package io.bucketpool.internal.lending;

import static io.bucketpool.internal.slot.SlotWord.LENT;
import static io.bucketpool.internal.slot.SlotWord.RESETTING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.BorrowException;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Borrow and return. Neither takes a lock: each is one compare-and-set on a {@link Slot}.
 *
 * <p>A borrower never talks to the network: connects and checks run elsewhere while the {@link Dispatcher} has it
 * parked, which is how the timeout bounds the whole call.
 *
 * <p>A borrower allocates nothing while it owns a slot or a place in the queue, so a full heap loses neither.
 */
public final class Lender<C> {
    /** How often a borrower that waits for no return looks whether others have taken all that it was waiting for. */
    private static final long LOOK_AGAIN = MILLISECONDS.toNanos(10);

    private final PoolContext<C> pool;
    private final Scheduler scheduler;
    private final WaitQueue<C> queue;
    private final Rotation rotation;
    private final Dispatcher<C> dispatcher;
    private final Validator<C> validator;

    public Lender(PoolContext<C> pool, Dispatcher<C> dispatcher, Validator<C> validator) {
        this.pool = pool;
        this.scheduler = pool.scheduler;
        this.rotation = dispatcher.rotation;
        this.queue = dispatcher.queue;
        this.dispatcher = dispatcher;
        this.validator = validator;
    }

    /** Returns a slot that is now lent to the caller. */
    Slot<C> borrow() throws BorrowException, InterruptedException {
        long now = scheduler.coarseNanos();
        Layout<C> layout = pool.layout;
        Slot<C> slot = layout.mode == Layout.Mode.RUNNING && !queue.isOwed() ? rotation.lend(layout, now) : null;
        if (slot != null && !layout.isExpired(slot, now) && isTrusted(slot, layout, now)) {
            return begin(slot, layout, now, 0);
        }
        return borrowSlowly(slot);
    }

    /** Never throws. After a failure in the pool's own code the connection's state is unknown, so it is aborted. */
    void giveBack(Slot<C> slot, long number) {
        try {
            resetAndRelease(slot, number);
        } catch (RuntimeException | Error failure) {
            slot.abort(number);
            pool.alarm.ring();
        }
    }

    void markBroken(Slot<C> slot, long number) {
        boolean first = !isBroken(slot.word());
        if (slot.retire(number, CloseReason.BROKEN) && first) {
            validator.suspectNodeOf(slot);
        }
    }

    void abort(Slot<C> slot, long number) {
        slot.abortIf(word -> SlotWord.isLentUnder(word, number), CloseReason.ABORTED);
        pool.alarm.ring();
    }

    private void resetAndRelease(Slot<C> slot, long number) {
        long word = slot.word();
        if (!SlotWord.isLentUnder(word, number)) {
            return;
        }
        if (slot.observedFrom != Slot.UNOBSERVED) {
            pool.observers.used(scheduler.nanos() - slot.observedFrom);
            slot.observedFrom = Slot.UNOBSERVED;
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

    private void release(Slot<C> slot, int state, long number, long now) {
        slot.stampReturn(now);
        if (pool.layout.lendsWarm) {
            slot.moveCursorHere();
        }
        if (slot.release(state, number) && dispatcher.afterRelease(slot)) {
            dispatcher.servedByReturns.increment();
        }
    }

    private boolean isTrusted(Slot<C> slot, Layout<C> layout, long now) {
        return layout.isFresh(slot, now) && !slot.isSuspect();
    }

    private Slot<C> begin(Slot<C> slot, Layout<C> layout, long now, long waited) {
        pool.alarm.ringIfResting();
        if (pool.observers.any()) {
            pool.observers.waited(waited);
            slot.observedFrom = scheduler.nanos();
        }
        slot.stamp(now, layout.tracesBorrows ? trace() : null);
        return slot;
    }

    private static @Nullable Throwable trace() {
        try {
            return new Throwable();
        } catch (OutOfMemoryError full) {
            return null;
        }
    }

    private Slot<C> borrowSlowly(@Nullable Slot<C> found) throws BorrowException, InterruptedException {
        long start = scheduler.nanos();
        LiveSettings settings = pool.layout.settings;
        long deadline = start + settings.nanos(Setting.BORROW_TIMEOUT_MILLIS);
        for (boolean first = true; ; first = false) {
            Slot<C> offered = first && found != null ? found : await(start, waitUntil(settings, deadline), !first);
            Slot<C> slot = offered != null ? vet(offered, start, deadline) : null;
            long now = scheduler.nanos();
            if (Thread.interrupted()) {
                if (slot != null) {
                    dispatcher.putBack(slot);
                }
                dispatcher.serveWaiters(); // This thread may have been woken to take a free slot.
                throw new InterruptedException("Interrupted while waiting for pool " + pool.shownName);
            }
            if (slot != null) {
                pool.waits.record(now - start);
                pool.events.flight.waited(now - start);
                return begin(slot, pool.layout, now, now - start);
            }
            if (pool.isClosed()) {
                throw pool.closed();
            }
            if (now >= deadline || pool.failsFast || (!settings.waitsForReturns && isAllLent())) {
                dispatcher.serveWaiters();
                pool.waits.record(now - start);
                throw Exhaustion.report(pool, now - start, dispatcher.waiting());
            }
        }
    }

    private long waitUntil(LiveSettings settings, long deadline) {
        if (settings.waitsForReturns) {
            return deadline;
        }
        return isAllLent() ? 0 : Math.min(deadline, scheduler.nanos() + LOOK_AGAIN);
    }

    /** Whether only a return could serve another borrower. */
    private boolean isAllLent() {
        return pool.layout.slots().filter(slot -> slot.state() == LENT).count() >= pool.ceiling.connections();
    }

    private @Nullable Slot<C> await(long start, long deadline, boolean again) {
        // A borrower that has had its turn takes one free slot, ahead of the queue.
        Slot<C> free = again ? dispatcher.lendAny() : null;
        if (free != null || pool.failsFast) {
            return free;
        }
        Waiter<C> waiter = queue.join(start, again);
        Slot<C> slot = null;
        try {
            slot = dispatcher.await(waiter, deadline);
            return slot;
        } finally {
            if (slot == null) {
                queue.leave(waiter);
            }
        }
    }

    /** Returns the slot if its connection is fit to use. Otherwise the connection has been dealt with. */
    private @Nullable Slot<C> vet(Slot<C> slot, long start, long deadline) {
        if (rejects(slot)) {
            return null;
        }
        // Any check that ended during this borrow is enough. Otherwise slow checks would be started again without end.
        boolean justChecked = slot.checkedAt > start && !slot.isSuspect();
        if (justChecked || isTrusted(slot, pool.layout, scheduler.nanos())) {
            return slot;
        }
        return validator.checkFor(slot, deadline) && !rejects(slot) ? slot : null;
    }

    /** Puts a slot back if its connection has expired, or its node has fallen into doubt since it was offered. */
    private boolean rejects(Slot<C> slot) {
        boolean expired = pool.layout.isExpired(slot, scheduler.nanos());
        if (expired) {
            slot.retire(CloseReason.EXPIRED);
        } else if (pool.layout.lendsFrom(slot.node)) {
            return false;
        }
        dispatcher.putBack(slot);
        return true;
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
            pool.lostReturns.kept();
        } catch (NotReusable spoiled) {
            slot.retire(CloseReason.FLUSHED);
            pool.lostReturns.lost(String.valueOf(spoiled.getMessage()));
        } catch (Throwable failure) {
            slot.retire(CloseReason.BROKEN);
            validator.suspectNodeOf(slot);
            pool.events.log(Level.DEBUG, "Connection " + slot.connectionId + " could not be reset: " + failure);
            pool.lostReturns.lost(failure.toString());
        }
    }

    private static boolean isBroken(long word) {
        return SlotWord.retiredFor(word) == CloseReason.BROKEN;
    }
}
