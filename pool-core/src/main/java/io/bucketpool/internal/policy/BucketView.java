package io.bucketpool.internal.policy;

import java.util.List;

/**
 * A bucket as the policies see it: a plain value, with the time already taken into account.
 *
 * @param unused it lent nothing and held nothing throughout the reclaim delay
 * @param crowding the most connections in use at any sweep during the delay; the whole size if the bucket is younger
 *     than that, or if the bucket below was ever full
 */
public record BucketView(long id, boolean pinned, boolean unused, int crowding, List<Use> slots) {

    /** What a slot means to defragmentation. */
    public enum Use {
        EMPTY,
        IDLE,
        BUSY,
        LONG_HELD,
        /** Busy, but flushed or broken, and so not worth moving. */
        RETIRING,
        /** Connecting, being checked or closing. */
        UNAVAILABLE
    }

    boolean holdsNothing() {
        return !slots.contains(Use.BUSY) && !slots.contains(Use.LONG_HELD) && !slots.contains(Use.RETIRING);
    }
}
