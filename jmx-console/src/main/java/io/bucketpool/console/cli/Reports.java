package io.bucketpool.console.cli;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.NodeNotes;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A reading as lines for a terminal. */
final class Reports {
    static final String NO_POOLS = "This server has no pools.";

    private Reports() {}

    /** One report for each pool, with a blank line between. */
    static <T> List<String> each(List<T> readings, Function<T, List<String>> report) {
        List<String> lines = new ArrayList<>();
        for (T reading : readings) {
            lines.addAll(lines.isEmpty() ? List.of() : List.of(""));
            lines.addAll(report.apply(reading));
        }
        return readings.isEmpty() ? List.of(NO_POOLS) : lines;
    }

    static List<String> nodes(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        if (!NodeWords.isCluster(pool)) {
            return List.of(pool.name() + ": one database server, since neither nodes nor nodesFile is set");
        }
        List<String> lines = new ArrayList<>(List.of(pool.name() + ": " + NodeWords.countServing(pool) + " of "
                + Words.count(pool.nodes().size(), "node") + " serving"));
        lines.addAll(nodeTable(pool));
        NodeNotes.of(pool).forEach(note -> lines.add("  " + note));
        return lines;
    }

    private static List<String> nodeTable(PoolSnapshot pool) {
        return Table.of(
                List.of(
                        "NODE",
                        "STATE",
                        "ROLE",
                        "BUCKETS",
                        "OPEN",
                        "IN USE",
                        "BORROWS",
                        "FINDING",
                        "LAG",
                        "TIMELINE",
                        "LAST ERROR"),
                pool.nodes().stream()
                        .map(node -> Stream.of(
                                        node.name(),
                                        NodeWords.state(node),
                                        NodeWords.label(node.role()),
                                        node.buckets(),
                                        node.open(),
                                        node.inUse(),
                                        node.borrows(),
                                        NodeWords.label(node.finding()),
                                        node.lagMillis() < 0 ? "-" : Times.words(node.lagMillis()),
                                        node.timeline().isEmpty() ? "-" : node.timeline(),
                                        node.lastError())
                                .map(String::valueOf)
                                .toList())
                        .toList());
    }

    static List<String> events(Reading reading) {
        List<String> lines = new ArrayList<>();
        lines.add(
                reading.snapshot().name() + ": " + Words.count(reading.events().size(), "recent event"));
        reading.events()
                .forEach(event -> lines.add("  " + Words.dateAndTime(event.epochMillis()) + "  " + event.message()));
        return lines;
    }
}
