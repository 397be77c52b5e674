package io.bucketpool.internal.history;

import java.util.Map;

/**
 * The settings in force. A history keeps only the latest, for its advice and to see what a restart has changed.
 *
 * @param maximum the most connections, with every limit counted
 * @param reserved how many of {@code connectionLimit} are for the pool's own use
 * @param settings each live setting's value, by its name
 */
public record Setup(long at, int maximum, int reserved, Map<String, String> settings) implements Entry {
    static final Setup UNKNOWN = new Setup(0, 0, 0, Map.of());

    /** The value of a count or a time, or 0 if the file did not have it. */
    long number(String setting) {
        String value = settings.getOrDefault(setting, "");
        return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
    }
}
