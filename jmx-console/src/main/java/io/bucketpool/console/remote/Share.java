package io.bucketpool.console.remote;

import io.bucketpool.internal.text.SafeText;

/** A pool's place under its {@code sharedLimit}, as in its {@code Snapshot}. Without one, the limit is 0. */
public record Share(
        String name, int limit, int floor, int granted, int fleetUse, int members, boolean holdsBack, String problem) {
    public static final Share NONE = new Share("", 0, 0, 0, 0, 0, false, "");

    static Share of(Items items) {
        return new Share(
                items.has("name") ? items.text("name") : "",
                items.count("limit"),
                items.has("floor") ? items.count("floor") : 0,
                items.count("granted"),
                items.count("fleetUse"),
                items.count("members"),
                items.flag("holdsBack"),
                items.text("problem"));
    }

    String describe() {
        return "this member has %s, and the fleet of %s has %s of %s".formatted(granted, members, fleetUse, limit);
    }

    /** What follows {@link #describe} where there is room. */
    String membership() {
        return name.isEmpty()
                ? ""
                : "; the fleet is named " + SafeText.value(name) + ", and this member's floor is " + floor;
    }
}
