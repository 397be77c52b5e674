package io.bucketpool.console.words;

import static java.util.stream.Collectors.joining;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.State;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A slot and its borrower, for people. */
public final class SlotWords {
    private static final Pattern POOL_FRAME = Pattern.compile("io\\.bucketpool\\.(jdbc|rar)\\.");

    /** The states as a legend lists them, the commonest first. */
    public static final List<State> LEGEND = Stream.concat(
                    Stream.of(State.IDLE, State.IN_USE, State.LONG_HELD), Stream.of(State.values()))
            .distinct()
            .toList();

    private SlotWords() {}

    public static String label(State state) {
        return state == State.LONG_HELD
                ? "held long"
                : state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Such as "idle in a transaction for 41 s". Empty if that is not known. */
    public static String doing(SlotSnapshot slot) {
        return slot.activity() == SlotSnapshot.Activity.NONE
                ? ""
                : HolderGroup.label(slot.activity().name()) + " for " + Times.words(slot.activityMillis());
    }

    /** Where a held connection was borrowed, or how to find that out. */
    public static String borrowedAt(SlotSnapshot slot) {
        if (slot.borrowedAt().isEmpty()) {
            return "Set leakThresholdMillis to see where later borrows are made.";
        }
        return slot.borrowedAt().lines().dropWhile(POOL_FRAME.asPredicate()).collect(joining("\n"));
    }
}
