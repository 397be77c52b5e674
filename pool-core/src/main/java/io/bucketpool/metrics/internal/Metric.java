package io.bucketpool.metrics.internal;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * One series of a pool.
 *
 * @param name as OpenTelemetry writes it
 * @param unit {@code seconds}, or empty for a count
 */
public record Metric(String name, Kind kind, String unit, String description, Map<String, String> labels) {
    public enum Kind {
        GAUGE,
        COUNTER,
        HISTOGRAM
    }

    /** The upper bounds of each histogram's ranges. */
    public static final List<Duration> BOUNDS = LongStream.of(1, 5, 10, 50, 100, 500, 1_000, 5_000, 10_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toList();

    /** How the names begin that OpenTelemetry has for database client pools. */
    static final String STANDARD = "db.client.connection.";

    static Metric gauge(String name, String description) {
        return new Metric(name, Kind.GAUGE, "", description, Map.of());
    }

    static Metric counter(String name, String description) {
        return new Metric(name, Kind.COUNTER, "", description, Map.of());
    }

    static Metric time(Kind kind, String name, String description) {
        return new Metric(name, kind, "seconds", description, Map.of());
    }

    public Metric with(String label, String value) {
        Map<String, String> more = new TreeMap<>(labels);
        more.put(label, value);
        return new Metric(name, kind, unit, description, more);
    }

    Metric with(String label, Enum<?> value) {
        return with(label, value.name().toLowerCase(Locale.ROOT));
    }
}
