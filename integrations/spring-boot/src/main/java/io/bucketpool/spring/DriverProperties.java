package io.bucketpool.spring;

import static java.util.stream.Collectors.joining;

import io.bucketpool.Setting;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import java.util.Map;

/** Gathers a driver's properties from several places. The first to give a name, in any spelling, keeps it. */
final class DriverProperties {
    private static final String SETTING = Setting.DRIVER_PROPERTIES.key();

    private DriverProperties() {}

    static void addAbsent(Map<String, String> properties, Map<String, String> more) {
        more.forEach((name, value) -> {
            if (properties.keySet().stream()
                    .map(PropertySection::letters)
                    .noneMatch(PropertySection.letters(name)::equals)) {
                properties.put(name, value);
            }
        });
    }

    /** Adds to the text that the pool takes as its setting. */
    static void addToSettings(Map<String, String> settings, Map<String, String> more) {
        if (!more.isEmpty()) {
            Map<String, String> properties = JdbcSettings.driverProperties(settings.getOrDefault(SETTING, ""));
            addAbsent(properties, more);
            settings.put(
                    SETTING,
                    properties.entrySet().stream().map(DriverProperties::asText).collect(joining("\n")));
        }
    }

    private static String asText(Map.Entry<String, String> property) {
        if (property.getValue().strip().lines().count() > 1) {
            throw new IllegalArgumentException(
                    "The driver property " + property.getKey() + " is refused: its value must be on one line");
        }
        return property.getKey() + "=" + property.getValue().strip().replace(";", "\\;");
    }
}
