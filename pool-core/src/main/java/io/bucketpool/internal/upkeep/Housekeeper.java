package io.bucketpool.internal.upkeep;

import io.bucketpool.Setting;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns the pool's lock, and does everything but borrow and return.
 *
 * <p>All upkeep is one <i>round</i>, which compares the pool with what it should be and starts connects, checks and closes to close the
 * gap. Anything that may call for work just rings the {@link Alarm}, so no event has handling of its own that could
 * be forgotten or could race another. Borrowers never take the lock, and it is never held across I/O.
 */
public final class Housekeeper<C> {
    private static final long ROUTINE = TimeUnit.SECONDS.toNanos(1);

    private final ReentrantLock lock = new ReentrantLock();
    private final Set<Thread> watchers = ConcurrentHashMap.newKeySet();
    private final PoolContext<C> pool;
    private final Lender<C> lender;

    // Guarded by the lock.
    final Buckets<C> buckets;
    final ConnectionBudget<C> budget;
    final Sweeper<C> sweeper;
    final Opener<C> opener;
    final Closer<C> closer;
    final SlotWatchdog<C> watchdog;
    private final Growth<C> growth;
    private long lastSweep;

    public Housekeeper(PoolContext<C> pool, Lender<C> lender) {
        this.pool = pool;
        this.lender = lender;
        this.buckets = new Buckets<>(pool);
        this.budget = new ConnectionBudget<>(buckets, pool.connector.reservedConnections());
        this.sweeper = new Sweeper<>(pool, buckets, lender);
        this.closer = new Closer<>(pool, buckets, budget);
        this.opener = new Opener<>(pool, buckets, budget, closer, lender.validator);
        this.watchdog = new SlotWatchdog<>(pool, buckets, lender.validator);
        this.growth = new Growth<>(pool, buckets, budget, opener, lender);
        this.lastSweep = pool.scheduler.nanos();
    }

    public void start() {
        pool.alarm.connect(this::answerAlarm);
        change(now -> {});
    }

    /** Reads under the lock, with the record of use up to date. The reader is given the time. */
    <T> T read(LongFunction<T> reader) {
        lock.lock();
        try {
            long now = pool.scheduler.nanos();
            buckets.observe(now);
            return reader.apply(now);
        } finally {
            lock.unlock();
        }
    }

    /** As {@link #read}, followed by a round, so that the change has taken hold when this returns. */
    <T> T compute(LongFunction<T> change) {
        return read(now -> {
            T result = change.apply(now);
            round(now);
            return result;
        });
    }

    void change(LongConsumer change) {
        compute(now -> {
            change.accept(now);
            return true;
        });
    }

    /** Parks until {@code condition}, which is tried under the lock after each round. False if time ran out first. */
    boolean await(BooleanSupplier condition, long deadline) throws InterruptedException {
        watchers.add(Thread.currentThread());
        try {
            while (!read(now -> condition.getAsBoolean())) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (pool.scheduler.nanos() >= deadline) {
                    return false;
                }
                pool.scheduler.parkUntil(deadline);
            }
            return true;
        } finally {
            watchers.remove(Thread.currentThread());
        }
    }

    /** Every borrow so far, served or timed out. */
    long calls() {
        return buckets.usage.borrows() + pool.timeouts.sum();
    }

    private void answerAlarm() {
        try {
            change(now -> {});
        } catch (RuntimeException | Error failure) {
            pool.events.log(Level.ERROR, "Housekeeping failed, and will be tried again: " + failure);
        }
    }

    private void round(long now) {
        pool.alarm.answer();
        long due = now + ROUTINE;
        try {
            buckets.publish();
            due = Math.min(due, sweepIfDue(now));
            opener.collect(now);
            due = Math.min(due, watchdog.inspect(now));
            budget.enforce();
            due = Math.min(due, closer.work(now));
            lender.serveWaiters();
            due = Math.min(due, growth.grow(now));
            due = Math.min(due, opener.fill(now));
            if (pool.waits.isPeriodOver(now)) {
                pool.waits.beginPeriod(now, calls());
            }
        } finally {
            // Also after a failure, such as running out of memory: the next round then makes up for this one.
            buckets.publish();
            lender.serveWaiters();
            pool.alarm.setFor(due);
            watchers.forEach(pool.scheduler::unpark);
        }
    }

    private long sweepIfDue(long now) {
        long interval = buckets.settings().nanos(Setting.SWEEP_INTERVAL_MILLIS);
        if (now - lastSweep >= interval) {
            lastSweep = now;
            sweeper.sweep(now);
        }
        return lastSweep + interval;
    }
}
