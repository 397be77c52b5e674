package io.bucketpool.internal.slot;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One active bucket, as a {@link Layout} shows it to borrowers. The array is never written. */
public final class PublishedBucket<C> {
    public final Slot<C>[] slots;
    public final AtomicInteger cursor;
    public final int position;
    public final FreeBucketBits freeBuckets;

    /**
     * What a bucket gives to a layout. The cursor is the bucket's own, so rotation carries on from layout to layout.
     */
    public record Source<C>(List<? extends Slot<C>> slots, AtomicInteger cursor) {}

    @SuppressWarnings("unchecked")
    PublishedBucket(Source<C> bucket, int position, FreeBucketBits freeBuckets) {
        this.slots = (Slot<C>[]) bucket.slots().toArray(new Slot<?>[0]);
        this.cursor = bucket.cursor();
        this.position = position;
        this.freeBuckets = freeBuckets;
    }
}
