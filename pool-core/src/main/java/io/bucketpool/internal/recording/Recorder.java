package io.bucketpool.internal.recording;

import static io.bucketpool.internal.buckets.Guarded.HELD;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.admission.Tally;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.history.Setup;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.report.Snapshots;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.time.Scheduler;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks at the pool in each round, and gives its {@link Keeper} the steps, the incidents and the settings. Borrowers do none of it. */
public final class Recorder<C> implements Guarded {
    private static final long LONG_BEFORE = MINUTES.toNanos(1);

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Dispatcher<C> dispatcher;
    private final Keeper keeper;
    private final Steps steps;
    private final Incidents incidents;

    @GuardedBy(HELD)
    private @Nullable Look last;

    @GuardedBy(HELD)
    private @Nullable LiveSettings settings;

    @GuardedBy(HELD)
    private int reserved;

    @GuardedBy(HELD)
    private boolean ended;

    @GuardedBy(HELD)
    private long fullSince;

    public Recorder(
            PoolContext<C> pool, Buckets<C> buckets, Dispatcher<C> dispatcher, Snapshots<C> snapshots, Keeper keeper) {
        this.pool = pool;
        this.buckets = buckets;
        this.dispatcher = dispatcher;
        this.keeper = keeper;
        this.steps = new Steps(keeper::add, pool.scheduler.nanos());
        this.incidents =
                new Incidents(pool, keeper::add, () -> Scenes.of(snapshots.ofPool(), pool.scheduler.epochMillis()));
    }

    /** Returns when it must look again, even if the pool rests. */
    @GuardedBy(HELD)
    public long observe(long now) {
        if (ended) {
            return Scheduler.NEVER;
        }
        Look before = last;
        Look look = look(now, before);
        last = look;
        // A change of the nodes changes how much of connectionLimit is left to lend.
        int reservedNow = pool.reserved.inAll(buckets.settings().values());
        if (!buckets.settings().equals(settings) || reservedNow != reserved) {
            keeper.add(new Setup(look.time(), look.maximum(), reservedNow, liveValues()));
            reserved = reservedNow;
            settings = buckets.settings();
        }
        return before == null
                ? Scheduler.NEVER
                : Math.min(
                        steps.add(before, look, buckets.settings().nanos(Setting.RECLAIM_DELAY_MILLIS)),
                        incidents.add(before, look));
    }

    /** Records what is in hand, just before a close sends the waiters away. */
    @GuardedBy(HELD)
    public void end(long now) {
        observe(now);
        if (!ended && last != null) {
            steps.end(last);
            incidents.end();
        }
        ended = true;
    }

    @GuardedBy(HELD)
    private Look look(long now, @Nullable Look before) {
        int inUse = 0;
        int open = 0;
        for (Bucket<C> bucket : buckets.all()) {
            inUse += bucket.inUse();
            open += bucket.open();
        }
        int peak = 0;
        for (PoolNode node : buckets.nodes) {
            peak += node.peak.after(before == null ? now : before.now());
        }
        Tally tally = pool.admission.tally();
        long timeouts = pool.timeouts.sum();
        long refusals = pool.refusals.sum();
        boolean isShort = dispatcher.waiting() > 0 || (before != null && timeouts + refusals > before.failures());
        boolean isStopped =
                buckets.mode() != Layout.Mode.RUNNING || pool.connectFailure != null || !pool.outOfNodes.isEmpty();
        boolean isFull = isShort && !isStopped && isAtCeiling(inUse, open);
        fullSince = before != null && before.isFull() ? fullSince : now;
        return new Look(
                now,
                pool.scheduler.epochMillis(),
                buckets.borrows(),
                timeouts,
                refusals,
                pool.waits.tally(),
                tally,
                inUse,
                Math.max(inUse, Math.min(open, peak)),
                open,
                buckets.active.size(),
                pool.ceiling.connections(),
                pool.ceiling.lendable(),
                dispatcher.allWaiting(),
                now - Math.min(now, Math.min(tally.oldestSince(), dispatcher.oldestSince())),
                isFull ? parked(now) : 0,
                isFull,
                isShort && isStopped);
    }

    /** A few connections may be being replaced, and up to a quarter are kept for quick callers or are changing hands. */
    @GuardedBy(HELD)
    private boolean isAtCeiling(int inUse, int open) {
        int lendable = pool.ceiling.lendable();
        return open + open / 8 >= lendable && inUse * 2 >= Math.max(1, lendable);
    }

    /** Such as those that listen or hold a job's lock. They say nothing of the database's pace, but a pool full of them has leaked. */
    @GuardedBy(HELD)
    private int parked(long now) {
        int parked = 0;
        for (Slot<C> slot : buckets.slots()) {
            long word = slot.word();
            parked += SlotWord.isBusy(word) && fullSince - slot.lentAt(word, now) > LONG_BEFORE ? 1 : 0;
        }
        return parked * 2 <= pool.ceiling.lendable() ? parked : 0;
    }

    @GuardedBy(HELD)
    private Map<String, String> liveValues() {
        Map<String, String> values = new LinkedHashMap<>();
        for (Setting setting : Setting.live()) {
            values.put(setting.key(), buckets.settings().values().text(setting));
        }
        return values;
    }
}
