package io.bucketpool.console.remote;

import io.bucketpool.internal.text.HolderGroup;
import java.util.Comparator;
import java.util.List;

/**
 * A pool at one moment.
 *
 * @param buckets the active ones by position, then the reclaimed
 */
public record Snapshot(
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
        List<Bucket> buckets,
        List<Node> nodes,
        Share shared,
        boolean needsPrimary) {

    static Snapshot of(Items items) {
        return new Snapshot(
                items.text("name"),
                items.flag("suspended"),
                items.count("effectiveMaxPoolSize"),
                items.has("limitedBy") ? items.text("limitedBy") : "maxPoolSize",
                items.count("inUse"),
                items.count("idle"),
                items.count("open"),
                items.count("waiting"),
                items.count("activeBuckets"),
                items.count("reclaimedBuckets"),
                items.text("connectFailure"),
                items.list("buckets", Bucket::of),
                items.has("nodes") ? items.list("nodes", Node::of) : List.of(),
                items.has("shared") ? Share.of(items.part("shared")) : Share.NONE,
                items.has("needsPrimary") && items.flag("needsPrimary"));
    }

    /** Whether borrowers have to wait for a node that takes writes. */
    boolean lacksPrimary() {
        return needsPrimary && !suspended && nodes.stream().noneMatch(Node::serving);
    }

    /** The borrowed connections, the longest held first. */
    public List<Holding> holdings() {
        return buckets.stream()
                .flatMap(bucket -> bucket.slots().stream().filter(Slot::held).map(slot -> new Holding(bucket, slot)))
                .sorted(Comparator.comparingLong(holding -> -holding.slot().heldMillis()))
                .toList();
    }

    /** The borrowers who are doing the same with the same SQL, the largest group first. */
    public List<HolderGroup> groups() {
        return HolderGroup.of(holdings().stream()
                .map(Holding::slot)
                .filter(slot -> !slot.borrowId().isEmpty())
                .map(slot ->
                        new HolderGroup.Holder(slot.borrowId(), slot.activity(), slot.activityMillis(), slot.sql())));
    }

    long count(Slot.State state) {
        return buckets.stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> slot.state() == state)
                .count();
    }
}
