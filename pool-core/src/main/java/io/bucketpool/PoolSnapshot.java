package io.bucketpool;

import java.util.List;

/**
 * A pool at one moment. The totals are the sums over {@code buckets}.
 *
 * @param inUse connections with borrowers, in reclaimed buckets too
 * @param idle open connections that no borrower has
 * @param open {@code inUse} plus {@code idle}, and those being closed
 * @param waiting borrowers in the queue
 * @param connectFailure why connects are failing, or empty while they work
 * @param buckets the active buckets in position order, then the reclaimed ones
 */
public record PoolSnapshot(
        String name,
        boolean suspended,
        int effectiveMaxPoolSize,
        int inUse,
        int idle,
        int open,
        int waiting,
        int activeBuckets,
        int reclaimedBuckets,
        String connectFailure,
        List<BucketSnapshot> buckets) {}
