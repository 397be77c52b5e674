package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Scheduler;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The parked borrowers, in arrival order.
 *
 * <p>A waiter is <i>owed</i> the next connection once it has waited 8 ms. Until then a newcomer may pass it. A
 * connection handed to a parked thread is useless until that thread runs, so strict order would make every borrow in a
 * brief queue cost a switch of threads, and the queue would never clear.
 *
 * <p>On a full heap, any call of the deque can fail halfway, since the JVM allocates when it first runs one of its atomic
 * steps. A waiter that is dropped then times out, and leaves the count for itself.
 */
final class WaitQueue<C> {
    private static final long OWED_AFTER = TimeUnit.MILLISECONDS.toNanos(8);

    private final Scheduler scheduler;
    private final Deque<Waiter<C>> waiters = new ConcurrentLinkedDeque<>();

    /** Never less than the length of the queue, and far cheaper to read. */
    private final AtomicInteger count = new AtomicInteger();

    WaitQueue(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /**
     * Queues a borrower that has waited from {@code since}.
     *
     * @param again whether its turn came already, but brought no connection that it could use; it is then next
     */
    Waiter<C> join(long since, boolean again) {
        Waiter<C> waiter = new Waiter<>(scheduler, since + OWED_AFTER);
        count.incrementAndGet();
        try {
            if (again) {
                waiters.addFirst(waiter);
            } else {
                waiters.addLast(waiter);
            }
        } catch (OutOfMemoryError full) {
            // It may be in the queue all the same, and may even have been served.
            if (waiter.dismiss()) {
                uncount(waiter);
                throw full;
            }
        }
        return waiter;
    }

    void leave(Waiter<C> waiter) {
        try {
            waiters.remove(waiter);
        } finally {
            uncount(waiter);
        }
    }

    /** Whether the next connection must go to the oldest waiter. */
    boolean isOwed() {
        Waiter<C> oldest = count.get() == 0 ? null : waiters.peek();
        return oldest != null && scheduler.nanos() >= oldest.owedFrom;
    }

    /** When the first in the queue began to wait, or {@link Scheduler#NEVER}. */
    long oldestSince() {
        Waiter<C> oldest = waiters.peek();
        return oldest == null ? Scheduler.NEVER : oldest.owedFrom - OWED_AFTER;
    }

    /** Gives a lent slot to the oldest waiter that still wants it. False if there is none. */
    boolean handOff(Slot<C> slot) {
        for (Waiter<C> waiter = poll(); waiter != null; waiter = poll()) {
            if (waiter.offer(slot)) {
                return true;
            }
        }
        return false;
    }

    /** Has the oldest waiter look for a free slot, unless it will soon anyway. False if there is none. */
    boolean alertOldest() {
        for (Waiter<C> oldest = waiters.peek(); oldest != null; oldest = waiters.peek()) {
            // One that left the queue just now may have missed the alert.
            if (!oldest.alert() || waiters.peek() == oldest) {
                return true;
            }
        }
        return false;
    }

    boolean isOldestAlerted() {
        Waiter<C> oldest = waiters.peek();
        return oldest != null && oldest.alerted;
    }

    void dismissAll() {
        for (Waiter<C> waiter = poll(); waiter != null; waiter = poll()) {
            waiter.dismiss();
        }
    }

    boolean isEmpty() {
        return count.get() == 0 || waiters.isEmpty();
    }

    int size() {
        return count.get();
    }

    private @Nullable Waiter<C> poll() {
        Waiter<C> waiter = waiters.poll();
        if (waiter != null) {
            uncount(waiter);
        }
        return waiter;
    }

    private void uncount(Waiter<C> waiter) {
        if (waiter.counted.getAndSet(false)) {
            count.decrementAndGet();
        }
    }
}
