package io.bucketpool.internal.settings;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.text.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The settings in the engine's units, and the timeouts that follow from them. Times are in nanoseconds. Reading one
 * allocates nothing.
 */
public final class LiveSettings {

    /** No setting makes the pool give up a good connection or bucket sooner, or it would reconnect without end. */
    public static final long SHORTEST_LIFE = SECONDS.toNanos(1);

    private static final long LONGEST_BYPASS_AFTER = MILLISECONDS.toNanos(250);
    private static final long SHORTEST_CHECK_TIMEOUT = MILLISECONDS.toNanos(500);
    private static final long LONGEST_CHECK_TIMEOUT = SECONDS.toNanos(5);

    // Read at every statement, and so kept as plain fields. 0 is off.
    public final int queryTimeoutSeconds;
    public final long slowQuery;

    /** False if {@code borrowTimeoutMillis} is 0. Its value here is then how long a borrow waits for a connect or a check. */
    public final boolean waitsForReturns;

    public final CallerLimits callerLimits;

    private final PoolSettings values;
    private final long borrowTimeoutMillis;

    public LiveSettings(PoolSettings values) {
        this.values = values;
        waitsForReturns = values.isOn(Setting.BORROW_TIMEOUT_MILLIS);
        if (waitsForReturns) {
            borrowTimeoutMillis = values.millis(Setting.BORROW_TIMEOUT_MILLIS);
        } else {
            borrowTimeoutMillis = values.isOn(Setting.CONNECT_TIMEOUT_MILLIS)
                    ? values.millis(Setting.CONNECT_TIMEOUT_MILLIS)
                    : PoolSettings.defaults().millis(Setting.BORROW_TIMEOUT_MILLIS);
        }
        queryTimeoutSeconds = Times.seconds(Duration.ofMillis(values.millis(Setting.QUERY_TIMEOUT_MILLIS)));
        callerLimits = CallerLimits.parse(values.text(Setting.CALLER_LIMITS));
        slowQuery = nanos(Setting.SLOW_QUERY_MILLIS);
    }

    public PoolSettings values() {
        return values;
    }

    public int count(Setting setting) {
        return values.count(setting);
    }

    public long nanos(Setting setting) {
        return MILLISECONDS.toNanos(
                setting == Setting.BORROW_TIMEOUT_MILLIS ? borrowTimeoutMillis : values.millis(setting));
    }

    /** Whether a switch is true, or a count or a time is not 0. */
    public boolean isOn(Setting setting) {
        return values.isOn(setting);
    }

    /** What the log should say of values that are allowed, but are not obeyed to the letter. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        Setting lifetime = Setting.MAX_LIFETIME_MILLIS;
        if (isOn(lifetime) && nanos(lifetime) < SHORTEST_LIFE) {
            warnings.add(lifetime.key() + "=" + values.millis(lifetime)
                    + " is too small, and would cause a storm of connects; "
                    + Times.words(NANOSECONDS.toMillis(SHORTEST_LIFE)) + " is used instead");
        }
        int typed = count(Setting.MAX_POOL_SIZE);
        if (values.effectiveMaxPoolSize() > typed && !isOn(Setting.CONNECTION_LIMIT)) {
            warnings.add("maxPoolSize=" + typed + " is rounded up to " + values.effectiveMaxPoolSize()
                    + ", in buckets of " + count(Setting.BUCKET_SIZE)
                    + "; for an exact ceiling, give no bucketSize, or set connectionLimit=" + typed);
        }
        long timeout = values.millis(Setting.QUERY_TIMEOUT_MILLIS);
        if (timeout != SECONDS.toMillis(queryTimeoutSeconds)) {
            warnings.add("queryTimeoutMillis=" + timeout + " acts as " + queryTimeoutSeconds
                    + " s, since drivers count in whole seconds");
        }
        return warnings;
    }

    /** The size of the active bucket at a position. Only the highest position that the maximum allows can be short. */
    public int slotsAt(int position) {
        int size = count(Setting.BUCKET_SIZE);
        return Math.min(size, values.effectiveMaxPoolSize() - position * size);
    }

    public long connectTimeout() {
        return nanos(
                isOn(Setting.CONNECT_TIMEOUT_MILLIS) ? Setting.CONNECT_TIMEOUT_MILLIS : Setting.BORROW_TIMEOUT_MILLIS);
    }

    /** How long a check or a close may keep others waiting. After that they go round it, and it carries on. */
    public long bypassAfter() {
        return Math.min(LONGEST_BYPASS_AFTER, nanos(Setting.BORROW_TIMEOUT_MILLIS) / 4);
    }

    /** When a check or a close is given up. It leaves a waiting borrower the time to get a new connection. */
    public long checkTimeout() {
        long half = nanos(Setting.BORROW_TIMEOUT_MILLIS) / 2;
        return Math.max(SHORTEST_CHECK_TIMEOUT, Math.min(LONGEST_CHECK_TIMEOUT, half));
    }

    /** When a reset is given up. A rollback can have real work to do, so it gets longer than a check. */
    public long resetTimeout() {
        return Math.max(checkTimeout(), connectTimeout());
    }
}
