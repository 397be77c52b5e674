package io.bucketpool.internal.slot;

import java.util.List;

/** The active buckets of one node in order, as a {@link Layout} shows them to borrowers. The array is never written. */
public final class NodeRow<C> {
    public final Node node;
    public final PublishedBucket<C>[] buckets;
    public final FreeBucketBits freeBuckets;

    @SuppressWarnings("unchecked")
    NodeRow(List<PublishedBucket.Source<C>> active) {
        this.node = active.get(0).node();
        this.freeBuckets = new FreeBucketBits(active.size());
        this.buckets = (PublishedBucket<C>[]) new PublishedBucket<?>[active.size()];
        for (int position = 0; position < buckets.length; position++) {
            buckets[position] = new PublishedBucket<>(active.get(position), position, freeBuckets);
        }
    }

    /** Has each slot tell this row when it becomes idle. */
    void adoptSlots() {
        for (PublishedBucket<C> bucket : buckets) {
            for (int index = 0; index < bucket.slots.length; index++) {
                bucket.slots[index].index = index;
                bucket.slots[index].bucket = bucket;
            }
        }
    }
}
