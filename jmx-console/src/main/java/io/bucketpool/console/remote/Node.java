package io.bucketpool.console.remote;

import io.bucketpool.internal.text.Times;
import java.util.Locale;

/** One database server of a cluster, as in the pool's {@code Snapshot}. */
public record Node(
        String name,
        String state,
        String role,
        String finding,
        String timeline,
        long lagMillis,
        String reason,
        int buckets,
        int open,
        int inUse,
        long borrows,
        String lastError) {
    private static final String UNKNOWN = "UNKNOWN";

    static Node of(Items items) {
        boolean judged = items.has("finding");
        return new Node(
                items.text("name"),
                items.text("state"),
                items.text("role"),
                judged ? items.text("finding") : UNKNOWN,
                judged ? items.text("timeline") : "",
                judged ? items.number("lagMillis") : -1,
                judged ? items.text("reason") : "",
                items.count("buckets"),
                items.count("open"),
                items.count("inUse"),
                items.number("borrows"),
                items.text("lastError"));
    }

    public boolean serving() {
        return state.equals("SERVING");
    }

    /** Whether its role is what it says now, and not what it last said. */
    public boolean answers() {
        return serving() || state.equals("STANDBY");
    }

    /** Whether an operator has taken it out. */
    public boolean takenOut() {
        return state.startsWith("DRAIN");
    }

    public boolean failing() {
        return state.equals("SILENT") || state.equals("DOWN");
    }

    public boolean truePrimary() {
        return finding.equals("TRUE_PRIMARY");
    }

    /** Whether it claims to be writable, and is not believed. With nodeRole=any, all serve as equals. */
    public boolean rival() {
        return state.equals("STANDBY") && role.equals("PRIMARY") && finding.matches("ABANDONED|DISPUTED");
    }

    /** Whether it needs an operator's attention. */
    public boolean troubled() {
        return failing() || rival() || (state.equals("STANDBY") && finding.matches("LAGGING|ABANDONED|CUT_OFF"));
    }

    /** Such as "db1:5432: serving, true primary" or "db2:5432: standby, replica, lagging, 45 s behind". */
    public String describe() {
        StringBuilder text = new StringBuilder(name + ": " + stateLabel());
        if (answers() && !role.equals(UNKNOWN) && !(truePrimary() && role.equals("PRIMARY"))) {
            text.append(", ").append(roleLabel());
        }
        if (truePrimary() || (answers() && !finding.matches("UNKNOWN|SOUND"))) {
            text.append(", ").append(findingLabel().replace('-', ' '));
        }
        if (answers() && lagMillis > 0) {
            text.append(", ").append(lagLabel()).append(" behind");
        }
        return text.toString();
    }

    public String stateLabel() {
        return state.toLowerCase(Locale.ROOT);
    }

    public String roleLabel() {
        return label(role);
    }

    public String findingLabel() {
        return label(finding);
    }

    public String lagLabel() {
        return lagMillis < 0 ? "-" : Times.words(lagMillis);
    }

    /** One word, so that a script can split a line of a table. */
    private static String label(String constant) {
        return constant.equals(UNKNOWN)
                ? "-"
                : constant.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
