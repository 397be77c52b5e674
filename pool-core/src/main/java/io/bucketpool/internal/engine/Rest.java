package io.bucketpool.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.SlotWord;

/**
 * Lets a pool with nothing to do sleep until a connection is due to be checked or replaced. A borrow ends the rest: the
 * borrower takes its slot and then reads the alarm, and this sets the alarm and then reads the slots.
 */
final class Rest<C> implements Guarded {
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;

    @GuardedBy(HELD)
    private long callsAtLastRound = -1;

    Rest(PoolContext<C> pool, Buckets<C> buckets) {
        this.pool = pool;
        this.buckets = buckets;
    }

    /**
     * For the end of a round that has left no connect, close, watch or waiter behind.
     *
     * @param calls every borrow so far
     * @param recordBy when the history has something to write down
     */
    @GuardedBy(HELD)
    void beginIfQuiet(long calls, long recordBy) {
        boolean unused = calls == callsAtLastRound;
        callsAtLastRound = calls;
        if (!unused || mayShrink() || !isUntouched()) {
            return;
        }
        long due = Math.min(recordBy, pool.waits.periodEnd(calls));
        for (BucketSlot<C> slot : buckets.slots()) {
            if (slot.hasLiveConnection()) {
                due = Math.min(due, Math.min(pool.layout.expiresAt(slot), pool.layout.keepaliveAt(slot)));
            }
        }
        pool.alarm.restUntil(due);
        boolean stillQuiet = false;
        try {
            stillQuiet = isUntouched();
        } finally {
            if (!stillQuiet) {
                pool.alarm.ringIfResting();
            }
        }
    }

    @GuardedBy(HELD)
    private boolean mayShrink() {
        boolean allPinned = true;
        for (Bucket<C> bucket : buckets.active) {
            allPinned &= bucket.pinned;
        }
        return !buckets.reclaimed.isEmpty()
                || (!allPinned && buckets.active.size() > buckets.settings().count(Setting.MIN_BUCKETS));
    }

    @GuardedBy(HELD)
    private boolean isUntouched() {
        for (BucketSlot<C> slot : buckets.slots()) {
            long word = slot.word();
            boolean still = SlotWord.state(word) == SlotWord.EMPTY
                    || (SlotWord.state(word) == SlotWord.IDLE && !slot.isSuspect());
            if (!still || SlotWord.leaseNumber(word) != slot.leasesCounted) {
                return false;
            }
        }
        return true;
    }
}
