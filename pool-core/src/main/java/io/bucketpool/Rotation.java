package io.bucketpool;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds a free slot: buckets in order, and round-robin within a bucket.
 *
 * <p>Each bucket has one cursor, so borrowers who take turns rotate exactly, whatever threads they run on. Borrowers
 * who run at the same instant would fight over that cursor's cache line. So one that sees the cursor move under it
 * begins a <i>run</i>: it stays on its slot, and leaves the cursor alone, for a few borrows or until the coarse clock
 * ticks. Runs are kept in stripes by thread id, since a thread local would leak class loaders and suit virtual
 * threads badly. All of this is advice to the search, so races on it are harmless.
 */
final class Rotation {
    private static final int RUN_LENGTH = 64;
    private static final int STRIPES =
            Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 8;

    // Each stripe has these three longs, on a cache line of its own.
    private static final int STRIDE = 16;
    private static final int LEFT = 0;
    private static final int TICK = 1;
    private static final int INDEX = 2;

    private final long[] runs = new long[(STRIPES + 1) * STRIDE];

    <C> @Nullable Lease<C> lend(Lender<C> lender, Layout.Row<C>[] rows, long now) {
        int stripe = (((int) Thread.currentThread().getId() & (STRIPES - 1)) + 1) * STRIDE;
        boolean running = runs[stripe + LEFT] > 0 && runs[stripe + TICK] == now;
        for (Layout.Row<C> row : rows) {
            Slot<C>[] slots = row.slots;
            int start = running ? (int) runs[stripe + INDEX] : row.cursor.getOpaque();
            int index = start;
            for (int tried = 0; tried < slots.length; tried++, index++) {
                if (index >= slots.length) {
                    index = 0;
                }
                long number = slots[index].tryLend();
                if (number != Slot.NO_LEASE) {
                    if (running) {
                        runs[stripe + LEFT]--;
                        runs[stripe + INDEX] = index;
                    } else {
                        advance(row.cursor, start, index, stripe, now);
                    }
                    return new Lease<>(lender, slots[index], number);
                }
            }
        }
        return null;
    }

    private void advance(AtomicInteger cursor, int start, int taken, int stripe, long now) {
        if (cursor.getOpaque() != start) {
            runs[stripe + LEFT] = RUN_LENGTH;
            runs[stripe + TICK] = now;
            runs[stripe + INDEX] = taken;
        }
        cursor.setOpaque(taken + 1);
    }
}
