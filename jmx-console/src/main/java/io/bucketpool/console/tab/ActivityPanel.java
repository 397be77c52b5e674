package io.bucketpool.console.tab;

import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.Holding;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.awt.Dimension;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JList;
import javax.swing.JScrollPane;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;

/** The recent events, the borrowed connections, their callers, and the SQL that holds them, is slow or changes a session. */
final class ActivityPanel {
    private final JTextArea events = Widgets.paragraph();
    private final JTextArea sql = Widgets.paragraph();
    private final JList<String> holders = Widgets.literal(new JList<>());
    private final CallersPanel callers = new CallersPanel();
    private final JTabbedPane panel = Widgets.literal(new JTabbedPane());
    private List<Holding> holdings = List.of();

    ActivityPanel(Consumer<Selection> onSelect) {
        events.setName("events");
        sql.setName("sql");
        for (JTextArea text : List.of(events, sql)) {
            text.setOpaque(true);
            text.setBorder(BorderFactory.createEmptyBorder(2, 6, 2, 6));
        }
        holders.setCellRenderer(Widgets.literal(new DefaultListCellRenderer()));
        holders.addMouseListener(new MouseAdapter() {
            @Override
            public void mousePressed(MouseEvent event) {
                int index = holders.locationToIndex(event.getPoint());
                if (index >= 0) {
                    Holding holding = holdings.get(index);
                    onSelect.accept(
                            new Selection(holding.bucket().id(), holding.slot().connectionId()));
                }
            }
        });
        panel.addTab("Events", new JScrollPane(events));
        panel.addTab("Holders", new JScrollPane(holders));
        panel.addTab("Callers", callers.panel());
        panel.addTab("SQL", new JScrollPane(sql));
        panel.setPreferredSize(new Dimension(300, 170));
    }

    JTabbedPane panel() {
        return panel;
    }

    void show(Reading reading, Selection selection) {
        Widgets.update(
                events,
                reading.events().stream()
                        .sorted(Comparator.comparingLong(PoolEvent::sequence).reversed())
                        .map(event -> Words.time(event.epochMillis()) + "  " + SafeText.message(event.message()))
                        .collect(joining("\n")));
        Widgets.update(sql, describeSql(reading));
        callers.show(reading.snapshot().callers());
        holdings = Holding.allOf(reading.snapshot());
        holders.setListData(holdings.stream()
                .map(Holding::slot)
                .map(slot -> " " + Times.words(slot.heldMillis()) + ": connection " + Obstacle.name(slot) + ", "
                        + slot.holder() + (SlotWords.doing(slot).isEmpty() ? "" : ", " + SlotWords.doing(slot)))
                .toArray(String[]::new));
        holders.setSelectedIndex(holdings.stream()
                .map(holding -> selection.is(holding.slot()))
                .toList()
                .indexOf(true));
    }

    void clear() {
        events.setText("");
        sql.setText("");
        callers.clear();
        holdings = List.of();
        holders.setListData(new String[0]);
    }

    private static String describeSql(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        String held = Holding.groupsOf(pool).stream()
                .map(group -> group.describe(pool.inUse()))
                .collect(joining("\n"));
        String slow = reading.slowQueries().stream().map(PoolWords::slowQuery).collect(joining("\n"));
        SessionResets resets = reading.sessionResets();
        String causes = resets.causes().stream().map(PoolWords::resetCause).collect(joining("\n"));
        return (held + section(PoolWords.SLOW_QUERIES, slow) + section(PoolWords.resets(resets), causes)).strip();
    }

    private static String section(String heading, String lines) {
        return lines.isEmpty() ? "" : "\n\n" + heading + "\n" + lines;
    }
}
