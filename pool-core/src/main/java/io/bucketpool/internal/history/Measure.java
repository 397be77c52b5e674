package io.bucketpool.internal.history;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.ToLongFunction;

/** What a {@link Step} measures. The file stores them in this order. */
public enum Measure {
    BORROWS("borrows", false),
    TIMEOUTS("timeouts", false),
    REFUSALS("refusals", false),
    /** The borrows that waited for 10 ms or more, served or not. */
    WAITS("waits", false),
    LONGEST_WAIT_MILLIS("longestWaitMillis", true),
    IN_USE("inUse", true),
    WAITING("waiting", true),
    OPEN("open", true),
    BUCKETS("buckets", true),
    MAXIMUM("maximum", true),
    /** The most that were in use and waiting at one moment. */
    BORROWERS("borrowers", true),
    /** The most borrowers that came in one second. */
    ARRIVALS_PER_SECOND("arrivalsPerSecond", true),
    /** The borrows whose length was timed, which in a busy pool are a sample. */
    HOLDS("holds", false),
    /** The sum of their lengths. */
    HELD_MICROS("heldMicros", false),
    /** The time for which borrowers waited or failed while the pool was suspended, or could not connect. */
    STOPPED_MILLIS("stoppedMillis", false),
    /** The same, while the pool was full. It counts only in a step with a failure, or with a wait of 100 ms. */
    FULL_MILLIS("fullMillis", false),
    /** The borrows that were served in that time. */
    FULL_BORROWS("fullBorrows", false),
    /** That time, once for each connection in use, but for a few that had long been held. */
    FULL_USE_MILLIS("fullUseMillis", false),
    /** That time, once for each connection that the pool's limits allowed. */
    FULL_CEILING_MILLIS("fullCeilingMillis", false),
    /** The buckets that were added soon after one had been reclaimed. */
    REOPENED("reopened", false),
    /** The longest that such a bucket would have had to stay unused, to be there still. */
    LULL_MILLIS("lullMillis", true);

    /** Its name in the console's JSON. */
    public final String key;

    private final boolean isPeak;

    Measure(String key, boolean isPeak) {
        this.key = key;
        this.isPeak = isPeak;
    }

    /** A value for each, asked for in their order. */
    public static Map<Measure, Long> each(ToLongFunction<Measure> value) {
        Map<Measure, Long> all = new EnumMap<>(Measure.class);
        for (Measure measure : values()) {
            all.put(measure, value.applyAsLong(measure));
        }
        return all;
    }

    /** Its value over two stretches of time together. */
    public long combine(long one, long other) {
        return isPeak ? Math.max(one, other) : one + other;
    }
}
