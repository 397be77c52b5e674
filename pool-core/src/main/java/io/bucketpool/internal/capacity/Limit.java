package io.bucketpool.internal.capacity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.spi.Ceiling;

/** A setting that can hold a pool below {@code maxPoolSize}. One that is off allows everything. */
public interface Limit extends Guarded {
    int NONE = Integer.MAX_VALUE;

    Setting setting();

    /** How many connections it lets the pool lend under these settings, which need not be those in force. Any thread may ask. */
    int allows(PoolSettings settings);

    /** What follows "raise", for a pool that wants more than it {@link #allows}. Any thread may ask. */
    String advice(PoolSettings settings, int wanted);

    /** How many more connects may start. */
    @GuardedBy(HELD)
    int room(long now);

    /** How many it would let the pool lend if nothing else took up room. {@link #NONE} while it cannot tell. */
    @GuardedBy(HELD)
    int allowsAtBest(long now);

    /** Whether it has room for one more connection outside the buckets. */
    @GuardedBy(HELD)
    boolean admits(Reservation reservation, long now);

    /** Has the connections closed that are over it. */
    @GuardedBy(HELD)
    void enforce(long now);

    /** Whether it must hear of a waiter even when the pool has all of its buckets. */
    @GuardedBy(HELD)
    boolean followsDemand();

    /**
     * The ceiling, lowered if this limit is holding the pool back right now.
     *
     * @param filled the slots of active buckets that have a connection or are getting one
     */
    @GuardedBy(HELD)
    Ceiling lower(Ceiling ceiling, int filled, long now);
}
