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

    /** Whether a server that has just given this report is the true primary, or one of a set of equals, and takes writes. */
    boolean isTruePrimary(NodeReport report);

    /** Whether the pool is for writes, and its true primary is now another server, or another run, than gave this report. */
    boolean isSuperseded(NodeReport report);

    /** Changes whenever another server becomes the true primary, even behind the same name. Empty while there is none. */
    String primaryIdentity();

    /**
     * Returns whether every node has been heard or has failed to answer, so that the findings are of the present. If not, each
     * is watched for a moment, even one that is drained or in a suspended pool, and the caller is to ask again.
     */
    boolean hearNodes();

    /** Whether every node has been seen as a replica, and none as a primary. */
    boolean listsOnlyReplicas();

    /** Says that a node refused a write as read-only. */
    void refusedWrite(int node);
}
