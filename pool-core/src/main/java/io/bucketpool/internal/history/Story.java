package io.bucketpool.internal.history;

import static io.bucketpool.internal.history.Measure.BORROWERS;
import static io.bucketpool.internal.history.Measure.BORROWS;
import static io.bucketpool.internal.history.Measure.IN_USE;
import static io.bucketpool.internal.history.Measure.LONGEST_WAIT_MILLIS;
import static io.bucketpool.internal.history.Measure.REFUSALS;
import static io.bucketpool.internal.history.Measure.TIMEOUTS;
import static io.bucketpool.internal.history.Measure.WAITING;
import static io.bucketpool.internal.text.Words.count;
import static java.util.Comparator.comparingLong;

import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A history in words, for the console, the tab, the MBean and the log. */
public final class Story {
    private Story() {}

    /** The totals and the peak. Nothing if there is no step yet. */
    public static Optional<String> summary(PoolHistory history) {
        return history.steps().stream()
                .max(comparingLong(step -> step.get(BORROWERS)))
                .map(peak ->
                        "%s, %s and %s. The longest wait was %s. The peak had up to %s in use and %s waiting, at about %s."
                                .formatted(
                                        count(history.overall(BORROWS), "borrow"),
                                        count(history.overall(TIMEOUTS), "timeout"),
                                        count(history.overall(REFUSALS), "refusal"),
                                        history.overall(LONGEST_WAIT_MILLIS) == 0
                                                ? "under 10 ms"
                                                : Times.words(history.overall(LONGEST_WAIT_MILLIS)),
                                        peak.get(IN_USE),
                                        peak.get(WAITING),
                                        Words.dateAndTime(peak.at())));
    }

    public static String of(Change change) {
        return Words.dateAndTime(change.at()) + "  " + change.what();
    }

    /** Its headline, and then lines that are indented by two or four spaces. */
    public static List<String> of(Incident incident) {
        Scene scene = incident.worst();
        List<String> lines = new ArrayList<>(List.of(
                Words.dateAndTime(incident.at()) + "  " + length(incident),
                "  " + harm(incident),
                "  At its worst, at " + Words.time(scene.at()) + ": " + scene.cause()));
        for (Scene.Holders group : scene.holders()) {
            lines.add("  "
                    + HolderGroup.summary(
                            group.count(), scene.inUse(), group.activity(), group.longestMillis(), group.sql())
                    + (group.sql().isEmpty() && group.callers().isEmpty() ? "" : ":"));
            if (!group.sql().isEmpty()) {
                lines.add("    " + group.sql());
            }
            if (!group.callers().isEmpty()) {
                lines.add("    Borrowed by " + group.callers());
            }
        }
        return lines;
    }

    /** Such as "Incident of 2 min, until 03:14:05". */
    public static String length(Incident incident) {
        String lasted = Times.words(incident.end() - incident.at());
        String end = Words.time(incident.end());
        return switch (incident.state()) {
            case ENDED -> "Incident of " + lasted + ", until " + end;
            case GOING_ON -> "Incident of " + lasted + " so far, still going on at " + end;
            case CUT_SHORT -> "Incident of " + lasted + " or more, until the pool stopped";
        };
    }

    /** Whom it hit, as a sentence or two. */
    public static String harm(Incident incident) {
        List<String> parts = new ArrayList<>();
        addUnlessNone(parts, incident.timeouts(), "timed out");
        addUnlessNone(parts, incident.refusals(), "refused");
        addUnlessNone(parts, incident.waitedLong(), "waited " + Times.words(Incident.LONG_WAIT) + " or more");
        addUnlessNone(parts, incident.stillWaiting(), "still waiting");
        return "It hit " + count(incident.hit(), "borrower") + (parts.isEmpty() ? "" : ": ") + String.join(", ", parts)
                + "."
                + (incident.longestWaitMillis() == 0
                        ? ""
                        : " The longest wait was " + Times.words(incident.longestWaitMillis()) + ".");
    }

    private static void addUnlessNone(List<String> parts, long number, String words) {
        if (number > 0) {
            parts.add(number + " " + words);
        }
    }
}
