package io.bucketpool.internal.slot;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One active bucket, as a {@link Layout} shows it to borrowers. The array is never written. */
public final class PublishedBucket<C> extends BucketPlace {
    /** The system takes tens of milliseconds to settle a thread beside its session, so shorter runs gain little. */
    private static final long LONGEST_RUN = MILLISECONDS.toNanos(400);

    /** Runs take a borrower round its bucket within this time, so that use is even over ten seconds. */
    private static final long LAP = MILLISECONDS.toNanos(3_200);

    public final Slot<C>[] slots;

    /** How long a borrower that overlaps others stays on one slot. */
    public final long run;

    /**
     * What a bucket gives to a layout. The cursor is the bucket's own, so rotation carries on from layout to layout.
     */
    public record Source<C>(Node node, List<? extends Slot<C>> slots, AtomicInteger cursor) {}

    @SuppressWarnings("unchecked")
    PublishedBucket(Source<C> bucket, int position, FreeBucketBits freeBuckets) {
        super(bucket.cursor(), position, freeBuckets);
        this.slots = (Slot<C>[]) bucket.slots().toArray(new Slot<?>[0]);
        this.run = Math.min(LONGEST_RUN, LAP / Math.max(1, slots.length));
    }

    /** Has borrowers skip it until a slot is freed. */
    public void noteIfFull() {
        freeBuckets.clear(position);
        for (Slot<C> slot : slots) {
            if (slot.state() == SlotWord.IDLE) {
                freeBuckets.mark(position);
                return;
            }
        }
    }
}
