package io.bucketpool.console.remote;

import org.jspecify.annotations.Nullable;

/**
 * A live setting.
 *
 * @param value an {@code Integer}, {@code Long}, {@code Boolean} or {@code String}
 * @param configured what the pool's configuration gives
 * @param saved what the next start will use in place of that, if anything
 * @param changed whether it is not as configured; a {@code bucketSize} that was given differs from the same size by default
 */
public record SettingReading(
        String name,
        String description,
        SettingShape shape,
        Object value,
        Object configured,
        @Nullable Object saved,
        boolean changed) {

    /** Whether a restart would lose the present value. */
    public boolean onlyLive() {
        return saved == null ? changed : !value.equals(saved);
    }

    /** Where the present value comes from. */
    public String standing() {
        if (onlyLive()) {
            return "only live";
        }
        return saved == null ? "configured" : "saved";
    }
}
