package io.bucketpool.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.capacity.ConnectionBudget;
import io.bucketpool.internal.cluster.ClusterNodes;
import io.bucketpool.internal.cluster.NodeMemory;
import io.bucketpool.internal.connections.Closer;
import io.bucketpool.internal.connections.Opener;
import io.bucketpool.internal.connections.SlotWatchdog;
import io.bucketpool.internal.fleet.SharedLimit;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.sizing.Growth;
import io.bucketpool.internal.sizing.Sweeper;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.time.Alarm;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/**
 * Does everything but borrow and return.
 *
 * <p>All upkeep is one <i>round</i>, which compares the pool with what it should be, and starts connects, checks and
 * closes on workers to make up the difference. Anything that may call for work just rings the {@link Alarm}, so no
 * event has handling of its own that could be forgotten or could race another.
 *
 * <p>An {@code Error} may end a round at any allocation. Each step therefore allocates first and changes state after,
 * and the next round finishes the work.
 */
public final class Housekeeper<C> {
    private static final long ROUTINE = TimeUnit.SECONDS.toNanos(1);

    final PoolLock lock;
    private final PoolContext<C> pool;
    private final Lender<C> lender;

    public final Buckets<C> buckets;
    public final ClusterNodes<C> nodes;
    final ConnectionBudget<C> budget;
    public final Sweeper<C> sweeper;
    public final Opener<C> opener;
    public final Closer<C> closer;
    public final SlotWatchdog<C> watchdog;
    private final SharedLimit<C> shared;
    private final Growth<C> growth;
    private final Rest<C> rest;

    @GuardedBy(PoolLock.HELD)
    private long lastSweep;

    /** How many rounds have begun. Every change to the buckets is followed by one. */
    @GuardedBy(PoolLock.HELD)
    public long rounds;

    Housekeeper(PoolContext<C> pool, Lender<C> lender, NodeMemory memory) {
        this.lock = new PoolLock(pool.scheduler);
        this.pool = pool;
        this.lender = lender;
        this.buckets = new Buckets<>(pool, lender);
        this.shared = new SharedLimit<>(pool, buckets, lender);
        this.nodes = new ClusterNodes<>(pool, buckets, shared, memory);
        this.budget = new ConnectionBudget<>(pool, buckets, shared);
        this.sweeper = new Sweeper<>(pool, buckets, lender);
        Lookout<C> lookout =
                pool.database == null ? null : pool.database.lookout().orElse(null);
        this.closer = new Closer<>(pool, buckets, lookout);
        this.opener = new Opener<>(pool, buckets, budget, closer);
        this.watchdog = new SlotWatchdog<>(pool, buckets, lender.validator, lookout);
        this.growth = new Growth<>(pool, buckets, budget, opener, lender);
        this.rest = new Rest<>(pool, buckets);
        this.lastSweep = pool.scheduler.nanos();
    }

    void start() {
        if (pool.database != null) {
            pool.database.serve(pool);
        }
        pool.alarm.connect(this::answerAlarm);
        runRound();
    }

    /** Reads under the lock, with the record of use up to date. The reader is given the time. */
    @SuppressWarnings("GuardedBy") // Takes the lock.
    <T> T read(LongFunction<T> reader) {
        return lock.hold(now -> {
            buckets.observe(now);
            return reader.apply(now);
        });
    }

    /** As {@link #read}, followed by a round, so that the change has taken hold when this returns. */
    @SuppressWarnings("GuardedBy") // Takes the lock.
    <T> T change(LongFunction<T> change) {
        return read(now -> {
            T result = change.apply(now);
            round(now);
            return result;
        });
    }

    /** Runs a round on this thread. */
    void runRound() {
        change(now -> true);
    }

    /** Every borrow so far, served or timed out. */
    @GuardedBy(PoolLock.HELD)
    public long calls() {
        return buckets.borrows() + pool.timeouts.sum();
    }

    private void answerAlarm() {
        try {
            runRound();
        } catch (RuntimeException | Error failure) {
            pool.events.log(Level.ERROR, "Housekeeping failed, and will be tried again: " + failure);
        }
    }

    @GuardedBy(PoolLock.HELD)
    private void round(long now) {
        pool.alarm.answer();
        rounds++;
        long due = now + ROUTINE;
        try {
            nodes.follow(now);
            shared.observe(budget.permitsAside(), now);
            buckets.reclaimOverMaximum();
            buckets.publish();
            due = Math.min(due, sweepIfDue(now));
            opener.collect(now);
            due = Math.min(due, watchdog.inspect(now));
            budget.enforce(now);
            due = Math.min(due, closer.work(now));
            closer.tellIfDrained(budget.asides() > 0);
            budget.admitAsides(now);
            lender.serveWaiters();
            due = Math.min(due, growth.grow(now));
            due = Math.min(due, opener.fill(now));
            due = Math.min(due, nodes.watch(budget, now));
            shared.publish(budget.usualAllowance(), now);
            pool.connectFailure = nodes.connectFailure();
            failFastIfDown();
            if (pool.waits.isPeriodOver(now)) {
                pool.waits.beginPeriod(now, calls());
            }
        } finally {
            pool.alarm.setFor(due);
            buckets.publish();
            lender.serveWaiters();
            lock.signal();
        }
        if (opener.isIdle()
                && closer.isIdle()
                && budget.asides() == 0
                && !nodes.isWatching()
                && lender.waiting() == 0) {
            rest.beginIfQuiet(calls());
        }
    }

    @GuardedBy(PoolLock.HELD)
    private long sweepIfDue(long now) {
        long interval = buckets.settings().nanos(Setting.SWEEP_INTERVAL_MILLIS);
        if (now - lastSweep >= interval) {
            lastSweep = now;
            sweeper.sweep(now, LiveSettings.SHORTEST_LIFE);
        }
        return lastSweep + interval;
    }

    @GuardedBy(PoolLock.HELD)
    private void failFastIfDown() {
        boolean down = buckets.settings().isOn(Setting.FAIL_FAST)
                && buckets.mode() == Layout.Mode.RUNNING
                && pool.connectFailure != null
                && buckets.slots().stream().noneMatch(BucketSlot::hasLiveConnection);
        pool.failsFast = down;
        if (down) {
            lender.dismissWaiters();
        }
    }
}
