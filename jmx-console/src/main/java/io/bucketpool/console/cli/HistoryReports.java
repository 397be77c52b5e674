package io.bucketpool.console.cli;

import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.internal.history.Adviser;
import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.SizeAdvice;
import io.bucketpool.internal.history.Step;
import io.bucketpool.internal.history.Story;
import io.bucketpool.internal.text.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A history for people and for programs. The advice always comes from the whole of it.
 *
 * @param span how far back to go from the present
 */
record HistoryReports(long span) {

    List<String> text(HistoryReading reading) {
        long since = reading.now() - span;
        PoolHistory shown = reading.history().since(since);
        List<String> lines = new ArrayList<>();
        lines.add(
                shown.end() == 0
                        ? shown.pool() + ": nothing was recorded in that time."
                        : "%s: %s, from %s to %s %s"
                                .formatted(
                                        shown.pool(),
                                        Words.count(shown.incidents().size(), "incident"),
                                        Words.dateAndTime(Math.max(since, shown.start())),
                                        Words.dateAndTime(shown.end()),
                                        ZoneId.systemDefault().getId()));
        Story.summary(shown).ifPresent(summary -> lines.add("  " + summary));
        if (!reading.problem().isEmpty()) {
            lines.add("  " + reading.problem());
        }
        lines.add("");
        Stream.<Entry>concat(shown.changes().stream(), shown.incidents().stream())
                .sorted(Comparator.comparingLong(Entry::at))
                .forEach(entry -> lines.addAll(
                        entry instanceof Incident incident ? Story.of(incident) : List.of(Story.of((Change) entry))));
        SizeAdvice advice = Adviser.advise(reading.history());
        lines.addAll(List.of("", "Advice on size:"));
        advice.findings().forEach(finding -> lines.add("  " + finding));
        return Stream.concat(
                        Wrap.lines(lines).stream(),
                        advice.command().isEmpty() ? Stream.empty() : Stream.of("    " + advice.command()))
                .toList();
    }

    /** The records give their names to the output, so those names are public. */
    Map<String, Object> json(HistoryReading reading) {
        PoolHistory shown = reading.history().since(reading.now() - span);
        Map<String, Object> pool = new LinkedHashMap<>();
        pool.put("name", shown.pool());
        pool.put("problem", reading.problem());
        pool.put("incidents", shown.incidents());
        pool.put("changes", shown.changes());
        pool.put("advice", Adviser.advise(reading.history()));
        pool.put("steps", shown.steps().stream().map(HistoryReports::figures).toList());
        return pool;
    }

    private static Map<String, Long> figures(Step step) {
        Map<String, Long> values = new LinkedHashMap<>();
        values.put("at", step.at());
        values.put("end", step.end());
        for (Measure measure : Measure.values()) {
            values.put(measure.key, step.get(measure));
        }
        return values;
    }
}
