package io.bucketpool.console.tab;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.CallerWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.text.Words;
import java.awt.Dimension;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.swing.JScrollPane;

/** What holds the pool: its largest groups of holders, and under them the SQL that has been slow or has changed a session. */
final class GroupsPanel {
    private static final int MOST_GROUPS = 8;

    private final Outline heading = new Outline("groups");
    private final Outline notes = new Outline("sql");
    private final List<GroupCard> cards;
    private final JScrollPane panel;

    GroupsPanel(Controls controls) {
        cards = Stream.generate(() -> new GroupCard(controls))
                .limit(MOST_GROUPS)
                .toList();
        Column column = new Column(heading.panel());
        cards.forEach(card -> column.add(card.panel()));
        column.add(notes.panel());
        panel = column.scrolling();
        panel.setPreferredSize(new Dimension(680, 290));
        panel.setMinimumSize(new Dimension(380, 100));
    }

    JScrollPane panel() {
        return panel;
    }

    void show(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        List<HeldGroup> groups = HeldGroup.allOf(pool);
        List<String> top = new ArrayList<>(List.of("What holds the pool"));
        if (groups.isEmpty()) {
            top.add(
                    pool.inUse() == 0
                            ? "  No connection is in use."
                            : "  The list of holders has " + Words.count(pool.inUse(), "connection") + ".");
        }
        HeldGroup.likelyBlocker(groups).ifPresent(hint -> top.add("  " + hint));
        heading.show(top);
        for (int i = 0; i < cards.size(); i++) {
            if (i < groups.size()) {
                cards.get(i).show(groups.get(i), pool);
            } else {
                cards.get(i).hide();
            }
        }
        List<String> lines = new ArrayList<>();
        if (groups.size() > MOST_GROUPS) {
            lines.add("  The list of holders has the rest.");
        }
        pool.callers().limits().forEach(limit -> lines.add("  " + CallerWords.limit(limit)));
        SessionResets resets = reading.sessionResets();
        section(
                lines,
                PoolWords.SLOW_QUERIES,
                reading.slowQueries().stream().map(PoolWords::slowQuery).toList());
        section(
                lines,
                PoolWords.resets(resets),
                resets.causes().stream().map(PoolWords::resetCause).toList());
        notes.show(lines);
    }

    void clear() {
        heading.show(List.of());
        cards.forEach(GroupCard::hide);
        notes.show(List.of());
    }

    private static void section(List<String> lines, String title, List<String> statements) {
        if (!statements.isEmpty()) {
            lines.add(title);
            statements.forEach(statement -> lines.add("    " + statement));
        }
    }
}
