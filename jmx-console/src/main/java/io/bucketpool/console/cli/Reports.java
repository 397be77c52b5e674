package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.SettingReading;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.console.words.Holding;
import io.bucketpool.console.words.NodeNotes;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A reading as lines for a terminal. */
final class Reports {
    static final String NO_POOLS = "This server has no pools.";

    private static final int WIDEST_MAP = 64;
    private static final int MOST_IN_STATUS = 5;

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

    static List<String> status(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        List<String> lines = new ArrayList<>(List.of(
                pool.name() + ": " + Diagnosis.of(reading).text(),
                "  " + PoolWords.gauges(pool),
                "  " + PoolWords.service(reading)));
        if (reading.liveCredentials()) {
            lines.add("  " + PoolWords.LIVE_CREDENTIALS);
        }
        List<String> steering = CallerReports.steering(pool);
        if (!steering.isEmpty()) {
            lines.add("");
            lines.addAll(steering);
        }
        lines.addAll(groups(pool));
        SessionResets resets = reading.sessionResets();
        for (List<String> section : List.of(
                firstFew(PoolWords.SLOW_QUERIES, reading.slowQueries(), PoolWords::slowQuery),
                firstFew(PoolWords.resets(resets), resets.causes(), PoolWords::resetCause),
                nodeTable(pool),
                bucketTable(pool.buckets()),
                settings(reading))) {
            if (!section.isEmpty()) {
                lines.add("");
                lines.addAll(section);
            }
        }
        return lines;
    }

    private static <T> List<String> firstFew(String heading, List<T> all, Function<T, String> line) {
        Stream<String> lines = all.stream().limit(MOST_IN_STATUS).map(each -> "    " + line.apply(each));
        return all.isEmpty()
                ? List.of()
                : Stream.concat(Stream.of("  " + heading), lines).toList();
    }

    private static List<String> bucketTable(List<BucketSnapshot> buckets) {
        List<String> lines = new ArrayList<>(Table.of(
                List.of("POSITION", "BUCKET", "CONNECTIONS", "WINDOW", "WHY"),
                buckets.stream().map(bucket -> row(bucket, buckets)).toList()));
        if (!lines.isEmpty()) {
            lines.add(SlotWords.LEGEND.stream()
                    .map(state -> mark(state) + " " + SlotWords.label(state))
                    .collect(joining("  ", "  (", ")")));
        }
        return lines;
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

    private static List<String> groups(PoolSnapshot pool) {
        List<HolderGroup> groups = Holding.groupsOf(pool);
        List<String> lines = new ArrayList<>();
        for (HolderGroup group : groups.subList(0, Math.min(groups.size(), MOST_IN_STATUS))) {
            lines.addAll(List.of("", "  " + group.summary(pool.inUse()) + ":"));
            if (!group.sql().isEmpty()) {
                lines.add("    " + group.sql());
            }
            lines.add(group.holders().stream()
                    .map(holder -> BorrowId.parse(holder.borrowId()))
                    .sorted(Comparator.comparingLong(BorrowId::connection))
                    .map(String::valueOf)
                    .collect(joining(" ", group.holders().size() == 1 ? "    Connection " : "    Connections ", "")));
        }
        if (groups.size() > MOST_IN_STATUS) {
            lines.addAll(List.of("", "  The command holders lists the rest."));
        }
        likelyBlocker(groups)
                .ifPresent(idle -> lines.addAll(List.of(
                        "",
                        "  Connection " + idle.borrowId() + " has been idle in its transaction since before the running"
                                + " statements began, so they may be waiting for its locks.")));
        return lines;
    }

    /** The pool cannot see locks, so this goes by time alone. Statements that are merely quick are no sign. */
    private static Optional<HolderGroup.Holder> likelyBlocker(List<HolderGroup> groups) {
        long running =
                longestOf(groups, "RUNNING").map(HolderGroup.Holder::millis).orElse(0L);
        return longestOf(groups, "IN_TRANSACTION").filter(idle -> running >= 1_000 && idle.millis() >= running);
    }

    private static Optional<HolderGroup.Holder> longestOf(List<HolderGroup> groups, String activity) {
        return groups.stream()
                .map(group -> group.holders().get(0))
                .filter(holder -> holder.activity().equals(activity))
                .max(Comparator.comparingLong(HolderGroup.Holder::millis));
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
            lines.add("  " + reading.tuningProblem());
        }
        if (rows.isEmpty()) {
            lines.add("  The settings are as configured.");
        } else {
            lines.add(
                    reading.settings().stream().anyMatch(SettingReading::onlyLive)
                            ? "  What is only live is lost at a restart, unless you save it:"
                            : "  These are saved, and will outlast a restart:");
            lines.addAll(Table.of(List.of("SETTING", "NOW", "CONFIGURED", "SAVED", "STANDING"), rows));
        }
        return lines;
    }

    /** @param stacks gives the lines to show under a holder */
    static List<String> holders(Reading reading, Function<SlotSnapshot, Stream<String>> stacks) {
        List<Holding> holdings = Holding.allOf(reading.snapshot());
        List<String> lines = new ArrayList<>();
        lines.add(reading.snapshot().name() + ": " + Words.count(holdings.size(), "connection") + " in use");
        if (!holdings.isEmpty()) {
            List<String> table = Table.of(
                    List.of("CONNECTION", "BUCKET", "HELD", "DATABASE ID", "DOING", "THREAD", "CALLER", "SQL"),
                    holdings.stream().map(Reports::row).toList());
            lines.add(table.get(0));
            Map<List<String>, String> shownFor = new HashMap<>();
            for (int i = 0; i < holdings.size(); i++) {
                lines.add(table.get(i + 1));
                SlotSnapshot slot = holdings.get(i).slot();
                List<String> stack = stacks.apply(slot).toList();
                String same = stack.size() > 1 ? shownFor.putIfAbsent(stack, Obstacle.name(slot)) : null;
                (same == null ? stack : List.of("The same stack as " + same + "."))
                        .forEach(frame -> lines.add("      " + frame));
            }
        }
        return lines;
    }

    static List<String> nodes(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        if (!NodeWords.isCluster(pool)) {
            return List.of(pool.name() + ": one database server, since nodes is not set");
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

    private static List<String> row(Holding holding) {
        SlotSnapshot slot = holding.slot();
        return List.of(
                Obstacle.name(slot),
                PoolWords.label(holding.bucket()),
                Times.words(slot.heldMillis()),
                slot.remoteId().isEmpty() ? "-" : slot.remoteId(),
                SlotWords.doing(slot).isEmpty() ? "-" : SlotWords.doing(slot),
                slot.holder(),
                slot.caller().isEmpty() ? "-" : slot.caller(),
                slot.sql());
    }
}
