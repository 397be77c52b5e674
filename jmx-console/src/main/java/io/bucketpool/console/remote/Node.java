package io.bucketpool.console.remote;

import java.util.Locale;

/** One database server of a cluster, as in the pool's {@code Snapshot}. */
public record Node(
        String name, String state, String role, int buckets, int open, int inUse, long borrows, String lastError) {
    static Node of(Items items) {
        return new Node(
                items.text("name"),
                items.text("state"),
                items.text("role"),
                items.count("buckets"),
                items.count("open"),
                items.count("inUse"),
                items.number("borrows"),
                items.text("lastError"));
    }

    public boolean serving() {
        return state.equals("SERVING");
    }

    /** Whether an operator has taken it out. */
    public boolean takenOut() {
        return state.startsWith("DRAIN");
    }

    public boolean failing() {
        return state.equals("SILENT") || state.equals("DOWN");
    }

    /** Such as "db1:5432: serving, primary". */
    public String describe() {
        boolean roleIsCurrent = !role.equals("UNKNOWN") && !failing() && !takenOut();
        return name + ": " + stateLabel() + (roleIsCurrent ? ", " + roleLabel() : "");
    }

    public String stateLabel() {
        return state.toLowerCase(Locale.ROOT);
    }

    public String roleLabel() {
        return role.equals("UNKNOWN") ? "-" : role.toLowerCase(Locale.ROOT);
    }
}
