package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.slot.SlotWord;
import java.util.List;

/**
 * Works out how one node's buckets were used, so that borrowers need count nothing.
 *
 * <p>A slot's lease number shows how often it was lent since the last look, and its stamps show when. That even
 * reveals a peak that came and went unseen: buckets lend in order, so if one lent at all, every connection below it
 * was in use at that moment. There must be a look before slots change bucket, or buckets change order.
 */
final class Usage implements Guarded {
    private static final long NOT_LENT = -1;

    private Usage() {}

    @GuardedBy(HELD)
    static <C> void observe(PoolNode node, List<Bucket<C>> active, List<Bucket<C>> reclaimed, long now) {
        int inUseAbove = 0;
        for (Bucket<C> bucket : reclaimed) {
            credit(bucket, now);
            inUseAbove += bucket.inUse();
        }
        int openBelow = 0;
        for (Bucket<C> bucket : active) {
            openBelow += bucket.open();
        }
        for (int position = active.size() - 1; position >= 0; position--) {
            Bucket<C> bucket = active.get(position);
            openBelow -= bucket.open();
            long lastLent = credit(bucket, now);
            if (lastLent != NOT_LENT) {
                node.peak.record(openBelow + 1 + inUseAbove, lastLent);
            }
            inUseAbove += bucket.inUse();
        }
        node.peak.record(inUseAbove, now);
    }

    /** Counts a slot's new leases toward its bucket. Returns when the last of them ended, or began if it has not. */
    @GuardedBy(HELD)
    static <C> long credit(Bucket<C> bucket, BucketSlot<C> slot, long now) {
        long word = slot.word();
        boolean busy = SlotWord.isBusy(word);
        // Can be -1, if the last look caught a lease that was then put back.
        long leases = SlotWord.leaseNumber(word) - slot.leasesCounted;
        slot.leasesCounted += leases;
        bucket.borrows += leases;
        bucket.node.borrows += leases;
        if (busy || slot.seenBusy || leases > 0) {
            bucket.lastUsed = Math.max(bucket.lastUsed, busy ? now : slot.returnedAt);
        }
        slot.seenBusy = busy;
        if (leases <= 0) {
            return NOT_LENT;
        }
        return busy ? slot.lentAt(word, now) : slot.returnedAt;
    }

    @GuardedBy(HELD)
    private static <C> long credit(Bucket<C> bucket, long now) {
        long lastLent = NOT_LENT;
        for (BucketSlot<C> slot : bucket.slots) {
            lastLent = Math.max(lastLent, credit(bucket, slot, now));
        }
        return lastLent;
    }
}
