package io.bucketpool.console.tab;

import io.bucketpool.PoolSnapshot;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.Path2D;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.ToIntFunction;
import javax.swing.JComponent;
import org.jspecify.annotations.Nullable;

/** The gauges over the last minutes. The lines differ in pattern as well as colour, and break where readings do. */
@SuppressWarnings("serial")
final class Chart extends JComponent {
    private static final long MINUTE = 60_000;
    private static final long KEPT = 10 * MINUTE;
    private static final long GAP = 10_000;

    private record Sample(long millis, int inUse, int open, int maximum, int waiting) {}

    private record Series(String name, Color colour, BasicStroke stroke, ToIntFunction<Sample> value) {}

    private static final List<Series> SERIES = List.of(
            new Series("maximum", Widgets.FAINT, stroke(1.2f, new float[] {7, 5}), Sample::maximum),
            new Series("open", Widgets.GREEN, stroke(1.2f, null), Sample::open),
            new Series("in use", Widgets.BLUE, stroke(2.6f, null), Sample::inUse),
            new Series("waiting", Widgets.RED, stroke(2.4f, new float[] {0.5f, 4.5f}), Sample::waiting));

    private final Deque<Sample> samples = new ArrayDeque<>();

    Chart() {
        setPreferredSize(new Dimension(300, 170));
        setMinimumSize(new Dimension(300, 100));
    }

    void add(long millis, PoolSnapshot pool) {
        samples.addLast(new Sample(millis, pool.inUse(), pool.open(), pool.effectiveMaxPoolSize(), pool.waiting()));
        samples.removeIf(sample -> sample.millis < millis - KEPT);
        repaint();
    }

    void clear() {
        samples.clear();
        repaint();
    }

    /** The time shown: whole minutes, and no more than it needs. */
    long minutes() {
        long span = samples.isEmpty() ? 0 : samples.getLast().millis - samples.getFirst().millis;
        return Math.max(1, (span + MINUTE - 1) / MINUTE);
    }

    /** The top of the scale, in four whole steps. */
    int top() {
        int highest = samples.stream()
                .flatMapToInt(sample -> SERIES.stream().mapToInt(series -> series.value.applyAsInt(sample)))
                .max()
                .orElse(1);
        return (highest + 3) / 4 * 4;
    }

    @Override
    protected void paintComponent(Graphics graphics) {
        Graphics2D g = Widgets.smooth(graphics);
        g.setColor(Color.WHITE);
        g.fillRect(0, 0, getWidth(), getHeight());
        if (!samples.isEmpty()) {
            int top = top();
            int left = 14 + g.getFontMetrics().stringWidth(String.valueOf(top));
            Rectangle plot = new Rectangle(left, 32, getWidth() - left - 12, getHeight() - 54);
            axes(g, plot, top);
            int x = left;
            for (Series series : SERIES) {
                g.setColor(series.colour);
                g.setStroke(series.stroke);
                g.draw(line(series, plot, top));
                g.drawLine(x, 14, x + 20, 14);
                g.setColor(Widgets.INK);
                g.drawString(series.name, x + 26, 18);
                x += 40 + g.getFontMetrics().stringWidth(series.name);
            }
        }
        g.dispose();
    }

    private void axes(Graphics2D g, Rectangle plot, int top) {
        for (int step = 0; step <= 4; step++) {
            int y = plot.y + plot.height - plot.height * step / 4;
            String label = String.valueOf(top / 4 * step);
            g.setColor(Widgets.RULE);
            g.drawLine(plot.x, y, plot.x + plot.width, y);
            g.setColor(Widgets.FAINT);
            g.drawString(label, plot.x - 6 - g.getFontMetrics().stringWidth(label), y + 4);
        }
        int baseline = plot.y + plot.height + 16;
        g.drawString(minutes() + " min earlier", plot.x, baseline);
        g.drawString("latest", plot.x + plot.width - g.getFontMetrics().stringWidth("latest"), baseline);
    }

    private Path2D line(Series series, Rectangle plot, int top) {
        Path2D line = new Path2D.Double();
        double pixelsPerMilli = plot.getWidth() / (minutes() * MINUTE);
        long latest = samples.getLast().millis;
        Sample previous = null;
        for (Sample sample : samples) {
            double x = plot.getMaxX() - (latest - sample.millis) * pixelsPerMilli;
            double y = plot.getMaxY() - plot.getHeight() * series.value.applyAsInt(sample) / top;
            if (previous == null || sample.millis - previous.millis > GAP) {
                line.moveTo(x, y);
            }
            line.lineTo(x, y);
            previous = sample;
        }
        return line;
    }

    private static BasicStroke stroke(float width, float @Nullable [] dashes) {
        return new BasicStroke(width, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND, 1, dashes, 0);
    }
}
