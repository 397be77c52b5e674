package io.bucketpool;

import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.Times;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** A setting that can be changed while the pool runs. Validation and the pool's MBean derive from this list. */
public enum Setting {
    BUCKET_SIZE("bucketSize", 8, 2, 1_024, "Connections in each bucket. A change regroups the open connections."),
    BUCKET_COUNT("bucketCount", 4, 1, 1_024, "The most active buckets. Giving it sets maxPoolSize to count x size."),
    MAX_POOL_SIZE(
            "maxPoolSize",
            32,
            1,
            65_536,
            "The most connections in active buckets. It is rounded up to whole buckets only if bucketSize is given."),
    MIN_BUCKETS("minBuckets", 1, 0, 1_024, "Active buckets that are kept open however idle the pool is."),
    CONNECTION_LIMIT(
            "connectionLimit", 0, 0, 65_536, "A hard ceiling on all connections open, opening or closing. 0 is none."),
    MAX_CONCURRENT_CONNECTS("maxConcurrentConnects", 64, 1, 1_024, "The most connects under way at once."),
    CONNECT_TIMEOUT_MILLIS(
            "connectTimeoutMillis", 0, 0, "How long a connect may take before it has failed. 0 is the borrow timeout."),
    RECLAIM_THRESHOLD_PERCENT(
            "reclaimThresholdPercent",
            20,
            0,
            100,
            "A bucket with less than this share of its connections in use may be reclaimed. 0 takes only unused ones."),
    RECLAIM_WINDOW_PERCENT(
            "reclaimWindowPercent", 20, 1, 100, "The share of the buckets, from the top, that one sweep may reclaim."),
    RECLAIM_DELAY_MILLIS(
            "reclaimDelayMillis",
            60_000,
            0,
            "How long a bucket must be quiet to be reclaimed, and a connection borrowed to be long-held."),
    SWEEP_INTERVAL_MILLIS("sweepIntervalMillis", 1_000, 1, "The time between sweeps."),
    AUTO_PROMOTE("autoPromote", true, "Whether sweeps move buckets with long-held connections down past unused ones."),
    AUTO_DEFRAGMENT("autoDefragment", true, "Whether sweeps move long-held connections to low buckets."),
    BORROW_TIMEOUT_MILLIS(
            "borrowTimeoutMillis",
            30_000,
            0,
            "The longest that a borrow takes, validation included. 0 fails at once if every connection is lent."),
    MAX_LIFETIME_MILLIS(
            "maxLifetimeMillis", 1_800_000, 0, "The age by which a connection is replaced, once idle. 0 is never."),
    KEEPALIVE_MILLIS("keepaliveMillis", 120_000, 0, "How often an idle connection is checked. 0 is never."),
    VALIDATE_AFTER_IDLE_MILLIS(
            "validateAfterIdleMillis",
            500,
            0,
            "A connection idle for this long is checked before it is lent. 0 checks at every borrow."),
    LEAK_THRESHOLD_MILLIS(
            "leakThresholdMillis",
            0,
            0,
            "A connection held for this long and not at work is reported, with where it was borrowed. 0 is off."),
    CLOSE_GRACE_MILLIS(
            "closeGraceMillis",
            10_000,
            0,
            "How long closing the pool waits for borrowers before it aborts their work."),
    LEAK_ABORT_MILLIS(
            "leakAbortMillis", 0, 0, "A borrowed connection that gets no call for this long is aborted. 0 is off."),
    QUERY_TIMEOUT_MILLIS(
            "queryTimeoutMillis",
            0,
            0,
            "The timeout of each statement that sets none, rounded up to seconds. 0 is none."),
    SLOW_QUERY_MILLIS("slowQueryMillis", 0, 0, "A statement that takes this long is logged and listed. 0 is off."),
    FAIL_FAST("failFast", false, "Whether a borrow fails at once while connects are failing and nothing is open."),
    LENDING_ORDER(
            "lendingOrder",
            new String[] {"roundRobin", "warm"},
            "Whether a bucket lends its connections in turn, or the one returned last."),
    SHARED_LIMIT(
            "sharedLimit",
            0,
            0,
            10_000,
            "The most connections of all pools of one sharedLimitName on a database, together. 0 is none."),
    SILENCE_TIMEOUT_MILLIS(
            "silenceTimeoutMillis",
            60_000,
            0,
            "A call is ended when the database has been out of reach for this long. 0 is never."),
    MAX_REPLICA_LAG_MILLIS(
            "maxReplicaLagMillis",
            30_000,
            0,
            "A replica that is known to be further behind does not serve. 0 is no limit.");

    /** Ten years: as good as for ever, and safe to add to a time in nanoseconds. */
    private static final long MAX_MILLIS = 315_360_000_000L;

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,18}");

    private final String key;
    private final Class<?> type;
    private final long initial;
    private final long min;
    private final long max;
    private final String description;

    /** The words that the setting takes. It is stored as an index into these. None for a number. */
    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<String> words;

    Setting(String key, int initial, int min, int max, String description) {
        this(key, int.class, initial, min, max, description, List.of());
    }

    Setting(String key, long initialMillis, long minMillis, String description) {
        this(key, long.class, initialMillis, minMillis, MAX_MILLIS, description, List.of());
    }

    Setting(String key, boolean initial, String description) {
        this(key, boolean.class, initial ? 1 : 0, 0, 1, description, List.of("false", "true"));
    }

    Setting(String key, String[] words, String description) {
        this(key, String.class, 0, 0, words.length - 1, description, List.of(words));
    }

    Setting(String key, Class<?> type, long initial, long min, long max, String description, List<String> words) {
        this.words = words;
        this.key = key;
        this.type = type;
        this.initial = initial;
        this.min = min;
        this.max = max;
        this.description = description;
    }

    /** The setting's name, such as {@code bucketSize}. */
    public String key() {
        return key;
    }

    /** {@code int.class}, {@code long.class}, {@code boolean.class}, or {@code String.class} for one of a few words. */
    public Class<?> type() {
        return type;
    }

    /** What the setting does, in a sentence or two. */
    public String description() {
        return description;
    }

    /** The values that the setting takes, in words. */
    public String allowed() {
        if (type == boolean.class) {
            return "true or false";
        }
        if (type == String.class) {
            return String.join(" or ", words);
        }
        String range = " from " + min + " to " + max;
        return type == long.class
                ? "a whole number of milliseconds" + range + ", or a time such as " + Times.EXAMPLES
                : "a whole number" + range;
    }

    /** Whether this text is among the {@link #allowed} values. */
    public boolean allows(String text) {
        return read(text).isPresent();
    }

    long initial() {
        return initial;
    }

    long parse(String text) {
        return read(text).orElseThrow(() -> Refusal.of(key, text.strip(), "it must be " + allowed()));
    }

    private OptionalLong read(String text) {
        String value = text.strip().toLowerCase(Locale.ROOT);
        OptionalLong number = words.isEmpty()
                ? number(value)
                : LongStream.range(0, words.size())
                        .filter(index -> words.get((int) index).equalsIgnoreCase(value))
                        .findAny();
        return number.stream().filter(found -> found >= min && found <= max).findAny();
    }

    private OptionalLong number(String text) {
        if (WHOLE_NUMBER.matcher(text).matches()) {
            return OptionalLong.of(Long.parseLong(text));
        }
        return type == long.class ? Times.millis(text) : OptionalLong.empty();
    }

    Object box(long value) {
        if (type == boolean.class) {
            return value != 0;
        }
        if (type == String.class) {
            return words.get((int) value);
        }
        return type == int.class ? (Object) (int) value : (Object) value;
    }
}
