package io.bucketpool.console.tab;

import static java.util.stream.Collectors.joining;

import io.bucketpool.console.remote.Event;
import io.bucketpool.console.remote.Holding;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Resets;
import io.bucketpool.console.remote.SlowQuery;
import io.bucketpool.console.remote.Snapshot;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.awt.Dimension;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JList;
import javax.swing.JScrollPane;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;

/** The recent events, the borrowed connections, and the SQL that holds them, has been slow or has changed a session. */
final class ActivityPanel {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss");

    private final JTextArea events = Widgets.paragraph();
    private final JTextArea sql = Widgets.paragraph();
    private final JList<String> holders = Widgets.literal(new JList<>());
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
                        .sorted(Comparator.comparingLong(Event::sequence).reversed())
                        .map(event -> TIME.format(event.localTime()) + "  " + SafeText.message(event.message()))
                        .collect(joining("\n")));
        Widgets.update(sql, describeSql(reading));
        holdings = reading.snapshot().holdings();
        holders.setListData(holdings.stream()
                .map(Holding::slot)
                .map(slot -> " " + Times.words(slot.heldMillis()) + ": connection " + slot.name() + ", " + slot.holder()
                        + (slot.doing().isEmpty() ? "" : ", " + slot.doing()))
                .toArray(String[]::new));
        holders.setSelectedIndex(holdings.stream()
                .map(holding -> selection.is(holding.slot()))
                .toList()
                .indexOf(true));
    }

    void clear() {
        events.setText("");
        sql.setText("");
        holdings = List.of();
        holders.setListData(new String[0]);
    }

    private static String describeSql(Reading reading) {
        Snapshot pool = reading.snapshot();
        String held = pool.groups().stream()
                .map(group -> group.describe(pool.inUse()))
                .collect(joining("\n"));
        String slow = reading.slowQueries().stream().map(SlowQuery::describe).collect(joining("\n"));
        Resets resets = reading.sessionResets();
        String causes = resets.causes().stream().map(Resets.Cause::describe).collect(joining("\n"));
        return (held + section("The slowest statements:", slow) + section(resets.heading(), causes)).strip();
    }

    private static String section(String heading, String lines) {
        return lines.isEmpty() ? "" : "\n\n" + heading + "\n" + lines;
    }
}
