package io.bucketpool.internal.settings;

import java.util.stream.IntStream;

/**
 * The buckets that best stand in for another pool's sizes.
 *
 * @param bucketSize one that divides the maximum, if a usual size does
 */
public record Sizes(int bucketSize, int minBuckets) {
    private static final int USUAL_BUCKET = 8;
    private static final int SMALLEST_EVEN_BUCKET = 4;

    /** The {@code minBuckets} that keep at least this many connections open, in a pool with no {@code bucketSize}. */
    public static int minBucketsFor(int most, int least) {
        return (Math.min(least, most) + USUAL_BUCKET - 1) / USUAL_BUCKET;
    }

    public static Sizes of(int most, int least) {
        int bucket = IntStream.iterate(USUAL_BUCKET, size -> size >= SMALLEST_EVEN_BUCKET, size -> size - 1)
                .filter(size -> most % size == 0)
                .findFirst()
                .orElse(Math.max(2, Math.min(most, USUAL_BUCKET)));
        return new Sizes(bucket, (Math.min(least, most) + bucket - 1) / bucket);
    }
}
