package io.bucketpool.internal.spi;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.time.Alarm;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a cluster's pool has found out about its nodes, for any thread. The rounds write it. */
public final class ClusterFindings {
    private final Cluster cluster;
    private final Scheduler scheduler;
    private final Alarm alarm;

    /** The last answer of the true primary, while that may be sent writes. */
    private volatile @Nullable NodeReport truePrimary;

    private volatile boolean onlyReplicas;
    private volatile boolean allHeard;
    private volatile long hearUntil;

    /** The nodes that are kept only until XA recovery lets them go. */
    public volatile List<Departure> departures = List.of();

    public ClusterFindings(Cluster cluster, Scheduler scheduler, Alarm alarm) {
        this.cluster = cluster;
        this.scheduler = scheduler;
        this.alarm = alarm;
    }

    /** The primary is written first, so that whoever sees the nodes as heard sees it too. */
    public void publish(@Nullable NodeReport primary, boolean replicasOnly, boolean heard) {
        truePrimary = primary;
        onlyReplicas = replicasOnly;
        allHeard = heard;
    }

    /** Whether a server that has just given this report is the true primary, or one of a set of equals, and takes writes. */
    public boolean isTruePrimary(NodeReport report) {
        NodeReport judged = truePrimary;
        return judged != null && report.standsFor(judged) && report.role() == judged.role() && !report.readOnly();
    }

    /** Whether the pool is for writes, and its true primary is now another server, or another run, than gave this report. */
    public boolean isSuperseded(NodeReport report) {
        NodeReport judged = truePrimary;
        return judged != null && cluster.isForWrites() && !report.standsFor(judged);
    }

    /** Changes whenever another server becomes the true primary, even behind the same name. Empty while there is none. */
    public String primaryIdentity() {
        NodeReport judged = truePrimary;
        return judged == null ? "" : judged.identity();
    }

    /** Whether every node has been seen as a replica, and none as a primary. */
    public boolean listsOnlyReplicas() {
        return onlyReplicas;
    }

    /**
     * Returns whether every node has been heard or has failed to answer, so that the findings are of the present. If not, each
     * is watched for a moment, even one that is drained or in a suspended pool, and the caller is to ask again.
     */
    public boolean hearNodes() {
        boolean heard = allHeard;
        hearUntil = heard ? 0 : scheduler.nanos() + SECONDS.toNanos(1);
        alarm.ring();
        return heard;
    }

    /** Whether somebody is waiting for every node to be heard. */
    public boolean isHearingAll(long now) {
        return now < hearUntil;
    }
}
