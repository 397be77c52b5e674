package io.bucketpool.spring;

import io.bucketpool.Setting;
import io.bucketpool.jdbc.internal.connect.DriverProperties;
import java.util.Map;

/** Gathers a driver's properties from several places. The first to give a name, in any spelling, keeps it. */
final class DriverPropertyMerge {
    private static final String SETTING = Setting.DRIVER_PROPERTIES.key();

    private DriverPropertyMerge() {}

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
            Map<String, String> properties = DriverProperties.parse(settings.getOrDefault(SETTING, ""));
            addAbsent(properties, more);
            settings.put(SETTING, DriverProperties.format(properties));
        }
    }
}
