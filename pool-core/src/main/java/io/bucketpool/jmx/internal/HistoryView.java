package io.bucketpool.jmx.internal;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.history.Adviser;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Story;
import io.bucketpool.jmx.internal.contract.PoolMXBean;
import io.bucketpool.metrics.internal.Figure;
import io.bucketpool.metrics.internal.PoolReading;
import java.time.Instant;
import java.util.function.Function;
import java.util.stream.Stream;

/** The history as attributes, so that a user who may only read has it too. */
final class HistoryView {
    private HistoryView() {}

    static Stream<Figure<PoolReading>> figures() {
        Function<PoolReading, PoolHistory> history =
                reading -> Internals.engine(reading.pool).history.read();
        return Stream.of(
                Figure.ofLines(
                        "Incidents",
                        "The times in the last week when borrowers waited long or failed, with what held the pool. Oldest first.",
                        history.andThen(all -> all.incidents().stream().flatMap(each -> Story.of(each).stream()))),
                Figure.ofLines(
                        "Changes",
                        "The changes, operations and starts of the last week, with who made each. Oldest first.",
                        history.andThen(all -> all.changes().stream().map(Story::of))),
                Figure.ofLines(
                        "SizeAdvice",
                        "What size the pool needed in the last week, with the evidence.",
                        history.andThen(all -> Adviser.advise(all).lines().stream())),
                Figure.ofText(
                        PoolMXBean.HISTORY,
                        "The whole history as its file has it, for the console.",
                        history.andThen(HistoryFormat::write)),
                Figure.ofText(
                        PoolMXBean.CLOCK,
                        "The present time in UTC, by the clock that dates the history.",
                        reading -> Instant.now()),
                Figure.ofText(
                        PoolMXBean.HISTORY_PROBLEM,
                        "Why the history is not kept in its file. Empty if nothing is wrong.",
                        reading -> Internals.engine(reading.pool).history.problem()));
    }
}
