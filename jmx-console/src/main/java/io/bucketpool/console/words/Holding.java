package io.bucketpool.console.words;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.HolderGroup;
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

    /** The borrowers who are doing the same with the same SQL, the largest group first. */
    public static List<HolderGroup> groupsOf(PoolSnapshot pool) {
        return HolderGroup.of(allOf(pool).stream()
                .map(Holding::slot)
                .filter(slot -> !slot.borrowId().isEmpty())
                .map(Obstacle::holder));
    }
}
