package io.bucketpool.console.tab;

import static io.bucketpool.console.tab.OpenTab.act;
import static io.bucketpool.console.tab.OpenTab.onSwing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.RunningPool;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Scene;
import io.bucketpool.internal.history.Step;
import java.awt.Dimension;
import java.awt.event.MouseEvent;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.swing.AbstractButton;
import javax.swing.JTextArea;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The chart and its stories, on made-up histories. */
class HistoryPanelTest {
    private static final long NOW = 1_800_000_000_000L;
    private static final long MINUTE = 60_000;
    private static final long HOUR = 60 * MINUTE;
    private static final Dimension SIZE = new Dimension(660, 190);

    private static PoolSnapshot atRest;

    private final HistoryPanel panel = onSwing(HistoryPanel::new);
    private final Timeline timeline = new Timeline();
    private long ahead;

    @BeforeAll
    static void readAPool() {
        try (RunningPool pool = new RunningPool("orders")) {
            atRest = pool.dataSource.pool().snapshot();
        }
    }

    @Test
    void itOpensOnLastNightsIncidentAndAClickTellsTheSqlTheCallerAndTheUser() {
        long night = NOW - 7 * HOUR;
        open(step(NOW - 30 * HOUR, NOW, 97), incident(night, "SELECT ?"), change(night + 30_000));
        assertThat(story()).startsWith("1 incident in the last day").contains("Advice on size");

        click(plot(24 * HOUR).x(night) + 8, 100);
        assertThat(story()).containsSubsequence("Incident of 2 s", "SELECT ?", "com.shop.Report.monthly", "by alice");

        click(plot(24 * HOUR).x(night), 5);
        assertThat(story()).contains("by alice").doesNotContain("SELECT");

        click(100, 100);
        press("Hour");
        assertThat(story()).startsWith("0 incidents in the last hour, and 1 before");
    }

    @Test
    void earlierAndLaterReachEveryMarkAndWidenTheSpanToShowIt() {
        open(
                step(NOW - 100 * HOUR, NOW, 1),
                incident(NOW - 90 * HOUR, "OLD"),
                change(NOW - 2 * HOUR),
                incident(NOW - MINUTE, "NEW"));

        press("‹ Earlier");
        assertThat(story()).contains("NEW");
        press("‹ Earlier");
        press("‹ Earlier");
        assertThat(story()).contains("OLD");
        press("Later ›");
        assertThat(story()).contains("by alice");
        press("Summary and advice");
        assertThat(story()).startsWith("2 incidents in the last week");
    }

    @Test
    void aShortHistoryFillsTheChart() {
        open(step(NOW - 3 * MINUTE, NOW - 5_000, 97));

        Plot plot = plot(HOUR);

        assertThat(plot.view().from()).isEqualTo(NOW - 3 * MINUTE);
        assertThat(plot.top()).isEqualTo(100);
        assertThat(plot.ticks()).hasSizeBetween(3, 7);
    }

    @Test
    void theStepUnderWayIsDrawnFromTheLastStartAndTheTimeBeforeThatIsAGap() {
        open(step(NOW - 9 * HOUR, NOW - 8 * HOUR, 0), new Change(NOW - 5 * HOUR, Change.Kind.STARTED, "Started"));
        timeline.add(NOW + 1_000, atRest);

        assertThat(timeline.view(24 * HOUR).history().steps())
                .map(step -> List.of(step.at(), step.end()))
                .containsExactly(List.of(NOW - 9 * HOUR, NOW - 8 * HOUR), List.of(NOW - 5 * HOUR, NOW + 1_000));
    }

    @ParameterizedTest
    @ValueSource(longs = {HOUR, -3 * HOUR})
    void aServerWhoseClockDiffersHasItsReadingsDrawnJustAfterItsHistory(long by) {
        ahead = by;
        open(step(NOW + by - HOUR, NOW + by, 0));
        timeline.add(NOW + 3_000, atRest);

        assertThat(timeline.view(HOUR).history().steps())
                .last()
                .returns(NOW + by, Step::at)
                .returns(NOW + by + 3_000, Step::end);
    }

    @Test
    void aStartThatAWrongClockHasLeftInTheFutureHidesNothing() {
        open(
                new Change(NOW + 5 * HOUR, Change.Kind.STARTED, "Started"),
                step(NOW - MINUTE, NOW, 1),
                incident(NOW - MINUTE, "NEW"));

        assertThat(story()).startsWith("1 incident in the last hour");
        assertThat(timeline.view(HOUR).to()).isEqualTo(NOW);
    }

    private void open(Entry... entries) {
        HistoryReading history =
                new HistoryReading(PoolHistory.empty("orders").plus(List.of(entries)), "", NOW + ahead);
        timeline.add(NOW, atRest);
        timeline.recall(NOW, history);
        act(() -> {
            panel.clear();
            panel.add(NOW, atRest);
            panel.recall(NOW, history);
            chart().setSize(SIZE);
            chart().paint(new BufferedImage(SIZE.width, SIZE.height, BufferedImage.TYPE_INT_RGB).createGraphics());
        });
    }

    private Plot plot(long span) {
        return Plot.of(timeline.view(span), SIZE);
    }

    private void click(int x, int y) {
        act(() -> chart().dispatchEvent(new MouseEvent(chart(), MouseEvent.MOUSE_PRESSED, 0, 0, x, y, 1, false)));
    }

    private void press(String text) {
        act(() -> all(AbstractButton.class)
                .filter(button -> text.equals(button.getText()))
                .findAny()
                .orElseThrow()
                .doClick(0));
    }

    private String story() {
        return onSwing(() -> all(JTextArea.class)
                .filter(area -> "story".equals(area.getName()))
                .map(JTextArea::getText)
                .collect(joining("\n")));
    }

    private Chart chart() {
        return all(Chart.class).findAny().orElseThrow();
    }

    private <T> Stream<T> all(Class<T> type) {
        return OpenTab.descend(panel.panel()).filter(type::isInstance).map(type::cast);
    }

    private static Step step(long at, long end, long waiting) {
        return new Step(at, end, Map.of(Measure.MAXIMUM, 8L, Measure.WAITING, waiting));
    }

    private static Incident incident(long at, String sql) {
        Scene.Holders holders = new Scene.Holders(8, "RUNNING", 2_000, sql, "com.shop.Report.monthly");
        return new Incident(
                at,
                at + 2_000,
                Incident.State.ENDED,
                3,
                1,
                0,
                0,
                2_000,
                new Scene(at, "Full.", 8, 4, "", List.of(holders)));
    }

    private static Change change(long at) {
        return new Change(
                at,
                Change.Kind.SETTING,
                "maxPoolSize changed from 8 to 16 by alice",
                "alice",
                "maxPoolSize",
                "8",
                "16");
    }
}
