package io.bucketpool.console.remote;

import java.util.List;

/** A bucket, as in the pool's {@code Snapshot}. */
public record Bucket(
        long id,
        String state,
        int position,
        int inUse,
        int idle,
        boolean pinned,
        boolean inWindow,
        long ageMillis,
        long borrows,
        String verdict,
        List<Slot> slots,
        String node) {

    static Bucket of(Items items) {
        return new Bucket(
                items.number("id"),
                items.text("state"),
                items.count("position"),
                items.count("inUse"),
                items.count("idle"),
                items.flag("pinned"),
                items.flag("inWindow"),
                items.number("ageMillis"),
                items.number("borrows"),
                items.text("verdict"),
                items.list("slots", Slot::of),
                items.has("node") ? items.text("node") : "");
    }

    /** For a list of the snapshot's buckets, where a verdict that repeats would hide the ones that differ. */
    public String verdictAmong(List<Bucket> all) {
        Bucket above = position > 0 ? all.get(position - 1) : null;
        return above != null && above.node.equals(node) && above.verdict.equals(verdict) ? "as above" : verdict;
    }

    /** Its id, and in a cluster its node. */
    public String label() {
        return id + (node.isEmpty() ? "" : " on " + node);
    }

    public boolean reclaimed() {
        return state.equals("RECLAIMED");
    }
}
