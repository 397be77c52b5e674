package io.bucketpool.console.words;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.diagnosis.Obstacle;
import java.util.Comparator;
import java.util.List;

/** A borrowed connection, and where it is. */
public record Holding(BucketSnapshot bucket, SlotSnapshot slot) {

    /** The longest held first. */
    public static List<Holding> allOf(PoolSnapshot pool) {
        return pool.buckets().stream()
                .flatMap(bucket ->
                        bucket.slots().stream().filter(Obstacle::isHeld).map(slot -> new Holding(bucket, slot)))
                .sorted(Comparator.comparingLong(holding -> -holding.slot().heldMillis()))
                .toList();
    }
}
