package io.bucketpool.console.tab;

import io.bucketpool.internal.history.Measure;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Component;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.util.List;
import javax.swing.Icon;
import org.jspecify.annotations.Nullable;

/** A line of the chart, and its sample in the legend. The lines differ in pattern as well as colour. */
record Series(String name, Measure measure, Color colour, BasicStroke stroke) implements Icon {
    static final List<Series> ALL = List.of(
            new Series("maximum", Measure.MAXIMUM, Widgets.FAINT, pen(1.2f, new float[] {7, 5})),
            new Series("open", Measure.OPEN, Widgets.GREEN, pen(1.2f, null)),
            new Series("in use", Measure.IN_USE, Widgets.BLUE, pen(2.2f, null)),
            new Series("waiting", Measure.WAITING, Widgets.RED, pen(2.2f, new float[] {0.5f, 4})));

    private static BasicStroke pen(float width, float @Nullable [] dashes) {
        return new BasicStroke(width, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND, 1, dashes, 0);
    }

    @Override
    public void paintIcon(Component component, Graphics graphics, int x, int y) {
        Graphics2D g = Widgets.smooth(graphics);
        g.setColor(colour);
        g.setStroke(stroke);
        g.drawLine(x + 8, y + 2, x + getIconWidth(), y + 2);
        g.dispose();
    }

    @Override
    public int getIconWidth() {
        return 28;
    }

    @Override
    public int getIconHeight() {
        return 4;
    }
}
