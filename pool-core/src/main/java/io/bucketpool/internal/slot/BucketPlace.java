package io.bucketpool.internal.slot;

import java.util.concurrent.atomic.AtomicInteger;

/** What a slot needs of the bucket that shows it to borrowers. */
public abstract class BucketPlace {
    public final AtomicInteger cursor;
    public final int position;
    public final FreeBucketBits freeBuckets;

    BucketPlace(AtomicInteger cursor, int position, FreeBucketBits freeBuckets) {
        this.cursor = cursor;
        this.position = position;
        this.freeBuckets = freeBuckets;
    }
}
