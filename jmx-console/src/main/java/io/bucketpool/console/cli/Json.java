package io.bucketpool.console.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.SettingReading;
import io.bucketpool.console.words.Diagnosis;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Readings for programs. The snapshot's records give their names to the output, so those names are public. */
final class Json {
    private Json() {}

    static String print(Map<String, ?> document) throws IOException {
        return JSON.std.with(JSON.Feature.PRETTY_PRINT_OUTPUT).asString(document);
    }

    static Map<String, Object> status(Reading reading) {
        Diagnosis diagnosis = Diagnosis.of(reading);
        Map<String, Object> pool = new LinkedHashMap<>();
        pool.put("name", reading.snapshot().name());
        pool.put("condition", diagnosis.condition());
        pool.put("diagnosis", diagnosis.text());
        pool.put("settings", settings(reading, SettingReading::value));
        pool.put("configuredSettings", settings(reading, SettingReading::configured));
        pool.put("changedSettings", names(reading, SettingReading::changed));
        pool.put("savedSettings", settings(reading, SettingReading::saved));
        pool.put("unsavedSettings", names(reading, SettingReading::onlyLive));
        pool.put("tuningProblem", reading.tuningProblem());
        pool.put("returnFailure", reading.returnFailure());
        pool.put("slowQueries", reading.slowQueries());
        pool.put("sessionResets", reading.sessionResets());
        pool.put("liveCredentials", reading.liveCredentials());
        pool.put("statistics", reading.statistics());
        pool.put("snapshot", reading.snapshot());
        return pool;
    }

    static Map<String, Object> nodes(Reading reading) {
        Map<String, Object> pool = new LinkedHashMap<>();
        pool.put("name", reading.snapshot().name());
        pool.put("nodes", reading.snapshot().nodes());
        return pool;
    }

    static Map<String, Object> callers(Reading reading) {
        CallersSnapshot all = reading.snapshot().callers();
        Map<String, Object> pool = new LinkedHashMap<>();
        pool.put("name", reading.snapshot().name());
        pool.put("burden", all.burden());
        pool.put("reserve", all.reserve());
        pool.put("untraced", all.untraced());
        pool.put("limits", all.limits());
        pool.put("callers", all.callers());
        return pool;
    }

    private static Map<String, Object> settings(Reading reading, Function<SettingReading, @Nullable Object> which) {
        Map<String, Object> values = new LinkedHashMap<>();
        reading.settings().forEach(setting -> values.computeIfAbsent(setting.name(), name -> which.apply(setting)));
        return values;
    }

    private static List<String> names(Reading reading, Predicate<SettingReading> which) {
        return reading.settings().stream()
                .filter(which)
                .map(SettingReading::name)
                .toList();
    }
}
