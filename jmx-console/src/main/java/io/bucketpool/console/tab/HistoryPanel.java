package io.bucketpool.console.tab;

import static java.util.stream.Collectors.toCollection;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.console.words.HistoryWords;
import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.text.SafeText;
import java.awt.BorderLayout;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.Insets;
import java.awt.Point;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import javax.swing.JToggleButton;
import org.jspecify.annotations.Nullable;

/** The chart, beside the story of what is chosen in it. While nothing is, that side has the totals and the advice. */
final class HistoryPanel {
    private enum Span {
        HOUR("Hour", Duration.ofHours(1)),
        DAY("Day", Duration.ofDays(1)),
        WEEK("Week", Duration.ofDays(7));

        final String label;
        final long millis;

        Span(String label, Duration length) {
            this.label = label;
            this.millis = length.toMillis();
        }
    }

    private final Chart chart = new Chart(this::choose);
    private final Outline story = new Outline("story");
    private final JScrollPane scroll = story.panel().scrolling();
    private final JTextArea problem = Widgets.paragraph();
    private final Map<Span, JToggleButton> spans = new EnumMap<>(Span.class);
    private final JButton earlier = Widgets.button("‹ Earlier", () -> goTo(neighbour(false)));
    private final JButton later = Widgets.button("Later ›", () -> goTo(neighbour(true)));
    private final JButton overview = Widgets.button("Summary and advice", () -> choose(Set.of()));
    private final JSplitPane panel;
    private Timeline timeline = new Timeline();
    private Span span = Span.HOUR;
    private Set<Long> chosen = Set.of();
    private boolean recalled;

    HistoryPanel() {
        JPanel tools = Widgets.row();
        for (Span each : Span.values()) {
            JToggleButton button = Widgets.literal(new JToggleButton(each.label));
            button.setMargin(new Insets(2, 8, 2, 8));
            button.addActionListener(event -> {
                span = each;
                tell();
            });
            spans.put(each, button);
            tools.add(button);
        }
        for (Series series : Series.ALL) {
            JLabel entry = Widgets.label(series.name());
            entry.setIcon(series);
            tools.add(entry);
        }
        problem.setName("history problem");
        problem.setForeground(Widgets.RED);
        problem.setBorder(BorderFactory.createEmptyBorder(0, 8, 3, 8));
        panel = Widgets.split(
                JSplitPane.HORIZONTAL_SPLIT,
                0.5,
                side(new Column(tools, problem), chart, 666),
                side(Widgets.row(earlier, later, overview), scroll, 586));
    }

    private static JPanel side(Component above, Component centre, int width) {
        JPanel side = new JPanel(new BorderLayout());
        side.add(above, BorderLayout.NORTH);
        side.add(centre);
        side.setPreferredSize(new Dimension(width, 200));
        side.setMinimumSize(new Dimension(300, 120));
        return side;
    }

    JSplitPane panel() {
        return panel;
    }

    void add(long millis, PoolSnapshot pool) {
        timeline.add(millis, pool);
        chart.show(timeline.view(span.millis), chosen);
    }

    /** It opens on the shortest span that shows the latest incident. */
    void recall(long millis, HistoryReading reading) {
        timeline.recall(millis, reading);
        List<Incident> incidents = reading.history().incidents();
        if (!recalled && !incidents.isEmpty()) {
            widenTo(incidents.get(incidents.size() - 1).end());
        }
        recalled = true;
        complain(reading.problem());
        tell();
    }

    void complain(String text) {
        Widgets.update(problem, SafeText.message(text));
        problem.setVisible(!text.isEmpty());
    }

    void clear() {
        timeline = new Timeline();
        span = Span.HOUR;
        chosen = Set.of();
        recalled = false;
        complain("");
        tell();
    }

    private void choose(Set<Long> times) {
        chosen = times;
        tell();
        scroll.getViewport().setViewPosition(new Point());
    }

    /** The time of the mark before or after the chosen ones. With none chosen, the present is. */
    private @Nullable Long neighbour(boolean after) {
        TreeSet<Long> times = Stream.<Entry>concat(
                        timeline.history().incidents().stream(), timeline.history().changes().stream())
                .map(Entry::at)
                .collect(toCollection(TreeSet::new));
        long from = chosen.isEmpty() ? Long.MAX_VALUE : Collections.max(chosen);
        return after ? times.higher(from) : times.lower(from);
    }

    private void goTo(@Nullable Long time) {
        if (time != null) {
            widenTo(time);
            choose(Set.of(time));
        }
    }

    private void widenTo(long time) {
        for (Span wider : Span.values()) {
            if (timeline.now() - time > span.millis && wider.millis > span.millis) {
                span = wider;
            }
        }
    }

    private void tell() {
        List<String> lines = HistoryWords.stories(timeline.history(), chosen);
        if (lines.isEmpty() && recalled) {
            lines = HistoryWords.overview(
                    timeline.history(), timeline.now() - span.millis, span.label.toLowerCase(Locale.ROOT));
        }
        story.show(lines);
        spans.forEach((each, button) -> button.setSelected(each == span));
        earlier.setEnabled(neighbour(false) != null);
        later.setEnabled(neighbour(true) != null);
        overview.setEnabled(!chosen.isEmpty());
        chart.show(timeline.now() == 0 ? null : timeline.view(span.millis), chosen);
    }
}
