package io.bucketpool;

import static io.bucketpool.Setting.BUCKET_COUNT;
import static io.bucketpool.Setting.BUCKET_SIZE;
import static io.bucketpool.Setting.MAX_POOL_SIZE;
import static io.bucketpool.Setting.MIN_BUCKETS;

import io.bucketpool.internal.settings.SettingNames;
import io.bucketpool.internal.text.Refusal;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An immutable, valid value for each {@link Setting}. */
@SuppressWarnings("exports") // Users need not have the null annotations.
public final class PoolSettings {
    private static final int MAX_BUCKETS = 1_024;
    private static final int MAX_CONNECTIONS = 65_536;
    private static final PoolSettings DEFAULTS = new PoolSettings(
            Arrays.stream(Setting.values()).mapToLong(Setting::initial).toArray(), false);

    private final long[] values;

    private final boolean bucketSizeGiven;

    private PoolSettings(long[] values, boolean bucketSizeGiven) {
        this.values = values;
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
        return with(changes, Set.of());
    }

    /**
     * As {@link #with(Map)}, for a pool that has other settings too.
     *
     * @param fixedSettings names that are refused as not live, and are suggested for typos
     */
    public PoolSettings with(Map<String, String> changes, Set<String> fixedSettings) {
        PoolSettings next = new PoolSettings(values.clone(), bucketSizeGiven || changes.containsKey(BUCKET_SIZE.key()));
        Set<Setting> given = EnumSet.noneOf(Setting.class);
        changes.forEach((name, text) -> {
            Setting setting = SettingNames.find(name, fixedSettings);
            next.set(setting, setting.parse(text));
            given.add(setting);
        });
        next.settleSize(given);
        return next;
    }

    /** A setting's value: an {@code Integer}, {@code Long}, {@code Boolean} or {@code String}, after {@link Setting#type()}. */
    public Object get(Setting setting) {
        return setting.box(raw(setting));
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
        for (Setting setting : Setting.values()) {
            if (setting != BUCKET_SIZE || bucketSizeGiven) {
                map.put(setting.key(), get(setting).toString());
            }
        }
        return Collections.unmodifiableMap(map);
    }

    private int count(Setting setting) {
        return (int) raw(setting);
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this object.
    private long raw(Setting setting) {
        return values[setting.ordinal()];
    }

    @SuppressWarnings("EnumOrdinal")
    private void set(Setting setting, long value) {
        values[setting.ordinal()] = value;
    }

    /** Derives whichever of count and maximum was not given, and checks the limits that span settings. */
    private void settleSize(Set<Setting> given) {
        int size = count(BUCKET_SIZE);
        if (given.contains(BUCKET_COUNT) && !given.contains(MAX_POOL_SIZE)) {
            set(MAX_POOL_SIZE, raw(BUCKET_COUNT) * size);
        }
        int buckets = (count(MAX_POOL_SIZE) + size - 1) / size;
        String shape =
                "maxPoolSize " + raw(MAX_POOL_SIZE) + " in buckets of " + size + " makes " + buckets + " buckets";
        if (given.contains(BUCKET_COUNT) && buckets != count(BUCKET_COUNT)) {
            throw refusal(BUCKET_COUNT, shape + "; give one of the two, or values that agree");
        }
        set(BUCKET_COUNT, buckets);
        if (buckets > MAX_BUCKETS || effectiveMaxPoolSize() > MAX_CONNECTIONS) {
            throw refusal(
                    blame(given),
                    shape + " and " + effectiveMaxPoolSize() + " connections; the limits are " + MAX_BUCKETS
                            + " buckets and " + MAX_CONNECTIONS + " connections");
        }
        if (count(MIN_BUCKETS) > buckets) {
            throw refusal(
                    given.contains(MIN_BUCKETS) ? MIN_BUCKETS : blame(given),
                    "minBuckets (" + raw(MIN_BUCKETS) + ") must be at most bucketCount, and " + shape);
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
                && Arrays.equals(values, settings.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
