package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Scheduler;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A parked borrower. It is settled once, by whoever comes first: a thread with a lent slot, or its own giving up. */
final class Waiter<C> {
    private static final Object NOTHING = new Object();

    private final Scheduler scheduler;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<@Nullable Object> outcome = new AtomicReference<>();

    /** From this time on, no newcomer may pass it. */
    final long owedFrom;

    Waiter(Scheduler scheduler) {
        this(scheduler, 0);
    }

    Waiter(Scheduler scheduler, long owedFrom) {
        this.scheduler = scheduler;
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

    /** Parks until settled, interrupted or out of time, or until {@code pointless}. The interrupt flag is kept. */
    @SuppressWarnings("unchecked")
    @Nullable
    Slot<C> await(long deadline, BooleanSupplier pointless) {
        while (outcome.get() == null) {
            if (thread.isInterrupted() || scheduler.nanos() >= deadline || pointless.getAsBoolean()) {
                outcome.compareAndSet(null, NOTHING);
            } else {
                scheduler.parkUntil(deadline);
            }
        }
        return outcome.get() instanceof Slot<?> slot ? (Slot<C>) slot : null;
    }

    private boolean settle(Object result) {
        if (!outcome.compareAndSet(null, result)) {
            return false;
        }
        if (!thread.equals(Thread.currentThread())) {
            scheduler.unpark(thread);
        }
        return true;
    }
}
