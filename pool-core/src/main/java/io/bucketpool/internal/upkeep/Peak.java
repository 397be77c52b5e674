package io.bucketpool.internal.upkeep;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The highest value seen since any given time. History is not cut off, so a longer delay applies at once. */
final class Peak {
    /** When each value was last reached. Values that a higher and later one hides are dropped. */
    private final NavigableMap<Integer, Long> lastReached = new TreeMap<>();

    void record(int value, long time) {
        Map.Entry<Integer, Long> higher = lastReached.ceilingEntry(value);
        if (higher == null || higher.getValue() < time) {
            lastReached.headMap(value).values().removeIf(reached -> reached <= time);
            lastReached.put(value, time);
        }
    }

    int after(long time) {
        for (Map.Entry<Integer, Long> entry : lastReached.descendingMap().entrySet()) {
            if (entry.getValue() > time) {
                return entry.getKey();
            }
        }
        return 0;
    }
}
