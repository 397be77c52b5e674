package io.bucketpool.jmx.internal;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.metrics.internal.Figure;
import io.bucketpool.metrics.internal.PoolReading;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.management.Descriptor;
import javax.management.ImmutableDescriptor;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/** How each live {@link Setting} appears over JMX. */
final class SettingAttributes {
    private static final List<Setting> SETTINGS = Setting.live();
    private static final String[] KEYS = SETTINGS.stream().map(Setting::key).toArray(String[]::new);

    /** One item for each setting, under its key. JConsole shows a composite whole, but a map a row at a time. */
    private static final CompositeType ALL_SETTINGS = allSettingsType();

    private SettingAttributes() {}

    /** An attribute for each, and one for all of them as configured. */
    static Stream<Figure<PoolReading>> figures() {
        Stream<Figure<PoolReading>> each = SETTINGS.stream()
                .map(setting -> new Figure<>(
                        setting.capitalizedKey(),
                        type(setting),
                        setting.description() + " Takes " + setting.allowed() + ".",
                        reading -> reading.settings.get(setting),
                        null));
        Figure<PoolReading> configured = new Figure<>(
                "ConfiguredSettings",
                ALL_SETTINGS,
                "The live settings as the configuration gives them.",
                reading -> compose(reading.pool.configuredSettings()),
                null);
        return Stream.concat(each, Stream.of(configured));
    }

    /** What the console needs to lay out a form. It is empty for an attribute that is no setting. */
    static Descriptor descriptor(String attribute) {
        return byName(attribute)
                .map(setting -> new ImmutableDescriptor(Map.of(
                        "group", setting.group().name(),
                        "summary", setting.description(),
                        "units", units(setting),
                        "choices", setting.choices().toArray(String[]::new))))
                .orElse(ImmutableDescriptor.EMPTY_DESCRIPTOR);
    }

    private static String units(Setting setting) {
        if (setting.kind() == SettingKind.DURATION) {
            return "ms";
        }
        return setting.key().endsWith("Percent") ? "%" : "";
    }

    static Optional<Setting> byName(String attribute) {
        return SETTINGS.stream()
                .filter(setting -> setting.capitalizedKey().equals(attribute))
                .findAny();
    }

    static Optional<Setting> byKey(String key) {
        return Setting.named(key).filter(Setting::isLive);
    }

    private static SimpleType<?> type(Setting setting) {
        return switch (setting.kind()) {
            case COUNT -> SimpleType.INTEGER;
            case DURATION -> SimpleType.LONG;
            case SWITCH -> SimpleType.BOOLEAN;
            case CHOICE, LIMITS, TEXT, FILE, SECRET -> SimpleType.STRING;
        };
    }

    private static CompositeData compose(PoolSettings settings) {
        try {
            return new CompositeDataSupport(
                    ALL_SETTINGS, KEYS, SETTINGS.stream().map(settings::get).toArray());
        } catch (OpenDataException e) {
            throw new AssertionError(e);
        }
    }

    private static CompositeType allSettingsType() {
        try {
            return new CompositeType(
                    PoolSettings.class.getName(),
                    "A value for each live setting.",
                    KEYS,
                    SETTINGS.stream().map(Setting::description).toArray(String[]::new),
                    SETTINGS.stream().map(SettingAttributes::type).toArray(OpenType<?>[]::new));
        } catch (OpenDataException e) {
            throw new AssertionError(e);
        }
    }
}
