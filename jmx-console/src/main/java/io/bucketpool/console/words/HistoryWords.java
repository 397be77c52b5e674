package io.bucketpool.console.words;

import io.bucketpool.internal.history.Adviser;
import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.SizeAdvice;
import io.bucketpool.internal.history.Story;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Parts of a history, as headings over indented lines. The latest comes first. */
public final class HistoryWords {
    private static final int MOST_CHANGES = 30;
    private static final int MOST_OPERATIONS = 10;
    private static final int MOST_INCIDENTS = 10;

    /** A change that comes so soon after an incident is likely an answer to it. */
    private static final long AFTERMATH = 60_000;

    private HistoryWords() {}

    /** The totals and the changes since a time, and the advice, which comes from the whole history. */
    public static List<String> overview(PoolHistory whole, long since, String period) {
        PoolHistory shown = whole.since(since);
        int earlier = whole.incidents().size() - shown.incidents().size();
        List<String> lines = new ArrayList<>();
        lines.add(Words.count(shown.incidents().size(), "incident") + " in the last " + period
                + (earlier == 0 ? "" : ", and " + earlier + " before")
                + (whole.incidents().isEmpty() ? "" : ". Click one for its story."));
        Story.summary(shown).ifPresent(summary -> lines.add("  " + summary));
        SizeAdvice advice = Adviser.advise(whole);
        lines.add("Advice on size");
        advice.findings().forEach(finding -> lines.add("  " + finding));
        if (!advice.command().isEmpty()) {
            lines.add("    " + advice.command());
        }
        lines.addAll(changes("Changes", shown.changes()));
        return lines;
    }

    /** The incidents and changes that began at these times. Empty if there are none. */
    public static List<String> stories(PoolHistory history, Set<Long> times) {
        List<String> lines = new ArrayList<>();
        List<Incident> incidents = history.incidents().stream()
                .filter(incident -> times.contains(incident.at()))
                .toList();
        incidents.stream()
                .sorted(Comparator.comparingLong(Incident::at).reversed())
                .limit(MOST_INCIDENTS)
                .forEach(incident -> {
                    lines.addAll(Story.of(incident));
                    lines.addAll(changes(
                            "Changes during it, or just after",
                            history.changes().stream()
                                    .filter(change ->
                                            change.at() >= incident.at() && change.at() <= incident.end() + AFTERMATH)
                                    .toList()));
                });
        lines.addAll(rest(incidents.size() - MOST_INCIDENTS));
        lines.addAll(changes(
                "What was done",
                history.changes().stream()
                        .filter(change -> times.contains(change.at()))
                        .toList()));
        return lines;
    }

    /** Operations are counted apart, since one on a group of holders makes a record for each. */
    private static List<String> changes(String heading, List<Change> changes) {
        List<String> lines = new ArrayList<>(changes.isEmpty() ? List.of() : List.of(heading));
        int operations = 0;
        int others = 0;
        for (int i = changes.size() - 1; i >= 0; i--) {
            Change change = changes.get(i);
            if (change.kind() == Change.Kind.OPERATION ? ++operations <= MOST_OPERATIONS : ++others <= MOST_CHANGES) {
                lines.add("  " + Story.of(change));
            }
        }
        lines.addAll(rest(changes.size() + 1L - Math.max(1, lines.size())));
        return lines;
    }

    private static List<String> rest(long count) {
        return count > 0 ? List.of("  The command history tells of " + count + " more.") : List.of();
    }
}
