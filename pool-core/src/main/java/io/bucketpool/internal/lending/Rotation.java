package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.FreeBucketBits;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds a free slot: buckets in order, and round-robin within a bucket.
 *
 * <p>Each bucket has one cursor, so borrowers who take turns rotate exactly, whatever threads they run on. Borrowers
 * who run at the same instant would fight over that cursor's cache line. So one that sees the cursor move under it
 * borrows in <i>runs</i> until the coarse clock ticks: it stays on its slot for a run, and only then takes the next
 * from the cursor. Runs are kept in stripes by thread id, since a thread local would leak class loaders and suit
 * virtual threads badly. All of this is advice to the search, so races on it are harmless.
 */
final class Rotation {
    private static final int RUN_LENGTH = 1_024;

    // Each stripe has these three longs, on a cache line of its own.
    private static final int STRIDE = 16;
    private static final int LEFT = 0;
    private static final int TICK = 1;
    private static final int INDEX = 2;

    private final long[] runs;

    /** The number of stripes must be a power of two. */
    Rotation(int stripes) {
        runs = new long[(stripes + 1) * STRIDE];
        // No clock shows -1, so no stripe starts in a run. The index must start valid, as it is read without ordering.
        for (int stripe = 0; stripe < runs.length; stripe += STRIDE) {
            runs[stripe + TICK] = -1;
        }
    }

    /** Skips the buckets that are known to be full, and so can miss a slot that is being freed. */
    <C> @Nullable Slot<C> lend(Layout<C> layout, long now) {
        // The lowest bucket is tried outside the loop, so the processor can fetch it before it has read the bits.
        PublishedBucket<C> lowest = layout.lowest;
        Slot<C> slot = lowest != null && layout.freeBuckets.isMarked(0) ? lendFrom(lowest, now) : null;
        return slot != null ? slot : search(layout, now);
    }

    private <C> @Nullable Slot<C> search(Layout<C> layout, long now) {
        FreeBucketBits freeBuckets = layout.freeBuckets;
        for (int position = freeBuckets.next(0);
                position < layout.buckets.length;
                position = freeBuckets.next(position + 1)) {
            Slot<C> slot = lendFrom(layout.buckets[position], now);
            if (slot == null) {
                slot = lendOrNoteFull(layout.buckets[position], now);
            }
            if (slot != null) {
                return slot;
            }
        }
        return null;
    }

    /** Looks at every slot, as one must before leaving a waiter parked. */
    <C> @Nullable Slot<C> lendAny(Layout<C> layout, long now) {
        for (PublishedBucket<C> bucket : layout.buckets) {
            Slot<C> slot = lendFrom(bucket, now);
            if (slot != null) {
                return slot;
            }
        }
        return null;
    }

    private <C> @Nullable Slot<C> lendOrNoteFull(PublishedBucket<C> bucket, long now) {
        bucket.freeBuckets.clear(bucket.position);
        Slot<C> justFreed = lendFrom(bucket, now);
        if (justFreed != null) {
            bucket.freeBuckets.mark(bucket.position);
        }
        return justFreed;
    }

    private <C> @Nullable Slot<C> lendFrom(PublishedBucket<C> bucket, long now) {
        int stripe = ((int) Thread.currentThread().getId() * STRIDE & (runs.length - 2 * STRIDE)) + STRIDE;
        boolean running = runs[stripe + TICK] == now && runs[stripe + LEFT] > 0;
        Slot<C>[] slots = bucket.slots;
        int start = running ? (int) runs[stripe + INDEX] : bucket.cursor.getOpaque();
        int index = start;
        for (int tried = 0; tried < slots.length; tried++, index++) {
            if (index >= slots.length) {
                index = 0;
            }
            if (slots[index].tryLend()) {
                if (running) {
                    runs[stripe + LEFT]--;
                    runs[stripe + INDEX] = index;
                } else {
                    advance(bucket.cursor, start, index, stripe, now);
                }
                return slots[index];
            }
        }
        return null;
    }

    private void advance(AtomicInteger cursor, int start, int taken, int stripe, long now) {
        if (cursor.getOpaque() != start || runs[stripe + TICK] == now) {
            runs[stripe + LEFT] = RUN_LENGTH;
            runs[stripe + TICK] = now;
            runs[stripe + INDEX] = taken;
        }
        cursor.setOpaque(taken + 1);
    }
}
