package io.bucketpool.console.tab;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import java.awt.Dimension;
import java.awt.Point;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where each bucket and slot is drawn. It takes the largest cells that show the whole pool, with the rows in columns if
 * need be, and the smallest cells have no ids beside them. A bucket wider than the map wraps, and a pool too large for the smallest cells scrolls.
 */
final class MapLayout {
    static final int MARGIN = 8;

    private static final int[] PITCHES = {28, 22, 17, 14, 12, 10, 8, 7, 6, 5};
    private static final int HEADING = 22;
    private static final int GUTTER = 4;
    private static final int SMALLEST_WITH_NOTES = 17;
    private static final int SMALLEST_WITH_IDS = 10;
    private static final int NARROWEST_NOTE = 200;

    record Row(BucketSnapshot bucket, Rectangle bounds) {}

    /** @param node null above the reclaimed buckets, and in a pool without nodes */
    record Heading(boolean reclaimed, @Nullable NodeSnapshot node, int count, Rectangle bounds) {}

    final int pitch;
    final List<Row> rows = new ArrayList<>();
    final List<Heading> headings = new ArrayList<>();

    private final int width;
    private final int labelWidth;
    private final int cellsInLine;
    private final int columns;
    private int height;

    private MapLayout(List<BucketSnapshot> buckets, List<NodeSnapshot> nodes, int width, int pitch, int columns) {
        this.width = width;
        this.pitch = pitch;
        this.columns = columns;
        this.labelWidth = labelWidth(buckets, pitch);
        this.cellsInLine = Math.max(1, Math.min(widest(buckets), (width - 2 * MARGIN - GUTTER - labelWidth) / pitch));
        if (nodes.isEmpty()) {
            section(false, null, buckets);
        }
        nodes.forEach(node -> section(false, node, buckets));
        section(true, null, buckets);
    }

    static MapLayout fit(List<BucketSnapshot> buckets, List<NodeSnapshot> nodes, Dimension room) {
        int smallest = PITCHES[PITCHES.length - 1];
        // One column is the easiest to read, and leaves room for each bucket's verdict.
        for (int pitch : PITCHES) {
            MapLayout layout = new MapLayout(buckets, nodes, room.width, pitch, 1);
            if (layout.hasNotes() && layout.height <= room.height) {
                return layout;
            }
        }
        for (int pitch : PITCHES) {
            for (int columns = 1; columns <= mostColumns(buckets, room.width, pitch); columns++) {
                MapLayout layout = new MapLayout(buckets, nodes, room.width, pitch, columns);
                if (layout.height <= room.height) {
                    return layout;
                }
            }
        }
        return new MapLayout(buckets, nodes, room.width, smallest, mostColumns(buckets, room.width, smallest));
    }

    static int fontSize(int pitch) {
        return Math.min(12, pitch - 1);
    }

    int height() {
        return height;
    }

    boolean hasIds() {
        return pitch >= SMALLEST_WITH_IDS;
    }

    boolean hasNotes() {
        return columns == 1 && pitch >= SMALLEST_WITH_NOTES && notesX() + NARROWEST_NOTE <= width;
    }

    /** Where the cells begin, from a row's left edge. */
    int labelWidth() {
        return labelWidth;
    }

    int notesX() {
        return MARGIN + labelWidth + cellsInLine * pitch + MARGIN;
    }

    Rectangle cell(Row row, int slot) {
        return new Rectangle(
                row.bounds.x + labelWidth + slot % cellsInLine * pitch,
                row.bounds.y + slot / cellsInLine * pitch,
                pitch,
                pitch);
    }

    Optional<Selection> at(Point point) {
        for (Heading heading : headings) {
            NodeSnapshot node = heading.node;
            if (node != null && heading.bounds.contains(point)) {
                return Optional.of(Selection.ofNode(node.name()));
            }
        }
        return rows.stream()
                .filter(row -> row.bounds.contains(point))
                .findAny()
                .map(row -> new Selection(
                        row.bucket.id(),
                        IntStream.range(0, row.bucket.slots().size())
                                .filter(slot -> cell(row, slot).contains(point))
                                .mapToLong(slot -> row.bucket.slots().get(slot).connectionId())
                                .findAny()
                                .orElse(0)));
    }

    /** A node has its heading even when it has no bucket. */
    private void section(boolean reclaimed, @Nullable NodeSnapshot node, List<BucketSnapshot> all) {
        List<BucketSnapshot> buckets = all.stream()
                .filter(bucket -> (bucket.state() == BucketSnapshot.State.RECLAIMED) == reclaimed
                        && (node == null || bucket.node().equals(node.name())))
                .toList();
        if (buckets.isEmpty() && node == null) {
            return;
        }
        headings.add(new Heading(reclaimed, node, buckets.size(), new Rectangle(0, height, width, HEADING)));
        int top = height + HEADING;
        int rowsInColumn = ceilDiv(buckets.size(), columns);
        int lines = ceilDiv(widest(buckets), cellsInLine);
        int rowHeight = lines > 1 ? lines * pitch + GUTTER : pitch;
        int columnWidth = (width - 2 * MARGIN + GUTTER) / columns;
        for (int i = 0; i < buckets.size(); i++) {
            rows.add(new Row(
                    buckets.get(i),
                    new Rectangle(
                            MARGIN + i / rowsInColumn * columnWidth,
                            top + i % rowsInColumn * rowHeight,
                            columnWidth - GUTTER,
                            rowHeight)));
        }
        height = top + rowsInColumn * rowHeight + GUTTER;
    }

    private static int mostColumns(List<BucketSnapshot> buckets, int width, int pitch) {
        return Math.max(
                1, (width - 2 * MARGIN + GUTTER) / (labelWidth(buckets, pitch) + widest(buckets) * pitch + GUTTER));
    }

    /** Room for the window's bar, a mark for a pin and the longest id. */
    private static int labelWidth(List<BucketSnapshot> buckets, int pitch) {
        if (pitch < SMALLEST_WITH_IDS) {
            return 6;
        }
        long highest = buckets.stream().mapToLong(BucketSnapshot::id).max().orElse(0);
        return 8 + (String.valueOf(highest).length() + 1) * (fontSize(pitch) * 2 + 2) / 3;
    }

    private static int widest(List<BucketSnapshot> buckets) {
        return buckets.stream().mapToInt(bucket -> bucket.slots().size()).max().orElse(1);
    }

    private static int ceilDiv(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
