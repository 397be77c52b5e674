package io.bucketpool.internal.history;

import java.util.Map;

/**
 * How a pool was used for a stretch of time. Where no step lies, the pool was not running.
 *
 * @param values one for each {@link Measure}
 */
public record Step(long at, long end, Map<Measure, Long> values) implements Entry {

    public long get(Measure measure) {
        return values.getOrDefault(measure, 0L);
    }

    public long millis() {
        return end - at;
    }

    /** Timeouts and refusals. */
    public long failures() {
        return get(Measure.TIMEOUTS) + get(Measure.REFUSALS);
    }

    /** Whether borrowers suffered in it, because the pool was full or could not lend. */
    boolean isTroubled() {
        return get(Measure.FULL_MILLIS) + get(Measure.STOPPED_MILLIS) > 0;
    }

    /** One step for this and a later one. */
    public Step plus(Step later) {
        return new Step(
                at,
                Math.max(end, later.end),
                Measure.each(measure -> measure.combine(get(measure), later.get(measure))));
    }
}
