package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Scheduler;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A parked borrower. It is settled once, by whoever comes first: a thread with a lent slot, or its own giving up. */
final class Waiter<C> {
    private static final Object NOTHING = new Object();

    private final Scheduler scheduler;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<@Nullable Object> outcome = new AtomicReference<>();

    /** From this time on, no newcomer may pass it. */
    final long owedFrom;

    /** Until it has been taken off the queue's count. */
    final AtomicBoolean counted = new AtomicBoolean(true);

    /** A slot was freed and not handed over. While this is set, the waiter has promised to look for such slots. */
    volatile boolean alerted;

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

    /** False if it was on alert already. */
    boolean alert() {
        if (alerted) {
            return false;
        }
        alerted = true;
        scheduler.unpark(thread);
        return true;
    }

    boolean isSettled() {
        return outcome.get() != null;
    }

    /** The slot that it was given, if any. */
    @SuppressWarnings("unchecked")
    @Nullable
    Slot<C> slot() {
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
