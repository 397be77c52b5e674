package io.bucketpool;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** The parked borrowers, in arrival order. */
final class WaitQueue<C> {
    private final Deque<Waiter<C>> waiters = new ConcurrentLinkedDeque<>();

    Waiter<C> join(Scheduler scheduler) {
        Waiter<C> waiter = new Waiter<>(scheduler);
        waiters.add(waiter);
        return waiter;
    }

    /** For a borrower whose turn came, but with a connection that it could not use. It is next. */
    Waiter<C> rejoin(Scheduler scheduler) {
        Waiter<C> waiter = new Waiter<>(scheduler);
        waiters.addFirst(waiter);
        return waiter;
    }

    void leave(Waiter<C> waiter) {
        waiters.remove(waiter);
    }

    /** Gives a lease to the oldest waiter that still wants it. False if there is none. */
    boolean handOff(Lease<C> lease) {
        for (Waiter<C> waiter = waiters.poll(); waiter != null; waiter = waiters.poll()) {
            if (waiter.offer(lease)) {
                return true;
            }
        }
        return false;
    }

    void dismissAll() {
        for (Waiter<C> waiter = waiters.poll(); waiter != null; waiter = waiters.poll()) {
            waiter.dismiss();
        }
    }

    boolean isEmpty() {
        return waiters.isEmpty();
    }

    /** Walks the queue, so it has no place on the fast path. */
    int size() {
        return waiters.size();
    }
}
