package io.bucketpool.console.tab;

import java.awt.Color;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.Insets;
import java.awt.Rectangle;
import java.util.stream.Stream;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.Scrollable;

/** Parts one under another, each as wide as the column. Swing's own layouts never let wrapped text become narrower. */
@SuppressWarnings("serial")
final class Column extends JPanel implements Scrollable {
    Column(Component... parts) {
        super(null);
        setBackground(Color.WHITE);
        for (Component part : parts) {
            add(part);
        }
    }

    JScrollPane scrolling() {
        JScrollPane scroll = new JScrollPane(this);
        scroll.getViewport().setBackground(Color.WHITE);
        return scroll;
    }

    @Override
    public void doLayout() {
        Insets margin = getInsets();
        int width = getWidth() - margin.left - margin.right;
        int y = margin.top;
        for (Component part : getComponents()) {
            if (part.isVisible()) {
                part.setSize(width, Math.max(1, part.getHeight()));
                part.setBounds(margin.left, y, width, part.getPreferredSize().height);
                y += part.getHeight();
            }
        }
    }

    @Override
    public Dimension getPreferredSize() {
        int parts = Stream.of(getComponents())
                .filter(Component::isVisible)
                .mapToInt(part -> part.getPreferredSize().height)
                .sum();
        return new Dimension(0, getInsets().top + parts + getInsets().bottom);
    }

    @Override
    public Dimension getPreferredScrollableViewportSize() {
        return new Dimension();
    }

    @Override
    public int getScrollableUnitIncrement(Rectangle visible, int orientation, int direction) {
        return 16;
    }

    @Override
    public int getScrollableBlockIncrement(Rectangle visible, int orientation, int direction) {
        return visible.height;
    }

    @Override
    public boolean getScrollableTracksViewportWidth() {
        return true;
    }

    @Override
    public boolean getScrollableTracksViewportHeight() {
        return false;
    }
}
