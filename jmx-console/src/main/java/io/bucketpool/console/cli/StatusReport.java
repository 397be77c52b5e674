package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.SettingReading;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.text.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** What {@code status} prints: what is wrong, what holds the pool, and then the rest. */
final class StatusReport {
    private static final int WIDEST_MAP = 64;
    private static final int MOST_IN_STATUS = 5;

    private StatusReport() {}

    static List<String> lines(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        List<String> lines = new ArrayList<>(Wrap.lines(List.of(
                pool.name() + ": " + Diagnosis.of(reading).text(),
                "  " + PoolWords.gauges(pool),
                "  " + PoolWords.service(reading))));
        if (reading.liveCredentials()) {
            lines.addAll(Wrap.lines("  " + PoolWords.LIVE_CREDENTIALS));
        }
        lines.addAll(HolderReports.groups(pool));
        SessionResets resets = reading.sessionResets();
        for (List<String> section : List.of(
                CallerReports.steering(pool),
                nodes(pool.nodes()),
                firstFew(PoolWords.SLOW_QUERIES, reading.slowQueries(), PoolWords::slowQuery),
                firstFew(PoolWords.resets(resets), resets.causes(), PoolWords::resetCause),
                settings(reading),
                bucketTable(pool.buckets()))) {
            if (!section.isEmpty()) {
                lines.add("");
                lines.addAll(section);
            }
        }
        return lines;
    }

    /** The command {@code nodes} has further columns. */
    private static List<String> nodes(List<NodeSnapshot> nodes) {
        List<String> lines = new ArrayList<>(NarrowTable.of(
                List.of("NODE", "STATE", "ROLE", "IN USE", "LAG", "FINDING"),
                nodes.stream()
                        .map(node -> List.of(
                                node.name(),
                                NodeWords.state(node),
                                NodeWords.label(node.role()),
                                String.valueOf(node.inUse()),
                                node.lagMillis() < 0 ? "-" : Times.words(node.lagMillis()),
                                NodeWords.label(node.finding())))
                        .toList()));
        nodes.stream()
                .filter(node -> !node.lastError().isEmpty())
                .forEach(node ->
                        lines.addAll(Wrap.lines("  The last error of " + node.name() + " was " + node.lastError())));
        return lines;
    }

    private static <T> List<String> firstFew(String heading, List<T> all, Function<T, String> line) {
        Stream<String> lines = all.stream().limit(MOST_IN_STATUS).map(each -> "    " + line.apply(each));
        return all.isEmpty()
                ? List.of()
                : Wrap.lines(Stream.concat(Stream.of("  " + heading), lines).toList());
    }

    private static List<String> bucketTable(List<BucketSnapshot> buckets) {
        List<String> lines = new ArrayList<>(NarrowTable.of(
                List.of("POSITION", "BUCKET", "CONNECTIONS", "WINDOW", "WHY"),
                buckets.stream().map(bucket -> row(bucket, buckets)).toList()));
        if (!lines.isEmpty()) {
            lines.add(SlotWords.LEGEND.stream()
                    .map(state -> mark(state) + " " + SlotWords.label(state))
                    .collect(joining("  ", "  ", "")));
        }
        return lines;
    }

    private static List<String> row(BucketSnapshot bucket, List<BucketSnapshot> all) {
        return List.of(
                bucket.state() == BucketSnapshot.State.RECLAIMED ? "-" : String.valueOf(bucket.position()),
                PoolWords.label(bucket),
                bucket.slots().size() > WIDEST_MAP
                        ? bucket.inUse() + " in use, " + bucket.idle() + " idle"
                        : bucket.slots().stream()
                                .map(slot -> mark(slot.state()))
                                .collect(joining()),
                bucket.inWindow() ? "yes" : "",
                PoolWords.verdict(bucket, all));
    }

    private static String mark(SlotSnapshot.State state) {
        return switch (state) {
            case IDLE -> "o";
            case IN_USE -> "#";
            case LONG_HELD -> "L";
            case CONNECTING -> "+";
            case CHECKING -> "?";
            case CLOSING -> "x";
            case EMPTY -> ".";
        };
    }

    private static List<String> settings(Reading reading) {
        List<List<String>> rows = reading.settings().stream()
                .filter(setting -> setting.changed() || setting.saved() != null)
                .map(setting -> List.of(
                        setting.name(),
                        setting.value().toString(),
                        setting.configured().toString(),
                        Objects.toString(setting.saved(), "-"),
                        setting.standing()))
                .toList();
        List<String> lines = new ArrayList<>();
        if (!reading.tuningProblem().isEmpty()) {
            lines.addAll(Wrap.lines("  " + reading.tuningProblem()));
        }
        if (rows.isEmpty()) {
            lines.add("  The settings are as configured.");
        } else {
            lines.add(
                    reading.settings().stream().anyMatch(SettingReading::onlyLive)
                            ? "  What is only live is lost at a restart, unless you save it:"
                            : "  These are saved, and will outlast a restart:");
            lines.addAll(NarrowTable.of(List.of("SETTING", "NOW", "CONFIGURED", "SAVED", "STANDING"), rows));
        }
        return lines;
    }
}
