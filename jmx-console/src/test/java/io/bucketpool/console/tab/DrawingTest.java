package io.bucketpool.console.tab;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.SlotSnapshot;
import java.awt.Dimension;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DrawingTest {
    /** What the map has on a screen of 1280 by 720. */
    private static final Dimension ROOM = new Dimension(600, 150);

    @ParameterizedTest
    @CsvSource({
        "2, 2, true",
        "4, 8, true",
        "2, 1024, true",
        "12, 30, true",
        "200, 8, true",
        "200, 30, false",
        "1024, 2, false"
    })
    void everyCellIsWithinTheMapsWidthAndAClickOnItFindsItsConnection(int count, int size, boolean fits) {
        MapLayout layout = MapLayout.fit(buckets(count, size, count), List.of(), ROOM);

        assertThat(layout.height() <= ROOM.height).isEqualTo(fits);
        assertThat(layout.rows).hasSize(count);
        for (MapLayout.Row row : layout.rows) {
            long id = row.bucket().id();
            assertThat(layout.at(row.bounds().getLocation())).contains(new Selection(id, 0));
            for (int slot = 0; slot < size; slot++) {
                Rectangle cell = layout.cell(row, slot);
                assertThat(cell.getMaxX()).isLessThan(ROOM.width);
                assertThat(layout.at(new Point((int) cell.getCenterX(), (int) cell.getCenterY())))
                        .contains(new Selection(id, id * size + slot + 1));
            }
        }
    }

    @Test
    void aSmallPoolHasLargeCellsAndItsReclaimedBucketsUnderAHeadingOfTheirOwn() {
        MapLayout layout = MapLayout.fit(buckets(3, 8, 2), List.of(), ROOM);

        assertThat(layout.hasNotes()).isTrue();
        assertThat(layout.headings.get(1).bounds().y)
                .isStrictlyBetween(
                        layout.rows.get(1).bounds().y, layout.rows.get(2).bounds().y);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6, 10, 28})
    void statesDifferInShapeAlone(int pitch) {
        assertThat(Stream.of(SlotSnapshot.State.values()).map(state -> silhouette(state, pitch)))
                .doesNotHaveDuplicates();
    }

    private static BitSet silhouette(SlotSnapshot.State state, int pitch) {
        BufferedImage image = new BufferedImage(pitch, pitch, BufferedImage.TYPE_INT_ARGB);
        Graphics2D g = image.createGraphics();
        new Glyph(state).paint(g, new Rectangle(pitch, pitch));
        BitSet inked = new BitSet();
        IntStream.range(0, pitch * pitch).forEach(i -> inked.set(i, image.getRGB(i % pitch, i / pitch) != 0));
        return inked;
    }

    private static List<BucketSnapshot> buckets(int count, int size, int active) {
        return IntStream.range(0, count)
                .mapToObj(id -> new BucketSnapshot(
                        id,
                        id < active ? BucketSnapshot.State.ACTIVE : BucketSnapshot.State.RECLAIMED,
                        id < active ? id : -1,
                        size,
                        0,
                        size,
                        false,
                        false,
                        0,
                        0,
                        "",
                        IntStream.rangeClosed(1, size)
                                .mapToObj(n -> new SlotSnapshot(
                                        SlotSnapshot.State.IDLE,
                                        id * size + n,
                                        "",
                                        0,
                                        0,
                                        false,
                                        "",
                                        0,
                                        "",
                                        SlotSnapshot.Activity.NONE,
                                        0,
                                        "",
                                        "",
                                        ""))
                                .toList(),
                        ""))
                .toList();
    }
}
