package io.bucketpool.console.remote;

/** A pool's place under its {@code sharedLimit}, as in its {@code Snapshot}. Without one, the limit is 0. */
public record Share(int limit, int granted, int fleetUse, int members, boolean holdsBack, String problem) {
    public static final Share NONE = new Share(0, 0, 0, 0, false, "");

    static Share of(Items items) {
        return new Share(
                items.count("limit"),
                items.count("granted"),
                items.count("fleetUse"),
                items.count("members"),
                items.flag("holdsBack"),
                items.text("problem"));
    }

    String describe() {
        return "this member has %s, and the fleet of %s has %s of %s".formatted(granted, members, fleetUse, limit);
    }
}
