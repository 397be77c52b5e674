package io.bucketpool.spring;

import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.internal.settings.SettingNames;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Reads the properties that have Bucketpool's own names. */
final class BucketpoolSettings {
    private BucketpoolSettings() {}

    /** Adds to the settings, and leaves alone those that they have. */
    static void read(PropertySection section, Map<String, String> settings) {
        for (Setting setting : Setting.values()) {
            if (setting == Setting.DRIVER_PROPERTIES) {
                DriverProperties.addToSettings(settings, section.driverProperties(setting.key()));
            } else {
                value(section, setting).ifPresent(given -> settings.putIfAbsent(setting.key(), given.toString()));
            }
        }
    }

    private static Optional<?> value(PropertySection section, Setting setting) {
        if (setting.kind() == SettingKind.DURATION) {
            return section.get(setting.key(), Duration.class).map(Duration::toMillis);
        }
        // Spring refuses a blank value for a primitive, and for a fixed setting that counts as none.
        Class<?> type = setting.isLive() ? setting.type() : ClassUtils.resolvePrimitiveIfNecessary(setting.type());
        return section.get(setting.key(), type);
    }

    /** For a section that has been read, and in which nothing else belongs. */
    static void refuseUnknown(PropertySection section) {
        section.unread().stream().findFirst().ifPresent(unknown -> {
            throw new IllegalArgumentException(
                    section.path(unknown) + " is refused: there is no such setting; the nearest name is "
                            + section.path(SettingNames.nearest(unknown)));
        });
    }
}
