package io.bucketpool.console.tab;

import io.bucketpool.internal.history.Step;
import java.awt.Color;
import java.awt.Cursor;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.geom.Path2D;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.swing.JComponent;
import org.jspecify.annotations.Nullable;

/** Draws the peaks of each step, under the {@link Marks}. The lines break where the pool was not running. */
@SuppressWarnings("serial")
final class Chart extends JComponent {
    private static final Color STOPPED = new Color(0xeceef0);
    private static final String NOT_RUNNING = "not running";

    /** Steps that are closer than this many milliseconds follow one another. */
    private static final long SEAM = 1_000;

    private Timeline.@Nullable View view;
    private Set<Long> chosen = Set.of();

    /** @param onClick is given the times of the marks that were clicked, if any */
    Chart(Consumer<Set<Long>> onClick) {
        MouseAdapter mouse = new MouseAdapter() {
            @Override
            public void mousePressed(MouseEvent event) {
                onClick.accept(marksAt(event.getPoint()));
            }

            @Override
            public void mouseMoved(MouseEvent event) {
                setCursor(marksAt(event.getPoint()).isEmpty() ? null : Cursor.getPredefinedCursor(Cursor.HAND_CURSOR));
            }
        };
        addMouseListener(mouse);
        addMouseMotionListener(mouse);
    }

    void show(Timeline.@Nullable View view, Set<Long> chosen) {
        this.view = view;
        this.chosen = chosen;
        repaint();
    }

    private Set<Long> marksAt(Point point) {
        return view == null ? Set.of() : new Marks(Plot.of(view, getSize())).at(point);
    }

    @Override
    protected void paintComponent(Graphics graphics) {
        Graphics2D g = Widgets.smooth(graphics);
        g.setColor(Color.WHITE);
        g.fillRect(0, 0, getWidth(), getHeight());
        if (view != null) {
            Plot plot = Plot.of(view, getSize());
            g.setFont(Widgets.SMALL);
            gaps(g, plot);
            axes(g, plot);
            new Marks(plot).paint(g, chosen);
            for (Series series : Series.ALL) {
                g.setColor(series.colour());
                g.setStroke(series.stroke());
                g.draw(line(series, plot));
            }
        }
        g.dispose();
    }

    private static void gaps(Graphics2D g, Plot plot) {
        List<Step> steps = plot.view().history().steps();
        Rectangle area = plot.area();
        int words = g.getFontMetrics().stringWidth(NOT_RUNNING);
        for (int i = 1; i < steps.size(); i++) {
            if (steps.get(i).at() - steps.get(i - 1).end() > SEAM) {
                int left = plot.x(steps.get(i - 1).end());
                int width = plot.x(steps.get(i).at()) - left;
                g.setColor(STOPPED);
                g.fillRect(left, area.y, width, area.height);
                if (words < width) {
                    g.setColor(Widgets.FAINT);
                    g.drawString(NOT_RUNNING, left + (width - words) / 2, area.y + area.height * 3 / 8 + 4);
                }
            }
        }
    }

    private static void axes(Graphics2D g, Plot plot) {
        Rectangle area = plot.area();
        for (long value = 0; value <= plot.top(); value += plot.top() / 4) {
            int y = plot.y(value);
            String label = String.valueOf(value);
            g.setColor(Widgets.RULE);
            g.drawLine(area.x, y, area.x + area.width, y);
            g.setColor(Widgets.FAINT);
            g.drawString(label, area.x - 8 - g.getFontMetrics().stringWidth(label), y + 4);
        }
        plot.ticks().forEach((x, label) -> {
            int width = g.getFontMetrics().stringWidth(label);
            g.drawLine(x, plot.y(0), x, plot.y(0) + 3);
            g.drawString(label, Math.min(x - width / 2, area.x + area.width + 12 - width), plot.y(0) + 15);
        });
    }

    private static Path2D line(Series series, Plot plot) {
        Path2D line = new Path2D.Double();
        Step previous = null;
        for (Step step : plot.view().history().steps()) {
            int y = plot.y(step.get(series.measure()));
            if (previous == null || Math.abs(step.at() - previous.end()) > SEAM) {
                line.moveTo(plot.x(step.at()), y);
            }
            line.lineTo(plot.x(step.at()), y);
            line.lineTo(plot.x(step.end()), y);
            previous = step;
        }
        return line;
    }
}
