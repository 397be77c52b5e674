package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The highest value seen since any given time. History is not cut off, so a longer delay applies at once. */
public final class Peak implements Guarded {
    /** When each value was last reached. Values that a higher and later one hides are dropped. */
    @GuardedBy(HELD)
    private final NavigableMap<Integer, Long> lastReached = new TreeMap<>();

    @GuardedBy(HELD)
    public void record(int value, long time) {
        Map.Entry<Integer, Long> higher = lastReached.ceilingEntry(value);
        if (higher == null || higher.getValue() < time) {
            lastReached.headMap(value).values().removeIf(reached -> reached <= time);
            lastReached.put(value, time);
        }
    }

    @GuardedBy(HELD)
    public int after(long time) {
        for (Map.Entry<Integer, Long> entry : lastReached.descendingMap().entrySet()) {
            if (entry.getValue() > time) {
                return entry.getKey();
            }
        }
        return 0;
    }
}
