package io.bucketpool.internal.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of the settings that are not live. One that is not given and has no default reads as null. */
public final class FixedSettings {
    private final Map<Setting, Object> values = new EnumMap<>(Setting.class);

    /** Reads the fixed settings among these, by name. A blank value counts as none, but a secret may be all spaces. */
    public FixedSettings(Map<String, String> given) {
        for (Setting setting : Setting.values()) {
            if (setting.isLive()) {
                continue;
            }
            String text = requireNonNullElse(given.get(setting.key()), "");
            if (setting.kind() == SettingKind.SECRET ? text.isEmpty() : text.isBlank()) {
                setting.defaultValue().ifPresent(value -> values.put(setting, value));
            } else {
                values.put(setting, setting.parse(text));
            }
        }
    }

    public static boolean isFixed(String name) {
        return Setting.named(name).filter(setting -> !setting.isLive()).isPresent();
    }

    /** The live settings among these, and the names that are no setting at all. */
    public static Map<String, String> others(Map<String, String> given) {
        Map<String, String> others = new LinkedHashMap<>(given);
        others.keySet().removeIf(FixedSettings::isFixed);
        return others;
    }

    /** The value of a setting of any kind, in the class that {@link Setting#parse} gives. */
    public <T> @Nullable T get(Setting setting, Class<T> type) {
        if (setting.isLive()) {
            throw new IllegalArgumentException(setting.key() + " is a live setting");
        }
        return type.cast(values.get(setting));
    }

    public @Nullable String text(Setting setting) {
        return get(setting, String.class);
    }

    public @Nullable Path file(Setting setting) {
        return get(setting, Path.class);
    }

    public @Nullable Boolean onOff(Setting setting) {
        return get(setting, Boolean.class);
    }

    /** For a choice that has a default, and whose words are the names of these constants. */
    public <E extends Enum<E>> E choice(Setting setting, Class<E> constants) {
        return Enum.valueOf(constants, requireNonNull(text(setting)).toUpperCase(Locale.ROOT));
    }

    public String required(Setting setting) {
        String text = text(setting);
        if (text == null) {
            throw new IllegalArgumentException(setting.key() + " is required");
        }
        return text;
    }
}
