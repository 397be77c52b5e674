package io.bucketpool.console.tab;

import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolEvent;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.Holding;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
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

/** The pages that list a reading in full: its callers, its borrowed connections and its recent events. */
final class Lists {
    private final JTextArea events = Widgets.paragraph();
    private final JList<String> holders = Widgets.literal(new JList<>());
    private final CallersPanel callers = new CallersPanel();
    private List<Holding> holdings = List.of();

    Lists(Consumer<Selection> onSelect) {
        events.setName("events");
        events.setOpaque(true);
        events.setBorder(BorderFactory.createEmptyBorder(2, 6, 2, 6));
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
    }

    void addTo(JTabbedPane pages) {
        pages.addTab("Callers", callers.panel());
        pages.addTab("Holders", new JScrollPane(holders));
        pages.addTab("Events", new JScrollPane(events));
    }

    void show(Reading reading, Selection selection) {
        Widgets.update(
                events,
                reading.events().stream()
                        .sorted(Comparator.comparingLong(PoolEvent::sequence).reversed())
                        .map(event -> Words.time(event.epochMillis()) + "  " + SafeText.message(event.message()))
                        .collect(joining("\n")));
        callers.show(reading.snapshot().callers());
        holdings = Holding.allOf(reading.snapshot());
        holders.setListData(holdings.stream()
                .map(Holding::slot)
                .map(slot -> " " + Times.words(slot.heldMillis()) + ": connection " + Obstacle.name(slot) + ", "
                        + slot.holder() + (SlotWords.doing(slot).isEmpty() ? "" : ", " + SlotWords.doing(slot))
                        + (slot.sql().isEmpty() ? "" : ": " + SafeText.value(slot.sql())))
                .toArray(String[]::new));
        holders.setSelectedIndex(holdings.stream()
                .map(holding -> selection.is(holding.slot()))
                .toList()
                .indexOf(true));
    }

    void clear() {
        events.setText("");
        callers.clear();
        holdings = List.of();
        holders.setListData(new String[0]);
    }
}
