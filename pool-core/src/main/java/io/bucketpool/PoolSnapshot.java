package io.bucketpool;

import java.util.List;

/**
 * A pool at one moment. The totals are the sums over {@code buckets}.
 *
 * @param effectiveMaxPoolSize the most connections that it can lend at once under its settings
 * @param limitedBy the name of the setting that decides it
 * @param inUse connections with borrowers, in reclaimed buckets too
 * @param idle open connections that no borrower has
 * @param open {@code inUse} plus {@code idle}, and those being closed
 * @param waiting borrowers in the queue
 * @param connectFailure why connects are failing, or empty while they work
 * @param buckets the active buckets in position order, then the reclaimed ones
 * @param nodes in the order of {@code nodes} or {@code nodesFile}, then those that have yet to leave; none without either
 * @param nodesProblem why {@code nodesFile} is not obeyed, or empty while it is
 * @param needsPrimary whether it has nodes, and only one that takes writes may serve
 * @param lendable how many its limits allow right now. That is fewer than {@code effectiveMaxPoolSize} while a fleet grants less, or
 *     while connections that are on their way out take up {@code connectionLimit}
 * @param ceilingReason why it cannot lend more than that, such as "maxPoolSize allows 32"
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
        String nodesProblem,
        SharedLimitSnapshot shared,
        boolean needsPrimary,
        int lendable,
        String ceilingReason,
        CallersSnapshot callers) {

    /** Whether borrowers have to wait for a node that takes writes. Never while suspended, when nodes may go unasked. */
    public boolean lacksPrimary() {
        return needsPrimary
                && !suspended
                && nodes.stream().noneMatch(node -> node.state() == NodeSnapshot.State.SERVING);
    }
}
