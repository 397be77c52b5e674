package io.bucketpool.internal.lending;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.internal.slot.Slot;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A parked borrower. It is settled once, by whoever comes first: a thread with a lent slot, or its own giving up. */
final class Waiter<C> {
    private static final Object NOTHING = new Object();

    /** How long a waiter that has been passed leaves the passers alone. To wake it at each return would cost more than a query. */
    private static final long NAP = MILLISECONDS.toNanos(1);

    private final PoolContext<C> pool;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<@Nullable Object> outcome = new AtomicReference<>();

    /** From this time on, no newcomer may pass it. */
    final long owedFrom;

    /** Until it has been taken off the queue's count. */
    final AtomicBoolean counted = new AtomicBoolean(true);

    /** A slot was freed and not handed over. While this is set, the waiter has promised to look for such slots. */
    private volatile boolean alerted;

    Waiter(PoolContext<C> pool, long owedFrom) {
        this.pool = pool;
        this.owedFrom = owedFrom;
    }

    /** False if the waiter has given up. The slot then still belongs to the caller. */
    boolean offer(Slot<C> slot) {
        return settle(slot);
    }

    /** Sends the waiter away with nothing. False if it has given up. */
    boolean dismiss() {
        return settle(NOTHING);
    }

    /** False if it was on alert already. */
    boolean alert() {
        if (alerted) {
            return false;
        }
        alerted = true;
        pool.scheduler.unpark(thread);
        return true;
    }

    /** Parks until settled, interrupted or out of time, or until the pool closes. The interrupt flag is kept. */
    @SuppressWarnings("unchecked")
    @Nullable
    Slot<C> await(long deadline, Lender<C> lender) {
        try {
            lender.announceWaiter();
            while (outcome.get() == null
                    && !thread.isInterrupted()
                    && pool.scheduler.nanos() < deadline
                    && !pool.isClosed()) {
                if (alerted) {
                    look(deadline, lender);
                } else {
                    pool.scheduler.parkUntil(deadline);
                }
            }
            dismiss();
            if (alerted) {
                lender.serveWaiters();
            }
        } catch (Error failure) {
            dismiss();
            if (!(outcome.get() instanceof Slot)) {
                throw failure;
            }
        }
        return outcome.get() instanceof Slot<?> slot ? (Slot<C>) slot : null;
    }

    /** Returns wake nobody while this waiter is on alert, so it looks once more after the alert has ended. */
    private void look(long deadline, Lender<C> lender) {
        if (!lender.serveOldest() && outcome.get() == null) {
            pool.scheduler.parkUntil(Math.min(Math.min(deadline, owedFrom), pool.scheduler.nanos() + NAP));
        }
        alerted = false;
        lender.serveWaiters();
    }

    private boolean settle(Object result) {
        if (!outcome.compareAndSet(null, result)) {
            return false;
        }
        if (!thread.equals(Thread.currentThread())) {
            pool.scheduler.unpark(thread);
        }
        return true;
    }
}
