package io.bucketpool.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.lending.Validator;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import java.util.Map;

/** Looks at each connection for age, silence, a stuck check or reset, and a leak. */
final class SlotWatchdog<C> {
    private static final int CHECKS_AT_ONCE = 64;

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Validator<C> validator;

    @GuardedBy(PoolLock.HELD)
    long leaks;

    SlotWatchdog(PoolContext<C> pool, Buckets<C> buckets, Validator<C> validator) {
        this.pool = pool;
        this.buckets = buckets;
        this.validator = validator;
    }

    /** Returns when the next check or reset runs out of time. The rest can wait for the next routine round. */
    @GuardedBy(PoolLock.HELD)
    long inspect(long now) {
        Layout<C> layout = pool.layout;
        List<BucketSlot<C>> slots = buckets.slots();
        for (BucketSlot<C> slot : slots) {
            if (slot.hasLiveConnection() && layout.isExpired(slot, now)) {
                slot.retireIfIdle(CloseReason.EXPIRED);
            }
        }
        startChecks(slots, now);
        long due = Scheduler.NEVER;
        for (BucketSlot<C> slot : slots) {
            long word = slot.word();
            switch (SlotWord.state(word)) {
                case SlotWord.LENT -> reportIfLeaked(slot, word, now);
                case SlotWord.CHECKING ->
                    due = Math.min(due, abortIfStuck(slot, word, layout.settings.checkTimeout(), now));
                case SlotWord.RESETTING ->
                    due = Math.min(due, abortIfStuck(slot, word, layout.settings.resetTimeout(), now));
                default -> {}
            }
        }
        return due;
    }

    @GuardedBy(PoolLock.HELD)
    private void startChecks(List<BucketSlot<C>> slots, long now) {
        long running =
                slots.stream().filter(slot -> slot.state() == SlotWord.CHECKING).count();
        long room = Math.max(0, CHECKS_AT_ONCE - running);
        List<BucketSlot<C>> due =
                slots.stream().filter(slot -> needsCheck(slot, now)).toList();
        due.stream().limit(room).forEach(slot -> validator.checkIdle(slot, now, due.size() > room));
    }

    private boolean needsCheck(BucketSlot<C> slot, long now) {
        if (slot.state() != SlotWord.IDLE) {
            return false;
        }
        long keepalive = pool.layout.settings.nanos(Setting.KEEPALIVE_MILLIS);
        return validator.isSuspect(slot)
                || (keepalive > 0 && now - slot.trustedAt >= (long) ((double) keepalive * slot.jitter));
    }

    @GuardedBy(PoolLock.HELD)
    private long abortIfStuck(BucketSlot<C> slot, long word, long timeout, long now) {
        long deadline = slot.workingSince + timeout;
        if (now < deadline) {
            return deadline;
        }
        if (slot.abortIf(present -> present == word, CloseReason.BROKEN)) {
            validator.suspectAllLike(slot);
        }
        return Scheduler.NEVER;
    }

    @GuardedBy(PoolLock.HELD)
    private void reportIfLeaked(BucketSlot<C> slot, long word, long now) {
        long threshold = buckets.settings().nanos(Setting.LEAK_THRESHOLD_MILLIS);
        long held = now - slot.lentAt(word, now);
        if (threshold == 0 || held < threshold || slot.leakReportedFor == SlotWord.leaseNumber(word)) {
            return;
        }
        slot.leakReportedFor = SlotWord.leaseNumber(word);
        leaks++;
        pool.events.publish(
                PoolEvent.Kind.LEAK,
                "Connection " + slot.connectionId + " may have leaked: " + slot.holder() + " has held it for "
                        + NANOSECONDS.toMillis(held) + " ms",
                Map.of(
                        "connection",
                        Long.toString(slot.connectionId),
                        "stack",
                        BucketReading.borrowedAt(slot.borrowTrace)));
    }
}
