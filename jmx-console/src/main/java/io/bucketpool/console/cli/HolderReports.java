package io.bucketpool.console.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.Holding;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A pool's borrowed connections as lines for a terminal. */
final class HolderReports {
    private static final int MOST_GROUPS = 5;
    private static final int MOST_IDS = 12;

    /** A frame is left whole, since people and IDEs read it as one. */
    private static final Pattern FRAME = Pattern.compile("\\s*(at )?\\S+\\(.*\\)");

    private HolderReports() {}

    /** For {@code status}: the largest groups, each after a blank line. */
    static List<String> groups(PoolSnapshot pool) {
        List<HeldGroup> groups = HeldGroup.allOf(pool);
        List<String> lines = new ArrayList<>();
        for (HeldGroup group : groups.subList(0, Math.min(groups.size(), MOST_GROUPS))) {
            lines.addAll(List.of("", "  " + group.summary() + ":"));
            Stream.of(group.sql(), group.borrowedBy(), ids(group.slots()))
                    .filter(line -> !line.isEmpty())
                    .forEach(line -> lines.add("    " + line));
        }
        if (groups.size() > MOST_GROUPS) {
            lines.addAll(List.of("", "  The command holders lists the rest."));
        }
        HeldGroup.likelyBlocker(groups).ifPresent(hint -> lines.addAll(List.of("", "  " + hint)));
        return Wrap.lines(lines);
    }

    private static String ids(List<SlotSnapshot> slots) {
        return slots.stream()
                .limit(MOST_IDS)
                .sorted(Comparator.comparingLong(SlotSnapshot::connectionId))
                .map(SlotSnapshot::borrowId)
                .collect(joining(
                        " ",
                        slots.size() == 1 ? "Connection " : "Connections ",
                        slots.size() > MOST_IDS ? " and " + (slots.size() - MOST_IDS) + " more" : ""));
    }

    /**
     * Those that one caller has doing the same stand together, so that the SQL is given once. The longest held comes first.
     *
     * @param stacks gives the lines to show under a holder
     */
    static List<String> holders(Reading reading, Function<SlotSnapshot, Stream<String>> stacks) {
        List<Holding> holdings = Holding.allOf(reading.snapshot());
        List<String> lines = new ArrayList<>(
                Wrap.lines(reading.snapshot().name() + ": " + Words.count(holdings.size(), "connection") + " in use"));
        Map<List<String>, String> shownFor = new HashMap<>();
        for (List<Holding> alike : holdings.stream()
                .collect(groupingBy(holding -> heading(holding.slot()), LinkedHashMap::new, toList()))
                .values()) {
            lines.add("");
            lines.addAll(Wrap.lines(heading(alike.get(0).slot())));
            boolean running = alike.get(0).slot().activity() == SlotSnapshot.Activity.RUNNING;
            List<List<String>> table = NarrowTable.byRow(
                    List.of("CONNECTION", "HELD", running ? "RUNNING" : "IDLE", "BUCKET", "DATABASE ID", "THREAD"),
                    alike.stream().map(HolderReports::row).toList());
            lines.addAll(table.get(0));
            for (int i = 0; i < alike.size(); i++) {
                lines.addAll(table.get(i + 1));
                SlotSnapshot slot = alike.get(i).slot();
                List<String> stack = stacks.apply(slot).toList();
                String same = stack.size() > 1 ? shownFor.putIfAbsent(stack, Obstacle.name(slot)) : null;
                (same == null ? stack : List.of("The same stack as " + same + "."))
                        .stream()
                                .map(line -> "      " + line)
                                .forEach(line ->
                                        lines.addAll(FRAME.matcher(line).matches() ? List.of(line) : Wrap.lines(line)));
            }
        }
        return lines;
    }

    private static List<String> heading(SlotSnapshot slot) {
        String doing = switch (slot.activity()) {
            case NONE -> "In use";
            case RUNNING -> "Running";
            case IDLE -> "Idle";
            case IN_TRANSACTION -> "Idle in a transaction";
        };
        List<String> lines = new ArrayList<>();
        if (slot.sql().isEmpty()) {
            lines.add("  " + doing + ":");
        } else {
            lines.add("  " + doing + (slot.activity() == SlotSnapshot.Activity.RUNNING ? " this:" : " after this:"));
            lines.add("    " + slot.sql());
        }
        if (!slot.caller().isEmpty()) {
            lines.add("    Borrowed by " + slot.caller());
        }
        return lines;
    }

    private static List<String> row(Holding holding) {
        SlotSnapshot slot = holding.slot();
        return List.of(
                Obstacle.name(slot),
                Times.words(slot.heldMillis()),
                slot.activity() == SlotSnapshot.Activity.NONE ? "-" : Times.words(slot.activityMillis()),
                PoolWords.label(holding.bucket()),
                slot.remoteId().isEmpty() ? "-" : slot.remoteId(),
                slot.holder());
    }
}
