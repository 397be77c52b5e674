package io.bucketpool.console.remote;

/**
 * A live setting.
 *
 * @param value an {@code Integer}, {@code Long} or {@code Boolean}
 * @param configured what the pool started with, and will have again after a restart
 */
public record Setting(String name, String description, Object value, Object configured) {

    public boolean changed() {
        return !value.equals(configured);
    }
}
