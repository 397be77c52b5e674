package io.bucketpool.console.words;

import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The code that borrows, for people. */
public final class CallerWords {
    /** Of the {@link #row}. */
    public static final List<String> HEADINGS = List.of("Holds", "Waits", "Pace", "Usual", "Longest", "Caller");

    private CallerWords() {}

    public static List<String> row(CallerSnapshot caller) {
        return List.of(
                String.valueOf(caller.holding()),
                String.valueOf(caller.waiting()),
                caller.pace().name().toLowerCase(Locale.ROOT),
                caller.usualHoldMicros() == 0 ? "-" : Words.micros(caller.usualHoldMicros()),
                caller.holding() == 0 ? "-" : Times.words(caller.longestHeldMillis()),
                caller.name());
    }

    /** What only some callers have, such as "3 refusals, nests". Empty for the others. */
    public static String remarks(CallerSnapshot caller) {
        List<String> remarks = new ArrayList<>();
        if (!caller.limit().isEmpty()) {
            remarks.add("under " + caller.limit());
        }
        if (caller.refusals() > 0) {
            remarks.add(Words.count(caller.refusals(), "refusal"));
        }
        if (caller.timeouts() > 0) {
            remarks.add(Words.count(caller.timeouts(), "timeout"));
        }
        if (caller.nests()) {
            remarks.add("nests");
        }
        return String.join(", ", remarks);
    }

    /** The sentences that go with the table. */
    public static List<String> notes(CallersSnapshot all) {
        List<String> notes = new ArrayList<>();
        if (all.callers().isEmpty()) {
            notes.add("No caller has been seen yet.");
        }
        if (all.reserve() > 0) {
            notes.add(Obstacle.reserve(all));
        }
        if (all.untraced() > 0) {
            notes.add(untraced(all));
        }
        all.limits().forEach(limit -> notes.add(limit(limit)));
        return notes;
    }

    /** What to offer as the limit of a caller that burdens the pool. */
    public static int fairLimit(PoolSnapshot pool) {
        return Math.max(1, pool.effectiveMaxPoolSize() / 4);
    }

    public static String untraced(CallersSnapshot all) {
        return "The caller of " + Words.count(all.untraced(), "holder")
                + " is not known: the pool was too busy to look.";
    }

    public static String limit(CallerLimitSnapshot limit) {
        return limit.matched()
                ? "%s is limited to %s: it holds %s, with %s waiting."
                        .formatted(limit.code(), limit.most(), limit.holding(), limit.waiting())
                : "%s is limited to %s, but has matched no borrow so far.".formatted(limit.code(), limit.most());
    }
}
