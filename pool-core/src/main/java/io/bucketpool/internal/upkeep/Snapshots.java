package io.bucketpool.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.State;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.policy.Reclamation;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.HdrHistogram.Histogram;

/** Describes a pool to its operators. Each slot is read once, and every total is summed from those readings. */
final class Snapshots<C> {
    private static final int FRAMES_SHOWN = 64;
    private static final Set<String> OWN_FRAMES =
            Set.of(Lender.class.getName(), "io.bucketpool.Lease", "io.bucketpool.BucketPool");

    private final PoolContext<C> pool;
    private final Lender<C> lender;
    private final Housekeeper<C> housekeeper;
    private final Buckets<C> buckets;

    Snapshots(PoolContext<C> pool, Lender<C> lender, Housekeeper<C> housekeeper) {
        this.pool = pool;
        this.lender = lender;
        this.housekeeper = housekeeper;
        this.buckets = housekeeper.buckets;
    }

    static String borrowedAt(BucketSlot<?> slot) {
        Throwable trace = slot.borrowTrace;
        if (trace == null) {
            return "";
        }
        return Arrays.stream(trace.getStackTrace())
                .dropWhile(frame -> OWN_FRAMES.contains(frame.getClassName()))
                .limit(FRAMES_SHOWN)
                .map(frame -> "at " + frame)
                .collect(joining("\n"));
    }

    @GuardedBy(PoolLock.HELD)
    PoolSnapshot snapshot(long now) {
        List<BucketSnapshot> all = describeBuckets(now);
        int inUse = all.stream().mapToInt(BucketSnapshot::inUse).sum();
        int idle = all.stream().mapToInt(BucketSnapshot::idle).sum();
        int closing = all.stream()
                .mapToInt(bucket -> count(bucket.slots(), State.CLOSING))
                .sum();
        return new PoolSnapshot(
                pool.name,
                buckets.mode() == Layout.Mode.SUSPENDED,
                buckets.settings().values().effectiveMaxPoolSize(),
                inUse,
                idle,
                inUse + idle + closing,
                lender.waiting(),
                buckets.active.size(),
                buckets.reclaimed.size(),
                Objects.toString(pool.connectFailure, ""),
                all);
    }

    @GuardedBy(PoolLock.HELD)
    PoolStatistics statistics() {
        Histogram waits = pool.waits.read(housekeeper.calls());
        return new PoolStatistics(
                buckets.usage.borrows(),
                pool.timeouts.sum(),
                housekeeper.opener.connects,
                housekeeper.opener.failures,
                housekeeper.closer.counts(),
                buckets.addedCount,
                buckets.reclaimedCount,
                buckets.promotionCount,
                buckets.moveCount,
                housekeeper.watchdog.leaks,
                waits.getValueAtPercentile(50),
                waits.getValueAtPercentile(99),
                waits.getValueAtPercentile(99.9),
                waits.getMaxValue());
    }

    @GuardedBy(PoolLock.HELD)
    private List<BucketSnapshot> describeBuckets(long now) {
        List<BucketSnapshot> all = new ArrayList<>();
        int peak = housekeeper.sweeper.peak(now);
        for (Reclamation.Verdict verdict : housekeeper.sweeper.verdicts(now, peak)) {
            String text = (verdict.reclaims() ? "Due to be reclaimed: " : "Kept: ")
                    + verdict.explain(buckets.settings(), peak);
            all.add(describe(buckets.active.get(all.size()), all.size(), verdict.inWindow(), text, now));
        }
        for (Bucket<C> bucket : buckets.reclaimed) {
            all.add(describe(bucket, -1, false, "Reclaimed: it goes with its last connection", now));
        }
        return List.copyOf(all);
    }

    @GuardedBy(PoolLock.HELD)
    private BucketSnapshot describe(Bucket<C> bucket, int position, boolean inWindow, String verdict, long now) {
        List<SlotSnapshot> slots =
                bucket.slots.stream().map(slot -> describe(slot, now)).toList();
        return new BucketSnapshot(
                bucket.id,
                position < 0 ? BucketSnapshot.State.RECLAIMED : BucketSnapshot.State.ACTIVE,
                position,
                slots.size(),
                count(slots, State.IN_USE) + count(slots, State.LONG_HELD),
                count(slots, State.IDLE) + count(slots, State.CHECKING),
                bucket.pinned,
                inWindow,
                NANOSECONDS.toMillis(now - bucket.bornAt),
                bucket.borrows,
                verdict,
                slots);
    }

    private SlotSnapshot describe(BucketSlot<C> slot, long now) {
        long word = slot.word();
        boolean busy = SlotWord.isBusy(word);
        long held = busy ? now - slot.lentAt(word, now) : 0;
        State state = switch (SlotWord.state(word)) {
            case SlotWord.EMPTY -> State.EMPTY;
            case SlotWord.CONNECTING -> State.CONNECTING;
            case SlotWord.CHECKING -> State.CHECKING;
            case SlotWord.CLOSING -> State.CLOSING;
            case SlotWord.LENT, SlotWord.RESETTING ->
                held >= pool.layout.settings.nanos(Setting.RECLAIM_DELAY_MILLIS) ? State.LONG_HELD : State.IN_USE;
            default -> State.IDLE;
        };
        if (state == State.EMPTY || state == State.CONNECTING) {
            return new SlotSnapshot(state, 0, "", 0, 0, false, "", 0, "");
        }
        return new SlotSnapshot(
                state,
                slot.connectionId,
                remoteId(slot),
                NANOSECONDS.toMillis(now - slot.bornAt),
                SlotWord.leaseNumber(word),
                busy && SlotWord.isLeaving(word),
                busy ? slot.holder() : "",
                NANOSECONDS.toMillis(held),
                busy ? borrowedAt(slot) : "");
    }

    /** One connection in a bad state must not hide the whole pool from its operator. */
    private String remoteId(BucketSlot<C> slot) {
        try {
            return pool.connector.remoteId(slot.connection());
        } catch (Throwable failure) {
            return "";
        }
    }

    private static int count(List<SlotSnapshot> slots, State state) {
        return (int) slots.stream().filter(slot -> slot.state() == state).count();
    }
}
