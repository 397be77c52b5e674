package io.bucketpool.bench;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The part of a benchmark that is to run. */
final class Choice {
    private Choice() {}

    /** Those that a system property names, separated by commas, or {@code all}. */
    static <T extends Enum<T>> List<T> of(String property, T[] all) {
        Map<String, T> named = new LinkedHashMap<>();
        Arrays.stream(all).forEach(each -> named.put(each.name().toLowerCase(Locale.ROOT), each));
        String asked = System.getProperty(property, "all").strip();
        List<String> names = asked.equals("all") ? List.copyOf(named.keySet()) : List.of(asked.split("\\s*,\\s*"));
        if (!named.keySet().containsAll(names)) {
            throw new IllegalArgumentException(
                    "Give -D" + property + "=all or some of " + String.join(",", named.keySet()) + ", not " + asked);
        }
        return names.stream().distinct().map(named::get).toList();
    }
}
