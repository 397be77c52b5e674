package io.bucketpool;

import static io.bucketpool.Setting.BUCKET_COUNT;
import static io.bucketpool.Setting.BUCKET_SIZE;
import static io.bucketpool.Setting.MAX_POOL_SIZE;
import static io.bucketpool.Setting.MIN_BUCKETS;

import io.bucketpool.internal.settings.SettingNames;
import io.bucketpool.internal.text.Refusal;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable, valid value for each live {@link Setting}. */
@SuppressWarnings("exports") // Users need not have the null annotations.
public final class PoolSettings {
    private static final int MAX_BUCKETS = 1_024;
    private static final int MAX_CONNECTIONS = 65_536;
    private static final PoolSettings DEFAULTS = new PoolSettings(
            Setting.live().stream()
                    .collect(Collectors.toMap(
                            setting -> setting,
                            setting -> setting.defaultValue().orElseThrow())),
            false);

    private final Map<Setting, Object> values;
    private final boolean bucketSizeGiven;

    private PoolSettings(Map<Setting, Object> values, boolean bucketSizeGiven) {
        this.values = new EnumMap<>(values);
        this.bucketSizeGiven = bucketSizeGiven;
    }

    /** Every setting at its default. */
    public static PoolSettings defaults() {
        return DEFAULTS;
    }

    /**
     * These settings with several changed at once.
     *
     * @param changes values as text, by {@link Setting#key()}
     * @throws IllegalArgumentException naming the setting, its value and what is allowed
     */
    public PoolSettings with(Map<String, String> changes) {
        PoolSettings next = new PoolSettings(values, bucketSizeGiven || changes.containsKey(BUCKET_SIZE.key()));
        Set<Setting> given = EnumSet.noneOf(Setting.class);
        changes.forEach((name, text) -> {
            Setting setting = SettingNames.findLive(name);
            next.values.put(setting, setting.parse(text));
            given.add(setting);
        });
        next.settleSize(given);
        return next;
    }

    /** A live setting's value: an {@code Integer}, {@code Long}, {@code Boolean} or {@code String}, after {@link Setting#type()}. */
    public Object get(Setting setting) {
        Object value = values.get(setting);
        if (value == null) {
            throw new IllegalArgumentException(setting.key() + " is not a live setting");
        }
        return value;
    }

    /** The value of a {@link SettingKind#COUNT}. */
    public int count(Setting setting) {
        return (Integer) get(setting);
    }

    /** The value of a {@link SettingKind#DURATION}. */
    public long millis(Setting setting) {
        return (Long) get(setting);
    }

    /** Whether a switch is true, or a count or a time is not 0. */
    public boolean isOn(Setting setting) {
        Object value = get(setting);
        return value instanceof Number number ? number.longValue() != 0 : (Boolean) value;
    }

    /** The value of a setting of any kind, as text that {@link #with} takes. */
    public String text(Setting setting) {
        return get(setting).toString();
    }

    /** Whether {@code bucketSize} was given. Every bucket then has that size; otherwise the top one may be short. */
    public boolean isBucketSizeGiven() {
        return bucketSizeGiven;
    }

    /** The slots of all active buckets: {@code maxPoolSize}, rounded up to whole buckets if their size was given. */
    public int effectiveMaxPoolSize() {
        return bucketSizeGiven ? count(BUCKET_COUNT) * count(BUCKET_SIZE) : count(MAX_POOL_SIZE);
    }

    /**
     * The values as text, by name, in the order of {@link Setting}. A {@code bucketSize} that was not given is left out,
     * so that {@code defaults().with(toMap())} equals these settings.
     */
    public Map<String, String> toMap() {
        Map<String, String> map = new LinkedHashMap<>();
        for (Setting setting : Setting.live()) {
            if (setting != BUCKET_SIZE || bucketSizeGiven) {
                map.put(setting.key(), text(setting));
            }
        }
        return Collections.unmodifiableMap(map);
    }

    /** Derives whichever of count and maximum was not given, and checks the limits that span settings. */
    private void settleSize(Set<Setting> given) {
        int size = count(BUCKET_SIZE);
        if (given.contains(BUCKET_COUNT) && !given.contains(MAX_POOL_SIZE)) {
            values.put(MAX_POOL_SIZE, count(BUCKET_COUNT) * size);
        }
        int buckets = (count(MAX_POOL_SIZE) + size - 1) / size;
        String shape =
                "maxPoolSize " + count(MAX_POOL_SIZE) + " in buckets of " + size + " makes " + buckets + " buckets";
        if (given.contains(BUCKET_COUNT) && buckets != count(BUCKET_COUNT)) {
            throw refusal(BUCKET_COUNT, shape + "; give one of the two, or values that agree");
        }
        values.put(BUCKET_COUNT, buckets);
        if (buckets > MAX_BUCKETS || effectiveMaxPoolSize() > MAX_CONNECTIONS) {
            throw refusal(
                    blame(given),
                    shape + " and " + effectiveMaxPoolSize() + " connections; the limits are " + MAX_BUCKETS
                            + " buckets and " + MAX_CONNECTIONS + " connections");
        }
        if (count(MIN_BUCKETS) > buckets) {
            throw refusal(
                    given.contains(MIN_BUCKETS) ? MIN_BUCKETS : blame(given),
                    "minBuckets (" + count(MIN_BUCKETS) + ") must be at most bucketCount, and " + shape);
        }
    }

    private static Setting blame(Set<Setting> given) {
        if (given.contains(BUCKET_COUNT)) {
            return BUCKET_COUNT;
        }
        return given.contains(MAX_POOL_SIZE) ? MAX_POOL_SIZE : BUCKET_SIZE;
    }

    private IllegalArgumentException refusal(Setting setting, String reason) {
        return Refusal.of(setting.key(), get(setting), reason);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PoolSettings settings
                && bucketSizeGiven == settings.bucketSizeGiven
                && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
