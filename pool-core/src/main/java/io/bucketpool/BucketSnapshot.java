package io.bucketpool;

import java.util.List;

/**
 * A bucket at one moment.
 *
 * @param id never changes and is never used again
 * @param position 0 is tried first; -1 for a reclaimed bucket
 * @param inWindow whether it is among the top buckets, which a sweep may reclaim
 * @param borrows how many times it has lent a connection
 * @param verdict why it is or is not being reclaimed, in words
 * @param node where its connections lead; empty in a pool without nodes
 */
public record BucketSnapshot(
        long id,
        State state,
        int position,
        int size,
        int inUse,
        int idle,
        boolean pinned,
        boolean inWindow,
        long ageMillis,
        long borrows,
        String verdict,
        List<SlotSnapshot> slots,
        String node) {

    /** Whether a bucket lends. */
    public enum State {
        ACTIVE,
        /** It never lends again, and goes with its last connection. */
        RECLAIMED
    }
}
