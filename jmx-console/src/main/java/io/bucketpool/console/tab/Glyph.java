package io.bucketpool.console.tab;

import io.bucketpool.SlotSnapshot;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Component;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.Shape;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import javax.swing.Icon;

/** A slot's picture. Each state has a shape of its own, so colour only repeats what the shape says. */
record Glyph(SlotSnapshot.State state) implements Icon {
    private static final int ICON = 14;

    /** Under this many pixels, a margin all round would leave no room for a shape. */
    private static final int TINY = 9;

    void paint(Graphics2D g, Rectangle cell) {
        int inset = Math.max(1, cell.width / 9);
        Rectangle box = new Rectangle(cell);
        if (cell.width < TINY) {
            box.setSize(cell.width - 1, cell.height - 1);
        } else {
            box.grow(-inset, -inset);
        }
        Rectangle outline = new Rectangle(box.x, box.y, box.width - 1, box.height - 1);
        g.setStroke(new BasicStroke(1));
        g.setColor(colour());
        switch (state) {
            case IN_USE -> g.fill(box);
            case LONG_HELD -> g.fill(diamond(cell));
            case IDLE -> g.draw(outline);
            case CHECKING -> {
                g.draw(outline);
                g.fill(dot(box));
            }
            case CONNECTING -> g.drawOval(outline.x, outline.y, outline.width, outline.height);
            case CLOSING -> {
                g.drawLine(box.x, box.y, box.x + outline.width, box.y + outline.height);
                g.drawLine(box.x, box.y + outline.height, box.x + outline.width, box.y);
            }
            case EMPTY -> g.fill(dot(box));
        }
    }

    private Color colour() {
        return switch (state) {
            case IN_USE -> Widgets.BLUE;
            case LONG_HELD -> Widgets.ORANGE;
            case IDLE, CHECKING, CONNECTING -> Widgets.GREEN;
            case CLOSING, EMPTY -> Widgets.FAINT;
        };
    }

    private static Path2D diamond(Rectangle cell) {
        Path2D diamond = new Path2D.Double();
        diamond.moveTo(cell.getCenterX(), cell.getMinY() + 0.5);
        diamond.lineTo(cell.getMaxX() - 0.5, cell.getCenterY());
        diamond.lineTo(cell.getCenterX(), cell.getMaxY() - 0.5);
        diamond.lineTo(cell.getMinX() + 0.5, cell.getCenterY());
        diamond.closePath();
        return diamond;
    }

    private static Shape dot(Rectangle box) {
        if (box.width < TINY - 1) {
            return new Rectangle((int) box.getCenterX(), (int) box.getCenterY(), 1, 1);
        }
        double size = Math.max(3, box.width / 4.0);
        return new Ellipse2D.Double(box.getCenterX() - size / 2, box.getCenterY() - size / 2, size, size);
    }

    @Override
    public void paintIcon(Component component, Graphics graphics, int x, int y) {
        Graphics2D g = Widgets.smooth(graphics);
        paint(g, new Rectangle(x, y, ICON, ICON));
        g.dispose();
    }

    @Override
    public int getIconWidth() {
        return ICON;
    }

    @Override
    public int getIconHeight() {
        return ICON;
    }
}
