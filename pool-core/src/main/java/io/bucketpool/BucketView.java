package io.bucketpool;

import java.util.List;

/**
 * A bucket as the policies see it: a plain value, with the time already taken into account.
 *
 * @param unused it lent nothing and held nothing throughout the reclaim delay
 * @param crowding the most connections in use at any sweep during the delay; the whole size if the bucket is younger
 *     than that, or if the bucket below was ever full
 */
record BucketView(long id, boolean pinned, boolean unused, int crowding, List<Use> slots) {

    /** What a slot means to defragmentation. */
    enum Use {
        EMPTY,
        IDLE,
        BUSY,
        LONG_HELD,
        /** Busy, but flushed or broken, and so not worth moving. */
        RETIRING,
        /** Connecting, being checked or closing. */
        UNAVAILABLE
    }

    static <C> BucketView of(Bucket<C> bucket, long now, long delay) {
        List<Use> slots =
                bucket.slots.stream().map(slot -> useOf(slot, now, delay)).toList();
        boolean unused = now - bucket.lastUsed >= delay && bucket.inUse() == 0;
        // A delay of 0 still takes in the present sweep.
        int crowding = now - bucket.bornAt < delay ? slots.size() : bucket.crowding.after(now - Math.max(1, delay));
        return new BucketView(bucket.id, bucket.pinned, unused, crowding, slots);
    }

    boolean holdsNothing() {
        return !slots.contains(Use.BUSY) && !slots.contains(Use.LONG_HELD) && !slots.contains(Use.RETIRING);
    }

    private static Use useOf(Slot<?> slot, long now, long delay) {
        long word = slot.word();
        if (!SlotWord.isBusy(word)) {
            return switch (SlotWord.state(word)) {
                case SlotWord.EMPTY -> Use.EMPTY;
                case SlotWord.IDLE -> Use.IDLE;
                default -> Use.UNAVAILABLE;
            };
        }
        if (SlotWord.isRetired(word)) {
            return Use.RETIRING;
        }
        return now - slot.lentAt(word, now) >= delay ? Use.LONG_HELD : Use.BUSY;
    }
}
