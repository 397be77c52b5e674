package io.bucketpool.spring;

import io.bucketpool.Setting;
import io.bucketpool.internal.settings.SettingNames;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the properties that have Bucketpool's own names. */
final class BucketpoolSettings {
    private static final Set<String> FLAGS = Set.of("autoCommit", "readOnly", "transactional");

    private BucketpoolSettings() {}

    /** Adds to the settings, and leaves alone those that they have. */
    static void read(PropertySection section, Map<String, String> settings) {
        for (String name : JdbcSettings.FIXED_NAMES) {
            if (name.equals("driverProperties")) {
                DriverProperties.addToSettings(settings, section.driverProperties(name));
            } else {
                Class<?> type = FLAGS.contains(name) ? Boolean.class : String.class;
                section.get(name, type).ifPresent(given -> settings.putIfAbsent(name, given.toString()));
            }
        }
        for (Setting setting : Setting.values()) {
            Optional<?> value = setting.type() == long.class
                    ? section.get(setting.key(), Duration.class).map(Duration::toMillis)
                    : section.get(setting.key(), setting.type());
            value.ifPresent(given -> settings.putIfAbsent(setting.key(), given.toString()));
        }
    }

    /** For a section that has been read, and in which nothing else belongs. */
    static void refuseUnknown(PropertySection section) {
        section.unread().stream().findFirst().ifPresent(unknown -> {
            throw new IllegalArgumentException(
                    section.path(unknown) + " is refused: there is no such setting; the nearest name is "
                            + section.path(SettingNames.nearest(unknown, Set.copyOf(JdbcSettings.FIXED_NAMES))));
        });
    }
}
