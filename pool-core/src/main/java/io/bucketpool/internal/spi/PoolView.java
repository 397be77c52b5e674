package io.bucketpool.internal.spi;

import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.time.Scheduler;

/** What a {@link DatabaseConnector} may use of its pool, on any thread. */
public interface PoolView {
    /** Those in force now. */
    LiveSettings settings();

    Scheduler scheduler();

    Events events();

    /** Whether a node has buckets that lend now. */
    boolean isLending(int node);

    /** Nothing is ever found out about a pool without {@code nodes}. */
    ClusterFindings findings();

    /** Says that a node refused a write as read-only. */
    void refusedWrite(int node);
}
