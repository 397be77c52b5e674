package io.bucketpool;

import java.util.concurrent.atomic.AtomicInteger;

/** One active bucket, as a {@link Layout} shows it to borrowers. The array is never written. */
final class PublishedBucket<C> {
    final Slot<C>[] slots;
    final AtomicInteger cursor;
    final int position;
    final FreeBucketBits freeBuckets;

    @SuppressWarnings("unchecked")
    PublishedBucket(Bucket<C> bucket, int position, FreeBucketBits freeBuckets) {
        this.slots = (Slot<C>[]) bucket.slots.toArray(new Slot<?>[0]);
        this.cursor = bucket.cursor;
        this.position = position;
        this.freeBuckets = freeBuckets;
    }
}
