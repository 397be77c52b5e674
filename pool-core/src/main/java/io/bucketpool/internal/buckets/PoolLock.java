package io.bucketpool.internal.buckets;

import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.time.Scheduler;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;

/**
 * Guards a pool's buckets and all its upkeep. Borrowers never take it, and it is never held across I/O.
 *
 * <p>No foreign code runs under it: no log handler, listener or observer, no method of the connector, and none of an
 * exception that the connector threw. Events and log lines go through a mailbox, and a failure arrives as a {@link Fault}.
 * {@code ForeignCodeTest} holds that.
 *
 * <p>The parts that it guards are {@link Guarded}.
 */
public final class PoolLock {
    private final ReentrantLock lock = new ReentrantLock();
    private final Set<Thread> watchers = ConcurrentHashMap.newKeySet();
    private final Scheduler scheduler;

    public PoolLock(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Runs some work under the lock, and gives it the time at which it got the lock. */
    public <T> T hold(LongFunction<T> work) {
        lock.lock();
        try {
            return work.apply(scheduler.nanos());
        } finally {
            lock.unlock();
        }
    }

    /** Parks until a condition holds, trying it under the lock after each {@link #signal}. False if time ran out. */
    public boolean await(BooleanSupplier condition, long deadline) throws InterruptedException {
        watchers.add(Thread.currentThread());
        try {
            while (!hold(now -> condition.getAsBoolean())) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (scheduler.nanos() >= deadline) {
                    return false;
                }
                scheduler.parkUntil(deadline);
            }
            return true;
        } finally {
            watchers.remove(Thread.currentThread());
        }
    }

    public boolean isHeldByThisThread() {
        return lock.isHeldByCurrentThread();
    }

    public void signal() {
        watchers.forEach(scheduler::unpark);
    }
}
