package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.Slot;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A parked borrower. It is settled once, by whoever comes first: a thread with a lent slot, or its own giving up. */
final class Waiter<C> {
    private static final Object NOTHING = new Object();

    private final PoolContext<C> pool;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<@Nullable Object> outcome = new AtomicReference<>();

    /** From this time on, no newcomer may pass it. */
    final long owedFrom;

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

    /** Parks until settled, interrupted or out of time, or until the pool closes. The interrupt flag is kept. */
    @SuppressWarnings("unchecked")
    @Nullable
    Slot<C> await(long deadline) {
        try {
            while (outcome.get() == null
                    && !thread.isInterrupted()
                    && pool.scheduler.nanos() < deadline
                    && !pool.isClosed()) {
                pool.scheduler.parkUntil(deadline);
            }
        } catch (Error cannotPark) {
            if (dismiss()) {
                throw cannotPark;
            }
        }
        dismiss();
        return outcome.get() instanceof Slot<?> slot ? (Slot<C>) slot : null;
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
