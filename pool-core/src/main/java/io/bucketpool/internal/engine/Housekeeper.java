package io.bucketpool.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.admission.Admission;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Alarm;
import java.lang.System.Logger.Level;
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
public final class Housekeeper<C> implements Guarded {
    private static final long ROUTINE = SECONDS.toNanos(1);

    private final Parts<C> parts;
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Rest<C> rest;

    @GuardedBy(HELD)
    private long lastSweep;

    /** When the present round has asked for the next, so far. */
    @GuardedBy(HELD)
    private long due;

    Housekeeper(Parts<C> parts) {
        this.parts = parts;
        this.pool = parts.pool;
        this.buckets = parts.buckets;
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

    /**
     * Makes a change under the lock, with the record of use up to date. A round follows, so that the change has taken hold when
     * this returns. The change is given the time.
     */
    @SuppressWarnings("GuardedBy") // Takes the lock.
    <T> T change(LongFunction<T> change) {
        return parts.lock.hold(now -> {
            buckets.observe(now);
            T result = change.apply(now);
            round(now);
            return result;
        });
    }

    /** As {@link #change}, with no result. */
    void apply(Runnable change) {
        change(now -> {
            change.run();
            return true;
        });
    }

    /** Runs a round on this thread. */
    void runRound() {
        change(now -> true);
    }

    private void answerAlarm() {
        try {
            runRound();
        } catch (RuntimeException | Error failure) {
            pool.events.log(Level.ERROR, "Housekeeping failed, and will be tried again: " + failure);
        }
    }

    /** Room is freed before it is filled, and operators are told of the outcome. */
    @GuardedBy(HELD)
    private void round(long now) {
        pool.alarm.answer();
        parts.verdicts.forget();
        due = now + ROUTINE;
        long recordBy;
        try {
            shrink(now);
            tendConnections(now);
            grow(now);
            report(now);
            admit(now);
            recordBy = parts.recorder.observe(now);
            lookAgainBy(recordBy);
        } finally {
            pool.alarm.setFor(due);
            buckets.publish();
            parts.dispatcher.serveWaiters();
            parts.lock.signal();
        }
        if (parts.opener.isIdle(now)
                && parts.closer.isIdle()
                && parts.reservations.size() == 0
                && !parts.nodes.isWatching()
                && pool.cluster.file() == null
                && !pool.admission.isBusy()
                && parts.dispatcher.allWaiting() == 0) {
            rest.beginIfQuiet(buckets.calls(), recordBy);
        }
    }

    /** The nodes come first, since every later step asks which of them serve. */
    @GuardedBy(HELD)
    private void shrink(long now) {
        parts.nodes.follow(now);
        parts.need.observe(now);
        parts.capacity.reclaimOverMaximum();
        // A borrower that sees new settings must see their ceiling.
        parts.capacity.publish(now);
        buckets.publish();
        long interval = buckets.settings().nanos(Setting.SWEEP_INTERVAL_MILLIS);
        if (now - lastSweep >= interval) {
            lastSweep = now;
            parts.sweeper.sweep(now, LiveSettings.SHORTEST_LIFE);
        }
        lookAgainBy(lastSweep + interval);
    }

    /** New connections are placed before the limits count them. The closer then starts on all that the steps before it retired. */
    @GuardedBy(HELD)
    private void tendConnections(long now) {
        parts.opener.collect(now);
        lookAgainBy(parts.watchdog.inspect(now));
        parts.capacity.enforceLimits(now);
        lookAgainBy(parts.closer.work(now));
        parts.closer.tellIfDrained(parts.reservations.size() > 0);
    }

    /**
     * Reservations get freed room ahead of the buckets. Growth counts only the waiters that no idle connection could serve. A
     * fleet is asked last, so that it hears of every connect that has started.
     */
    @GuardedBy(HELD)
    private void grow(long now) {
        parts.capacity.admitReservations(now);
        parts.dispatcher.serveWaiters();
        parts.overflow.relieve(now);
        lookAgainBy(parts.growth.grow(now));
        lookAgainBy(parts.opener.fill(now));
        lookAgainBy(parts.nodes.watch(now));
    }

    /** The ceiling follows from where the pool stands in its fleet. */
    @GuardedBy(HELD)
    private void report(long now) {
        parts.shared.publish(now);
        parts.capacity.publish(now);
        pool.connectFailure = parts.nodes.connectFailure();
        if (pool.failsFastAtFirst && buckets.slots().stream().anyMatch(BucketSlot::hasLiveConnection)) {
            pool.failsFastAtFirst = false;
        }
        pool.failsFast = (pool.failsFastAtFirst || buckets.settings().isOn(Setting.FAIL_FAST))
                && buckets.mode() == Layout.Mode.RUNNING
                && pool.connectFailure != null
                && buckets.slots().stream().noneMatch(BucketSlot::hasLiveConnection);
        if (pool.failsFast) {
            parts.dispatcher.dismissWaiters();
        }
        if (pool.waits.isPeriodOver(now)) {
            pool.waits.beginPeriod(now, buckets.calls());
        }
    }

    /** Admission comes last, since it goes by the ceiling. */
    @GuardedBy(HELD)
    private void admit(long now) {
        buckets.publish();
        if (pool.admission.follow(admissible(), buckets.calls(), now)) {
            parts.dispatcher.dismissWaiters();
        }
        if (pool.admission.isBusy()) {
            lookAgainBy(now + Admission.LOOK_AGAIN);
        }
    }

    /**
     * What is open can serve, even over a limit that has just been lowered, and while connects fail nothing else can. Under
     * {@code failFast}, borrowers go on to be told so.
     */
    @GuardedBy(HELD)
    private int admissible() {
        if (buckets.mode() == Layout.Mode.SUSPENDED) {
            return 0;
        } else if (pool.failsFast) {
            return pool.ceiling.connections();
        }
        int open = (int) pool.layout.slots().filter(Slot::hasLiveConnection).count();
        return pool.connectFailure == null ? Math.max(open, pool.ceiling.lendable()) : open;
    }

    @GuardedBy(HELD)
    private void lookAgainBy(long time) {
        due = Math.min(due, time);
    }
}
