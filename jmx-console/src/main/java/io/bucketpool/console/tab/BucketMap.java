package io.bucketpool.console.tab;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.text.Words;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.event.ComponentAdapter;
import java.awt.event.ComponentEvent;
import java.awt.event.KeyAdapter;
import java.awt.event.KeyEvent;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.List;
import java.util.function.Consumer;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;

/** A row for each bucket and a cell for each slot. A click or the arrow keys select either. */
@SuppressWarnings("serial")
final class BucketMap extends JComponent {
    private static final Color WINDOW = new Color(0xfff4d6);
    private static final Color RECLAIMED = new Color(0xeceef0);

    private final JScrollPane scroll = new JScrollPane(this);
    private final Consumer<Selection> onSelect;
    private List<BucketSnapshot> buckets = List.of();
    private List<NodeSnapshot> nodes = List.of();
    private Selection selection = Selection.NOTHING;
    private MapLayout layout = MapLayout.fit(buckets, nodes, new Dimension());
    private boolean stale;

    BucketMap(Consumer<Selection> onSelect) {
        this.onSelect = onSelect;
        setFocusable(true);
        scroll.setHorizontalScrollBarPolicy(JScrollPane.HORIZONTAL_SCROLLBAR_NEVER);
        scroll.getVerticalScrollBar().setUnitIncrement(20);
        scroll.setPreferredSize(new Dimension(400, 176));
        scroll.addComponentListener(new ComponentAdapter() {
            @Override
            public void componentResized(ComponentEvent event) {
                show(buckets, nodes, selection);
            }
        });
        addMouseListener(new MouseAdapter() {
            @Override
            public void mousePressed(MouseEvent event) {
                requestFocusInWindow();
                onSelect.accept(layout.at(event.getPoint()).orElse(Selection.NOTHING));
            }
        });
        addKeyListener(new KeyAdapter() {
            @Override
            public void keyPressed(KeyEvent event) {
                switch (event.getKeyCode()) {
                    case KeyEvent.VK_UP -> step(-1, 0);
                    case KeyEvent.VK_DOWN -> step(1, 0);
                    case KeyEvent.VK_LEFT -> step(0, -1);
                    case KeyEvent.VK_RIGHT -> step(0, 1);
                    default -> {
                        return;
                    }
                }
                event.consume();
            }
        });
    }

    JPanel withLegend() {
        JPanel legend = Widgets.row();
        for (SlotSnapshot.State state : SlotWords.LEGEND) {
            JLabel entry = Widgets.label(SlotWords.label(state) + " ");
            entry.setFont(Widgets.SMALL);
            entry.setIcon(new Glyph(state));
            legend.add(entry);
        }
        legend.add(Widgets.label("* pinned")).setFont(Widgets.SMALL);
        return Widgets.stack(scroll, legend);
    }

    void show(List<BucketSnapshot> buckets, List<NodeSnapshot> nodes, Selection selection) {
        this.nodes = nodes;
        this.buckets = buckets;
        this.selection = selection;
        // Room is always left for the scroll bar, whose coming and going would otherwise change the layout.
        int bar = scroll.getVerticalScrollBar().getPreferredSize().width;
        layout = MapLayout.fit(buckets, nodes, new Dimension(scroll.getWidth() - bar, scroll.getHeight() - 4));
        setPreferredSize(new Dimension(0, layout.height()));
        revalidate();
        repaint();
    }

    /** Fades the map, so that an old picture is not taken for the present. */
    void setStale(boolean stale) {
        this.stale = stale;
        repaint();
    }

    /** Moves the selection by buckets, or along its bucket, where the bucket itself comes before its connections. */
    void step(int down, int right) {
        if (buckets.isEmpty()) {
            return;
        }
        int from = layout.rows.stream().map(this::isSelected).toList().indexOf(true);
        MapLayout.Row row = layout.rows.get(Math.max(0, Math.min(from + down, buckets.size() - 1)));
        List<Long> ids = row.bucket().slots().stream()
                .map(SlotSnapshot::connectionId)
                .filter(id -> id != 0)
                .toList();
        int slot = down != 0 ? -1 : Math.min(ids.indexOf(selection.connectionId()) + right, ids.size() - 1);
        scrollRectToVisible(row.bounds());
        onSelect.accept(new Selection(row.bucket().id(), slot < 0 ? 0 : ids.get(slot)));
    }

    private boolean isSelected(MapLayout.Row row) {
        return selection.isIn(row.bucket());
    }

    @Override
    protected void paintComponent(Graphics graphics) {
        Graphics2D g = Widgets.smooth(graphics);
        g.setColor(Color.WHITE);
        g.fillRect(0, 0, getWidth(), getHeight());
        layout.headings.forEach(heading -> paint(g, heading));
        g.setFont(Widgets.PLAIN.deriveFont((float) MapLayout.fontSize(layout.pitch)));
        layout.rows.stream()
                .filter(row -> row.bounds().intersects(g.getClipBounds()))
                .forEach(row -> paint(g, row));
        layout.rows.stream().filter(this::isSelected).forEach(row -> outline(g, row));
        if (stale) {
            g.setColor(new Color(255, 255, 255, 170));
            g.fillRect(0, 0, getWidth(), getHeight());
        }
        g.dispose();
    }

    private void paint(Graphics2D g, MapLayout.Heading heading) {
        int top = heading.bounds().y;
        if (heading.reclaimed()) {
            g.setColor(RECLAIMED);
            g.fillRect(0, top, getWidth(), layout.height() - top);
            g.setColor(Widgets.FAINT);
            g.fillRect(0, top, getWidth(), 1);
        }
        NodeSnapshot node = heading.node();
        String title = Words.count(heading.count(), heading.reclaimed() ? "reclaimed bucket" : "active bucket");
        String note = heading.reclaimed()
                ? "no longer lending; each goes with its last connection"
                : "in the order of lending; a bar marks the reclaim window";
        if (node != null) {
            note = title + ", " + node.inUse() + " in use; " + Words.count(node.borrows(), "borrow");
            title = NodeWords.describe(node);
        }
        g.setColor(node != null && NodeWords.troubled(node) ? Widgets.RED : Widgets.INK);
        g.setFont(Widgets.BOLD);
        g.drawString(title, MapLayout.MARGIN, top + 16);
        int after = 2 * MapLayout.MARGIN + g.getFontMetrics().stringWidth(title);
        if (node != null && node.name().equals(selection.node())) {
            g.drawRect(3, top + 2, after - 8, heading.bounds().height - 4);
        }
        g.setColor(Widgets.FAINT);
        g.setFont(Widgets.PLAIN);
        g.drawString(note, after, top + 16);
    }

    private void paint(Graphics2D g, MapLayout.Row row) {
        BucketSnapshot bucket = row.bucket();
        Rectangle bounds = row.bounds();
        if (bucket.inWindow()) {
            g.setColor(WINDOW);
            g.fill(bounds);
            g.setColor(Widgets.INK);
            g.fillRect(bounds.x, bounds.y, 3, bounds.height);
        }
        int baseline = bounds.y + (layout.pitch + g.getFont().getSize()) / 2 - 1;
        String label = (bucket.pinned() ? "*" : "") + bucket.id();
        g.setColor(Widgets.INK);
        if (layout.hasIds()) {
            g.drawString(
                    label,
                    bounds.x + layout.labelWidth() - 3 - g.getFontMetrics().stringWidth(label),
                    baseline);
        } else if (bucket.pinned()) {
            g.fillOval(bounds.x + 2, bounds.y + layout.pitch / 2 - 2, 4, 4);
        }
        if (layout.hasNotes()) {
            g.setColor(Widgets.FAINT);
            g.drawString(
                    shorten(
                            g,
                            bucket.state() == BucketSnapshot.State.RECLAIMED
                                    ? bucket.node()
                                    : PoolWords.verdict(bucket, buckets),
                            bounds.x + bounds.width - layout.notesX()),
                    layout.notesX(),
                    baseline);
        }
        for (int slot = 0; slot < bucket.slots().size(); slot++) {
            new Glyph(bucket.slots().get(slot).state()).paint(g, layout.cell(row, slot));
        }
    }

    private void outline(Graphics2D g, MapLayout.Row row) {
        List<SlotSnapshot> slots = row.bucket().slots();
        int slot = slots.stream().map(selection::is).toList().indexOf(true);
        g.setColor(Color.BLACK);
        g.setStroke(new BasicStroke(2));
        g.draw(slot < 0 ? row.bounds() : layout.cell(row, slot));
    }

    private static String shorten(Graphics2D g, String text, int width) {
        String shown = text;
        for (int end = text.length(); g.getFontMetrics().stringWidth(shown) > width; ) {
            end = text.lastIndexOf(' ', end - 1);
            if (end < 0) {
                return "";
            }
            shown = text.substring(0, end) + "…";
        }
        return shown;
    }
}
