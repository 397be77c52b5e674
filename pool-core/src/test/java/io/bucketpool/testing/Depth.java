package io.bucketpool.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * How far a run goes, by the tag of the same name in {@code -Dgroups}. A tag selects whole tests. So a test whose cases
 * or seeds lie at several depths bears the tag of each, and asks here which are due.
 */
public enum Depth {
    /** What {@code mvn verify} runs. A test with no tag of a depth lies here too. */
    USUAL,
    /** What CI runs next. */
    DEEP,
    /** What CI has no time for. */
    EXHAUSTIVE;

    public boolean isChosen() {
        return isChosen(name().toLowerCase(Locale.ROOT));
    }

    /** Whether {@code -Dgroups} names this tag, alone or in a list. */
    public static boolean isChosen(String tag) {
        return List.of(System.getProperty("groups", "usual").strip().split("\\s*[,|]\\s*"))
                .contains(tag);
    }

    /** Skips the calling case unless this depth is chosen. */
    public void assume() {
        assumeTrue(isChosen(), "-Dgroups=" + name().toLowerCase(Locale.ROOT) + " runs this");
    }

    /**
     * The seeds that are due. Each depth goes on from where the one before it ends, so no seed is run twice.
     * {@code -Dseeds=7} or {@code -Dseeds=0-999} names others.
     */
    public static IntStream seeds(int usualEnd, int deepEnd, int exhaustiveEnd) {
        String named = System.getProperty("seeds");
        if (named != null) {
            String[] ends = named.split("-");
            return IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
        }
        return IntStream.range(0, exhaustiveEnd)
                .filter(seed -> (seed < usualEnd ? USUAL : seed < deepEnd ? DEEP : EXHAUSTIVE).isChosen());
    }
}
