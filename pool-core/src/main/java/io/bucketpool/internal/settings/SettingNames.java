package io.bucketpool.internal.settings;

import io.bucketpool.Setting;
import io.bucketpool.internal.text.SafeText;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds a setting by name, or says what was probably meant. It is never given a value, which could be a secret. */
public final class SettingNames {

    private SettingNames() {}

    public static Setting findLive(String name) {
        Setting setting = Setting.named(name)
                .orElseThrow(() -> new IllegalArgumentException(SafeText.value(name)
                        + " is refused: there is no such setting; the nearest name is " + nearest(name)));
        if (!setting.isLive()) {
            throw new IllegalArgumentException(name + " is refused: it is not a live setting");
        }
        return setting;
    }

    public static String nearest(String name) {
        String typed = essence(SafeText.value(name));
        Comparator<String> byDistance = Comparator.comparingInt(known -> distance(typed, essence(known)));
        return Arrays.stream(Setting.values())
                .map(Setting::key)
                .min(byDistance.thenComparing(known -> !essence(known).startsWith(typed)))
                .orElseThrow();
    }

    /** Drops case, separators and units, so that {@code keepalive-seconds} finds {@code keepaliveMillis}. */
    private static String essence(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_. ]", "").replaceAll("(millis|seconds|ms|percent)$", "");
    }

    /** The fewest letters to add, drop or change to turn one word into the other. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] above = row.clone();
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int change = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(change, Math.min(row[j], above[j + 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
