package io.bucketpool.internal.nodes;

import io.bucketpool.NodeSnapshot;

/** What was read of one node under the lock. Its totals are added afterwards, so that they agree with the buckets. */
public record NodeReading(
        String name,
        NodeSnapshot.State state,
        NodeSnapshot.Role role,
        NodeSnapshot.Finding finding,
        String timeline,
        long lagMillis,
        String reason,
        long borrows,
        String lastError) {

    public NodeSnapshot with(int buckets, int open, int inUse) {
        return new NodeSnapshot(
                name, state, role, finding, timeline, lagMillis, reason, buckets, open, inUse, borrows, lastError);
    }
}
