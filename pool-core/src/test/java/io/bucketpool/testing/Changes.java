package io.bucketpool.testing;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import java.util.LinkedHashMap;
import java.util.Map;

/** Settings as tests write them: {@code "bucketSize=4 minBuckets=0"}. */
public final class Changes {
    private Changes() {}

    public static Map<String, String> of(String pairs) {
        Map<String, String> changes = new LinkedHashMap<>();
        for (String pair : pairs.split(" ")) {
            if (!pair.isEmpty()) {
                changes.put(pair.split("=")[0], pair.split("=")[1]);
            }
        }
        return changes;
    }

    public static PoolSettings settings(String pairs) {
        return PoolSettings.defaults().with(of(pairs));
    }

    /** Another value that a live setting takes, of the same type. */
    public static Object otherThan(Setting setting, Object value) {
        return switch (setting.kind()) {
            case COUNT -> (Integer) value + 2;
            case DURATION -> (Long) value + 2;
            case SWITCH -> !(Boolean) value;
            case CHOICE ->
                setting.choices().stream()
                        .filter(word -> !word.equals(value))
                        .findFirst()
                        .orElseThrow();
            case LIMITS -> value.equals("none") ? "com.shop.Reports:4;com.shop.batch:2" : "none";
            case TEXT, FILE, SECRET -> value + "x";
        };
    }
}
