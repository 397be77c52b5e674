package io.bucketpool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NarratorTest {
    private final StringWriter printed = new StringWriter();
    private final Narrator narrator = new Narrator(new PrintWriter(printed), picture(0, "..."));

    @Test
    void aPictureIsPrintedOnlyWhenItChanges() {
        narrator.show(1, picture(0, "..."));
        narrator.show(2, picture(0, "L#."));
        narrator.show(3, picture(0, "L#."));

        assertThat(printed.toString().lines())
                .containsExactly("    0 s    0 of  3 in use   1[...]", "    2 s    2 of  3 in use   1[L#.]");
    }

    @Test
    void eachPhaseIsExplainedOnceAsThePoolEntersIt() {
        narrator.show(1, picture(0, "###", "L#."));
        narrator.show(2, picture(0, "###", "L##", "L#."));
        assertThat(phases()).containsExactly("GROWING");

        narrator.show(3, picture(0, "...", "L..", "L.."));
        narrator.show(4, picture(1, "L..", "L..", "..."));
        narrator.show(5, picture(2, "LL.", "...", "..."));
        assertThat(phases()).containsExactly("GROWING", "FRAGMENTED", "DEFRAGMENTING");

        narrator.show(6, picture(2, "LL.", "..."));
        narrator.show(7, picture(2, "LL."));
        narrator.announce("Another wave.");
        narrator.show(8, picture(2, "LL#", "#.."));
        assertThat(phases()).containsExactly("GROWING", "FRAGMENTED", "DEFRAGMENTING", "SHRINKING", "GROWING");
    }

    @Test
    void aRegroupIsNotCalledGrowthOrShrinking() {
        narrator.show(1, picture(0, "..", ".."));
        narrator.show(2, picture(0, "...."));

        assertThat(phases()).isEmpty();
    }

    @Test
    void aDrainedPoolShowsItsReclaimedBucketsAndItsQueue() {
        narrator.show(1, new Picture(List.of(new Picture.Bucket(7, false, "L__")), 1, 4, 0));
        narrator.show(2, new Picture(List.of(), 0, 4, 0));

        assertThat(printed.toString()).contains("1 of  1 in use   7(L__)   4 waiting", "0 of  0 in use");
    }

    private List<String> phases() {
        return printed.toString()
                .lines()
                .filter(line -> line.matches("[A-Z]+: .*"))
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
    }

    private static Picture picture(long moves, String... buckets) {
        return new Picture(
                IntStream.range(0, buckets.length)
                        .mapToObj(i -> new Picture.Bucket(i + 1, true, buckets[i]))
                        .toList(),
                3 * buckets.length,
                0,
                moves);
    }
}
