package io.bucketpool.internal.lending;

import io.bucketpool.Connector;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.events.Observers;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Alarm;
import io.bucketpool.internal.time.Jitter;
import io.bucketpool.internal.time.Scheduler;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What borrowers and housekeeping share. All of it may be used without the pool's lock. */
public final class PoolContext<C> implements PoolView {
    public final String name;

    /** The name for messages. */
    public final String shownName;

    public final Connector<C> connector;
    /** The same connector, if it is a database's. */
    public final @Nullable DatabaseConnector<C> database;

    public final ReservedConnections reserved;
    public final Cluster cluster;

    /** Those of the cluster, or else one with no name. */
    public final List<Node> nodes;

    public final Scheduler scheduler;
    public final Alarm alarm;
    public final Events events;
    public final Observers observers = new Observers();
    public final Jitter jitter;
    public final WaitTimes waits = new WaitTimes();
    public final LostReturns lostReturns;
    public final LongAdder timeouts = new LongAdder();

    /** Written by upkeep. */
    public volatile Layout<C> layout;

    /** Written by upkeep: the last failure, until a connect works or none is wanted. */
    public volatile @Nullable Throwable connectFailure;

    /** Written by upkeep: why no node can serve. Empty while one can. */
    public volatile String outOfNodes = "";

    /** Written by upkeep: the last answer of the true primary, while that may be sent writes. */
    public volatile @Nullable NodeReport truePrimary;

    /** Written by upkeep: every node has been seen as a replica, and none as a primary. */
    public volatile boolean onlyReplicas;

    /** Written by upkeep, for {@link #hearNodes}. */
    public volatile boolean nodesAreHeard;

    /** Until when every node is to be watched and judged, even if it is out of service. */
    public volatile long hearNodesUntil;

    /** Written by upkeep. */
    public volatile SharedLimitSnapshot shared = SharedLimitSnapshot.NONE;

    /** Written by upkeep: {@code failFast} is on, connects are failing and nothing is open. */
    public volatile boolean failsFast;

    public PoolContext(String name, LiveSettings settings, Connector<C> connector, Scheduler scheduler) {
        this.name = name;
        this.shownName = SafeText.value(name);
        this.connector = connector;
        this.database = connector instanceof DatabaseConnector<C> extended ? extended : null;
        this.reserved = ReservedConnections.of(connector);
        this.cluster = reserved.cluster();
        List<String> names = cluster.orOneUnnamed();
        this.nodes = IntStream.range(0, names.size())
                .mapToObj(index -> new Node(index, names.get(index)))
                .toList();
        this.scheduler = scheduler;
        this.alarm = new Alarm(scheduler);
        this.events = new Events(shownName, scheduler);
        this.lostReturns = new LostReturns(events);
        this.jitter = new Jitter(scheduler);
        this.layout = new Layout<>(settings, Layout.Mode.RUNNING, List.of());
    }

    public boolean isClosed() {
        return layout.mode == Layout.Mode.CLOSED;
    }

    /** What the borrower of a slot's connection is doing. */
    public Work work(Slot<C> slot) {
        return database == null ? Work.UNKNOWN : database.work(slot.connection());
    }

    @Override
    public LiveSettings settings() {
        return layout.settings;
    }

    @Override
    public Scheduler scheduler() {
        return scheduler;
    }

    @Override
    public Events events() {
        return events;
    }

    @Override
    public boolean isLending(int node) {
        return Arrays.stream(layout.rows).anyMatch(row -> row.node.index == node && !row.node.isInDoubt());
    }

    @Override
    public boolean hearNodes() {
        boolean heard = nodesAreHeard;
        hearNodesUntil = heard ? 0 : scheduler.nanos() + TimeUnit.SECONDS.toNanos(1);
        alarm.ring();
        return heard;
    }

    @Override
    public boolean listsOnlyReplicas() {
        return onlyReplicas;
    }

    @Override
    public boolean isTruePrimary(NodeReport report) {
        NodeReport judged = truePrimary;
        return judged != null && report.standsFor(judged) && report.role() == judged.role() && !report.readOnly();
    }

    @Override
    public boolean isSuperseded(NodeReport report) {
        NodeReport judged = truePrimary;
        return judged != null && cluster.isForWrites() && !report.standsFor(judged);
    }

    @Override
    public String primaryIdentity() {
        NodeReport judged = truePrimary;
        return judged == null ? "" : judged.identity();
    }

    @Override
    public void refusedWrite(int node) {
        if (cluster.isForWrites()) {
            nodes.get(node).refusedWrite();
            alarm.ring();
        }
    }
}
