package io.bucketpool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a borrow needs, as one immutable value: the settings and the active buckets in order.
 *
 * <p>A borrower may be working from an old layout. That is safe, because a slot's word has the last say.
 */
final class Layout<C> {
    private static final long LONGEST_BYPASS_AFTER = MILLISECONDS.toNanos(250);
    private static final long MIN_CHECK_TIMEOUT = MILLISECONDS.toNanos(500);
    private static final long MAX_CHECK_TIMEOUT = SECONDS.toNanos(5);

    enum Mode {
        RUNNING,
        SUSPENDED,
        CLOSED
    }

    final PoolSettings settings;
    final Mode mode;
    final PublishedBucket<C>[] buckets;
    final @Nullable PublishedBucket<C> lowest;
    final FreeBucketBits freeBuckets;
    final boolean tracesBorrows;

    private final double lifetime;
    private final long trustedFor;

    @SuppressWarnings("unchecked")
    Layout(PoolSettings settings, Mode mode, List<Bucket<C>> active) {
        this.settings = settings;
        this.mode = mode;
        this.freeBuckets = new FreeBucketBits(active.size());
        this.buckets = (PublishedBucket<C>[]) new PublishedBucket<?>[active.size()];
        for (int position = 0; position < buckets.length; position++) {
            buckets[position] = new PublishedBucket<>(active.get(position), position, freeBuckets);
            for (Slot<C> slot : buckets[position].slots) {
                slot.bucket = buckets[position];
            }
        }
        this.lowest = buckets.length > 0 ? buckets[0] : null;
        this.tracesBorrows = settings.isOn(Setting.LEAK_THRESHOLD_MILLIS);
        this.lifetime = settings.isOn(Setting.MAX_LIFETIME_MILLIS)
                ? (double) settings.nanos(Setting.MAX_LIFETIME_MILLIS)
                : Double.POSITIVE_INFINITY;
        // Not 0: by the coarse clock, a connection can seem to have been idle for less than no time.
        this.trustedFor = settings.isOn(Setting.VALIDATE_AFTER_IDLE_MILLIS)
                ? settings.nanos(Setting.VALIDATE_AFTER_IDLE_MILLIS)
                : Long.MIN_VALUE;
    }

    boolean isExpired(Slot<C> slot, long now) {
        return (double) (now - slot.bornAt) >= lifetime * slot.jitter;
    }

    boolean isFresh(Slot<C> slot, long now) {
        return now - slot.trustedAt < trustedFor;
    }

    /** How long a check or a close may keep others waiting. After that they go round it, and it carries on. */
    long bypassAfter() {
        return Math.min(LONGEST_BYPASS_AFTER, settings.nanos(Setting.BORROW_TIMEOUT_MILLIS) / 4);
    }

    /** When a check or a close is given up. It leaves a waiting borrower the time to get a new connection. */
    long checkTimeout() {
        long half = settings.nanos(Setting.BORROW_TIMEOUT_MILLIS) / 2;
        return Math.max(MIN_CHECK_TIMEOUT, Math.min(MAX_CHECK_TIMEOUT, half));
    }

    /** When a reset is given up. A rollback can have real work to do, so it gets longer than a check. */
    long resetTimeout() {
        return Math.max(checkTimeout(), settings.connectTimeoutNanos());
    }
}
