package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;

import io.bucketpool.console.remote.Bucket;
import io.bucketpool.console.remote.Diagnosis;
import io.bucketpool.console.remote.Holding;
import io.bucketpool.console.remote.Node;
import io.bucketpool.console.remote.NodeNotes;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Resets;
import io.bucketpool.console.remote.SettingReading;
import io.bucketpool.console.remote.Slot;
import io.bucketpool.console.remote.Snapshot;
import io.bucketpool.console.remote.Words;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A reading as lines for a terminal. */
final class Reports {
    static final String NO_POOLS = "This server has no pools.";

    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    private static final int WIDEST_MAP = 64;
    private static final int MOST_IN_STATUS = 5;

    private Reports() {}

    /** One report for each pool, with a blank line between. */
    static List<String> each(List<Reading> readings, Function<Reading, List<String>> report) {
        List<String> lines = new ArrayList<>();
        for (Reading reading : readings) {
            lines.addAll(lines.isEmpty() ? List.of() : List.of(""));
            lines.addAll(report.apply(reading));
        }
        return readings.isEmpty() ? List.of(NO_POOLS) : lines;
    }

    static List<String> status(Reading reading) {
        List<String> lines = new ArrayList<>(List.of(
                reading.snapshot().name() + ": " + Diagnosis.of(reading).text(),
                "  " + reading.gauges(),
                "  " + reading.service()));
        if (reading.liveCredentials()) {
            lines.add("  " + Reading.LIVE_CREDENTIALS);
        }
        lines.addAll(groups(reading.snapshot()));
        if (!reading.slowQueries().isEmpty()) {
            lines.addAll(List.of("", "  The slowest statements:"));
            reading.slowQueries().stream().limit(MOST_IN_STATUS).forEach(query -> lines.add("    " + query.describe()));
        }
        Resets resets = reading.sessionResets();
        if (!resets.causes().isEmpty()) {
            lines.addAll(List.of("", "  " + resets.heading()));
            resets.causes().stream().limit(MOST_IN_STATUS).forEach(cause -> lines.add("    " + cause.describe()));
        }
        if (!reading.snapshot().nodes().isEmpty()) {
            lines.add("");
            lines.addAll(nodeTable(reading.snapshot()));
        }
        List<Bucket> buckets = reading.snapshot().buckets();
        if (!buckets.isEmpty()) {
            lines.add("");
            lines.addAll(table(
                    List.of("POSITION", "BUCKET", "CONNECTIONS", "WINDOW", "WHY"),
                    buckets.stream().map(bucket -> row(bucket, buckets)).toList()));
            lines.add(Arrays.stream(Slot.State.values())
                    .map(state -> state.mark() + " " + state.label())
                    .collect(joining("  ", "  (", ")")));
        }
        lines.add("");
        lines.addAll(settings(reading));
        return lines;
    }

    private static List<String> groups(Snapshot pool) {
        List<HolderGroup> groups = pool.groups();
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
        return lines;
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
            lines.addAll(table(List.of("SETTING", "NOW", "CONFIGURED", "SAVED", "STANDING"), rows));
        }
        return lines;
    }

    /** @param stacks gives the lines to show under a holder */
    static List<String> holders(Reading reading, Function<Slot, Stream<String>> stacks) {
        List<Holding> holdings = reading.snapshot().holdings();
        List<String> lines = new ArrayList<>();
        lines.add(reading.snapshot().name() + ": " + Words.count(holdings.size(), "connection") + " in use");
        if (!holdings.isEmpty()) {
            List<String> table = table(
                    List.of("CONNECTION", "BUCKET", "HELD", "DATABASE ID", "DOING", "THREAD", "SQL"),
                    holdings.stream().map(Reports::row).toList());
            lines.add(table.get(0));
            for (int i = 0; i < holdings.size(); i++) {
                lines.add(table.get(i + 1));
                stacks.apply(holdings.get(i).slot()).forEach(frame -> lines.add("      " + frame));
            }
        }
        return lines;
    }

    static List<String> nodes(Reading reading) {
        Snapshot pool = reading.snapshot();
        if (pool.nodes().isEmpty()) {
            return List.of(pool.name() + ": one database server, since nodes is not set");
        }
        long serving = pool.nodes().stream().filter(Node::serving).count();
        List<String> lines = new ArrayList<>(List.of(
                pool.name() + ": " + serving + " of " + Words.count(pool.nodes().size(), "node") + " serving"));
        lines.addAll(nodeTable(pool));
        NodeNotes.of(pool).forEach(note -> lines.add("  " + note));
        return lines;
    }

    private static List<String> nodeTable(Snapshot pool) {
        return table(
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
                                        node.stateLabel(),
                                        node.roleLabel(),
                                        node.buckets(),
                                        node.open(),
                                        node.inUse(),
                                        node.borrows(),
                                        node.findingLabel(),
                                        node.lagLabel(),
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
        reading.events().forEach(event -> lines.add("  " + WHEN.format(event.localTime()) + "  " + event.message()));
        return lines;
    }

    private static List<String> row(Bucket bucket, List<Bucket> all) {
        return List.of(
                bucket.reclaimed() ? "-" : String.valueOf(bucket.position()),
                bucket.label(),
                bucket.slots().size() > WIDEST_MAP
                        ? bucket.inUse() + " in use, " + bucket.idle() + " idle"
                        : bucket.slots().stream()
                                .map(slot -> String.valueOf(slot.state().mark()))
                                .collect(joining()),
                bucket.inWindow() ? "yes" : "",
                bucket.verdictAmong(all));
    }

    private static List<String> row(Holding holding) {
        Slot slot = holding.slot();
        return List.of(
                slot.name(),
                holding.bucket().label(),
                Times.words(slot.heldMillis()),
                slot.remoteId().isEmpty() ? "-" : slot.remoteId(),
                slot.doing().isEmpty() ? "-" : slot.doing(),
                slot.holder(),
                slot.sql());
    }

    private static List<String> table(List<String> headings, List<List<String>> body) {
        List<List<String>> rows = new ArrayList<>(List.of(headings));
        rows.addAll(body);
        String format = IntStream.range(0, headings.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "  %-" + width + "s")
                .collect(joining());
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
