package io.bucketpool;

import java.util.List;

/**
 * A pool at one moment. The totals are the sums over {@code buckets}.
 *
 * @param effectiveMaxPoolSize the {@linkplain Ceiling ceiling} in force
 * @param limitedBy the name of the setting that decides it
 * @param inUse connections with borrowers, in reclaimed buckets too
 * @param idle open connections that no borrower has
 * @param open {@code inUse} plus {@code idle}, and those being closed
 * @param waiting borrowers in the queue
 * @param connectFailure why connects are failing, or empty while they work
 * @param buckets the active buckets in position order, then the reclaimed ones
 * @param nodes in the order of the setting {@code nodes}; none without it
 * @param needsPrimary whether it has nodes, and only one that takes writes may serve
 */
public record PoolSnapshot(
        String name,
        boolean suspended,
        int effectiveMaxPoolSize,
        String limitedBy,
        int inUse,
        int idle,
        int open,
        int waiting,
        int activeBuckets,
        int reclaimedBuckets,
        String connectFailure,
        List<BucketSnapshot> buckets,
        List<NodeSnapshot> nodes,
        SharedLimitSnapshot shared,
        boolean needsPrimary) {}
