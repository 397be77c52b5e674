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
        List<Slot> slots) {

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
                items.list("slots", Slot::of));
    }

    /** For a list of the snapshot's buckets, where a verdict that repeats would hide the ones that differ. */
    public String verdictAmong(List<Bucket> all) {
        return position > 0 && all.get(position - 1).verdict.equals(verdict) ? "as above" : verdict;
    }

    public boolean reclaimed() {
        return state.equals("RECLAIMED");
    }
}
