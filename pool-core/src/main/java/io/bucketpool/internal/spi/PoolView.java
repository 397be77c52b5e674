package io.bucketpool.internal.spi;

import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;

/** What a {@link DatabaseConnector} may use of its pool, on any thread. */
public interface PoolView {
    /** Those in force now. */
    LiveSettings settings();

    Scheduler scheduler();

    Events events();

    /** The nodes that it has now, with those that have yet to leave. A pool without nodes has one, with no name. */
    List<String> nodeNames();

    /** Whether a node has buckets that lend now. */
    boolean isLending(String node);

    /** Nothing is ever found out about a pool without {@code nodes}. */
    ClusterFindings findings();

    /** Says that a node refused a write as read-only. */
    void refusedWrite(String node);
}
