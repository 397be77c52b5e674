package io.bucketpool.console.remote;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import java.util.Arrays;
import java.util.regex.Pattern;

/** A slot and its connection, as in the pool's {@code Snapshot}. What does not apply is 0 or empty. */
public record Slot(
        State state,
        long connectionId,
        String remoteId,
        long ageMillis,
        long uses,
        boolean retiring,
        String holder,
        long heldMillis,
        String borrowedAt,
        String activity,
        long activityMillis,
        String sql,
        String borrowId) {

    private static final Pattern POOL_FRAME = Pattern.compile("io\\.bucketpool\\.(jdbc|rar)\\.");

    /** What a slot is doing, with its name for people and its mark in a terminal. */
    public enum State {
        IDLE("idle", 'o'),
        IN_USE("in use", '#'),
        LONG_HELD("held long", 'L'),
        CONNECTING("connecting", '+'),
        CHECKING("being checked", '?'),
        CLOSING("closing", 'x'),
        EMPTY("empty", '.');

        private final String label;
        private final char mark;

        State(String label, char mark) {
            this.label = label;
            this.mark = mark;
        }

        static State named(String name) {
            return Arrays.stream(values())
                    .filter(state -> state.name().equals(name))
                    .findAny()
                    .orElseThrow(() -> new Failure(
                            Failure.Kind.REFUSED, "This console is older than the pool: it knows no state " + name));
        }

        public String label() {
            return label;
        }

        public char mark() {
            return mark;
        }
    }

    static Slot of(Items items) {
        // A pool of an earlier release does not see what its borrowers do.
        boolean seesWork = items.has("activity");
        return new Slot(
                State.named(items.text("state")),
                items.number("connectionId"),
                items.text("remoteId"),
                items.number("ageMillis"),
                items.number("uses"),
                items.flag("retiring"),
                items.text("holder"),
                items.number("heldMillis"),
                items.text("borrowedAt"),
                seesWork ? items.text("activity") : "NONE",
                seesWork ? items.number("activityMillis") : 0,
                seesWork ? items.text("sql") : "",
                items.has("borrowId") ? items.text("borrowId") : String.valueOf(items.number("connectionId")));
    }

    /** Where a held connection was borrowed, or how to find that out. */
    public String stack() {
        if (borrowedAt.isEmpty()) {
            return "Set leakThresholdMillis to see where later borrows are made.";
        }
        return borrowedAt.lines().dropWhile(POOL_FRAME.asPredicate()).collect(joining("\n"));
    }

    /** Such as {@code 17.4032}. A connection that is just being handed to a borrower has no borrow to name yet. */
    public String name() {
        return borrowId.isEmpty() ? "-" : borrowId;
    }

    public boolean held() {
        return state == State.IN_USE || state == State.LONG_HELD;
    }

    public boolean running() {
        return activity.equals("RUNNING");
    }

    /** Such as "idle in a transaction for 41 s". Empty if that is not known. */
    public String doing() {
        return activity.equals("NONE") ? "" : HolderGroup.label(activity) + " for " + Times.words(activityMillis);
    }
}
