package io.bucketpool.console.tab;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A pool's history, carried on to the present by the readings that came after its last step. */
final class Timeline {
    private static final long SHORTEST = 60_000;

    /** Readings that are further apart tell nothing of the time between them. */
    private static final long LONGEST_PAUSE = 10_000;

    /** It matters only while the history cannot be read. */
    private static final int MOST_LIVE = 3_600;

    /** The part to draw. Its steps end after {@code from}, and the first may begin before. */
    record View(long from, long to, PoolHistory history) {}

    private PoolHistory history = PoolHistory.empty("");

    /** By this machine's clock. */
    private final List<Step> live = new ArrayList<>();

    private long lastReading;

    /** By how much the server's clock is ahead of this machine's. It may be negative. */
    private long ahead;

    /** By the server's clock. */
    private long recalledAt;

    PoolHistory history() {
        return history;
    }

    void add(long millis, PoolSnapshot pool) {
        Map<Measure, Long> values = Map.of(
                Measure.IN_USE, (long) pool.inUse(),
                Measure.OPEN, (long) pool.open(),
                Measure.MAXIMUM, (long) pool.effectiveMaxPoolSize(),
                Measure.WAITING, (long) pool.waiting());
        long at = millis >= lastReading && millis - lastReading <= LONGEST_PAUSE ? lastReading : millis;
        int last = live.size() - 1;
        if (last >= 0 && live.get(last).end() == at && live.get(last).values().equals(values)) {
            at = live.remove(last).at();
        } else if (live.size() == MOST_LIVE) {
            live.remove(0);
        }
        live.add(new Step(at, millis, values));
        lastReading = millis;
    }

    void recall(long millis, HistoryReading latest) {
        history = latest.history();
        ahead = latest.now() - millis;
        recalledAt = latest.now();
        long recorded = recordedUntil();
        live.removeIf(step -> step.end() + ahead < recorded);
    }

    /** The present, by the server's clock. */
    long now() {
        return Math.max(lastReading + ahead, recalledAt);
    }

    /** A history that is shorter than the span is stretched to fill it. */
    View view(long span) {
        List<Step> steps = new ArrayList<>(history.steps());
        long recorded = recordedUntil();
        boolean first = true;
        for (Step step : live) {
            // The step that is under way is not in the history, and in a pool at rest it may have begun hours ago.
            long at = first && recorded > 0 ? recorded : Math.max(recorded, step.at() + ahead);
            if (step.end() + ahead >= at) {
                steps.add(new Step(at, step.end() + ahead, step.values()));
                first = false;
            }
        }
        PoolHistory whole =
                new PoolHistory(history.pool(), history.setup(), steps, history.incidents(), history.changes());
        long to = now();
        long from = Math.min(to - SHORTEST, Math.max(to - span, whole.start()));
        return new View(from, to, whole.since(from));
    }

    /** When the step that is under way began, or 0. Records that a clock has left in the future do not count. */
    private long recordedUntil() {
        LongStream ends = history.steps().stream().mapToLong(Step::end);
        LongStream starts = history.changes().stream()
                .filter(change -> change.kind() == Change.Kind.STARTED)
                .mapToLong(Change::at);
        return LongStream.concat(ends, starts)
                .filter(time -> time <= recalledAt)
                .max()
                .orElse(0);
    }
}
