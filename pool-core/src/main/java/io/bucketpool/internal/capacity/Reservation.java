package io.bucketpool.internal.capacity;

import io.bucketpool.Setting;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.time.Alarm;

/** Room for one connection outside the buckets. A round admits it, and its owner ends it. */
public final class Reservation {
    /** What it asks of a shared limit. */
    public enum Permit {
        /** It goes to a node that does not keep the count. */
        NONE,
        /** It goes without one in the end. */
        WANTED,
        NEEDED
    }

    public final Permit permit;
    public final long since;

    /** Runs in each round until the reservation has ended. */
    final Runnable upkeep;

    /** The limit that last had no room for it. */
    public volatile Setting waitsFor = Setting.CONNECTION_LIMIT;

    volatile boolean admitted;
    private volatile boolean ended;
    private final Alarm alarm;

    public Reservation(PoolContext<?> pool, Permit permit, Runnable upkeep) {
        this.permit = permit;
        this.since = pool.scheduler.nanos();
        this.upkeep = upkeep;
        this.alarm = pool.alarm;
    }

    public boolean isAdmitted() {
        return admitted;
    }

    public boolean hasEnded() {
        return ended;
    }

    public void end() {
        ended = true;
        alarm.ring();
    }
}
