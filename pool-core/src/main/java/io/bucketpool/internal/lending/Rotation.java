package io.bucketpool.internal.lending;

import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.NodeRow;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import org.jspecify.annotations.Nullable;

/**
 * Finds a free slot: nodes in turn, a node's buckets in order, and round-robin within a bucket.
 *
 * <p>Each bucket has one cursor, so borrowers who take turns rotate exactly, whatever threads they run on. Borrowers
 * who overlap do better to keep their connections: the system then runs each thread beside its database session, and
 * nobody fights over the cursor's cache line. So one that overlaps another borrows in <i>runs</i>. It stays on its slot
 * for a run, and only then takes the next from the cursor. Runs are kept in stripes by thread id, since a thread local
 * would leak class loaders and suit virtual threads badly. All of this is advice to the search, so races on it are
 * harmless.
 */
final class Rotation {
    // Each stripe has these six longs, on a cache line of its own.
    private static final int STRIDE = 16;
    private static final int ENDS_AT = 0;
    private static final int INDEX = 1;
    private static final int CURSOR_LEFT_AT = 2;
    private static final int WATCHES_UNTIL = 3;
    private static final int NODES_TURN = 4;
    private static final int THREAD = 5;

    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final long[] runs;
    private final int stripes;

    /** The number of stripes must be a power of two. */
    Rotation(int stripes) {
        this.stripes = stripes;
        runs = new long[(stripes + 1) * STRIDE];
    }

    /** Skips the buckets that are known to be full, and so can miss a slot that is being freed. */
    <C> @Nullable Slot<C> lend(Layout<C> layout, long now) {
        // The lowest bucket is tried outside the loop, so the processor can fetch it before it has read the bits.
        PublishedBucket<C> lowest = layout.lowest;
        Slot<C> slot = lowest != null && lowest.freeBuckets.isMarked(0) ? lendFrom(lowest, layout, now) : null;
        return slot != null ? slot : search(layout, now, true);
    }

    /** Looks at every slot, as one must before leaving a waiter parked. */
    <C> @Nullable Slot<C> lendAny(Layout<C> layout, long now) {
        return search(layout, now, false);
    }

    private <C> @Nullable Slot<C> search(Layout<C> layout, long now, boolean skipFull) {
        NodeRow<C>[] rows = layout.rows;
        int turn = rows.length > 1 ? nextTurn(rows.length) : 0;
        for (int tried = 0; tried < rows.length; tried++) {
            NodeRow<C> row = rows[turn + tried < rows.length ? turn + tried : turn + tried - rows.length];
            Slot<C> slot = layout.lendsFrom(row.node) ? search(row, layout, now, skipFull) : null;
            if (slot != null) {
                return slot;
            }
        }
        return null;
    }

    private <C> @Nullable Slot<C> search(NodeRow<C> row, Layout<C> layout, long now, boolean skipFull) {
        int position = skipFull ? row.freeBuckets.next(0) : 0;
        while (position < row.buckets.length) {
            PublishedBucket<C> bucket = row.buckets[position];
            Slot<C> slot = lendFrom(bucket, layout, now);
            if (slot != null) {
                return slot;
            }
            if (skipFull) {
                bucket.noteIfFull();
            }
            position = skipFull ? row.freeBuckets.next(position + 1) : position + 1;
        }
        return null;
    }

    /**
     * Each lap takes every node once, but begins at one that a hash picks. Otherwise an application whose requests borrow
     * in a fixed pattern could send all its heavy work to one node.
     */
    private int nextTurn(int nodes) {
        long turn = runs[home(Thread.currentThread().getId()) + NODES_TURN]++;
        return (int) ((turn + ((turn / nodes * GOLDEN_RATIO) >>> 40)) % nodes);
    }

    /** Two threads that ran in one stripe would chase each other round the bucket, so the later one takes a second. */
    private int stripe(long thread, long now) {
        int home = home(thread);
        if (runs[home + THREAD] == thread) {
            return home;
        }
        int second = home(thread + stripes / 2);
        boolean moves = now < runs[home + WATCHES_UNTIL] && now >= runs[second + WATCHES_UNTIL];
        return moves || runs[second + THREAD] == thread ? second : home;
    }

    private int home(long thread) {
        return ((int) thread * STRIDE & (runs.length - 2 * STRIDE)) + STRIDE;
    }

    private <C> @Nullable Slot<C> lendFrom(PublishedBucket<C> bucket, Layout<C> layout, long now) {
        long thread = Thread.currentThread().getId();
        int stripe = stripe(thread, now);
        boolean running = now < runs[stripe + ENDS_AT];
        Slot<C>[] slots = bucket.slots;
        int start = running && !layout.lendsWarm ? (int) runs[stripe + INDEX] : bucket.cursor.get();
        int index = start;
        for (int tried = 0; tried < slots.length; tried++, index++) {
            if (index >= slots.length) {
                index = 0;
            }
            if (slots[index].tryLend()) {
                if (running) {
                    runs[stripe + INDEX] = index;
                } else if (!layout.lendsWarm) {
                    advance(bucket, start, index, stripe, thread, now);
                }
                return slots[index];
            }
        }
        return null;
    }

    /** A borrower overlaps another that has just taken the slot before, moves the cursor under it, or did in its last run. */
    private void advance(PublishedBucket<?> bucket, int start, int taken, int stripe, long thread, long now) {
        Slot<?> before = bucket.slots[(taken == 0 ? bucket.slots.length : taken) - 1];
        if (before.isLentSince(now - bucket.run, thread)
                || bucket.cursor.get() != start
                || (now < runs[stripe + WATCHES_UNTIL] && runs[stripe + CURSOR_LEFT_AT] != start)) {
            runs[stripe + ENDS_AT] = now + bucket.run;
            runs[stripe + WATCHES_UNTIL] = now + 2 * bucket.run;
            runs[stripe + INDEX] = taken;
        }
        runs[stripe + THREAD] = thread;
        runs[stripe + CURSOR_LEFT_AT] = taken + 1L;
        bucket.cursor.lazySet(taken + 1);
    }
}
