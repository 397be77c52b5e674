package io.bucketpool.internal.settings;

/** Another pool's sizes, in buckets of the usual size. */
public final class Sizes {
    private static final int USUAL_BUCKET = 8;

    private Sizes() {}

    /** The {@code minBuckets} that keep at least this many connections open, in a pool with no {@code bucketSize}. */
    public static int minBucketsFor(int most, int least) {
        return (Math.min(least, most) + USUAL_BUCKET - 1) / USUAL_BUCKET;
    }
}
