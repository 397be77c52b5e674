package io.bucketpool.internal.lending;

import io.bucketpool.BorrowException;
import io.bucketpool.Connector;
import io.bucketpool.Setting;
import io.bucketpool.internal.admission.Admission;
import io.bucketpool.internal.admission.Uses;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.events.Observers;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.spi.ClusterFindings;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Alarm;
import io.bucketpool.internal.time.Jitter;
import io.bucketpool.internal.time.Scheduler;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What borrowers and housekeeping share. All of it may be used without the pool's lock. */
public final class PoolContext<C> implements PoolView {
    public final String name;

    /** The name for messages. */
    public final String shownName;

    public final Connector<C> connector;
    /** The same connector, if it is a database's. */
    public final @Nullable DatabaseConnector<C> database;

    /** Changes with the nodes. */
    public volatile ReservedConnections reserved;

    /** With the nodes that the pool started with. */
    public final Cluster cluster;

    /** Those of the cluster, or else one with no name. Written by the rounds. */
    public volatile List<Node> nodes = List.of();

    public final Scheduler scheduler;
    public final Alarm alarm;
    public final ClusterFindings findings;
    public final Events events;
    public final Observers observers = new Observers();
    public final Jitter jitter;
    public final WaitTimes waits = new WaitTimes();
    public final LostReturns lostReturns;
    public final Admission admission;
    public final LongAdder timeouts = new LongAdder();
    public final LongAdder refusals = new LongAdder();

    /** Written by the rounds. */
    public volatile Layout<C> layout;

    /** Written by the rounds: the last failure, until a connect works or none is wanted. */
    public volatile @Nullable Throwable connectFailure;

    /** Written by the rounds: why no node can serve. Empty while one can. */
    public volatile String outOfNodes = "";

    /** Written by the rounds. */
    public volatile Ceiling ceiling;

    /** Written by the rounds: {@code failFast} is on, connects are failing and nothing is open. */
    public volatile boolean failsFast;

    /** The pool acts as under {@code failFast}, until a round finds a connection and clears this. */
    public volatile boolean failsFastAtFirst;

    /** Why a borrower last got no connection, as a clause. The rounds empty it when an incident is over. */
    public volatile String lastFailure = "";

    public PoolContext(String name, LiveSettings settings, Connector<C> connector, Scheduler scheduler) {
        this.name = name;
        this.shownName = SafeText.value(name);
        this.connector = connector;
        this.database = connector instanceof DatabaseConnector<C> extended ? extended : null;
        this.reserved = ReservedConnections.of(connector);
        this.cluster = reserved.cluster();
        this.scheduler = scheduler;
        this.alarm = new Alarm(scheduler);
        this.findings = new ClusterFindings(cluster, scheduler, alarm);
        this.events = new Events(shownName, scheduler);
        this.lostReturns = new LostReturns(events);
        this.admission = new Admission(scheduler, alarm, events, () -> layout, new Uses<>(database));
        this.jitter = new Jitter(scheduler);
        this.layout = new Layout<>(settings, Layout.Mode.RUNNING, List.of());
        this.ceiling = new Ceiling(settings.values().effectiveMaxPoolSize(), Setting.MAX_POOL_SIZE, "");
    }

    public boolean isClosed() {
        return layout.mode == Layout.Mode.CLOSED;
    }

    /** What a borrower gets from a pool that is closed. */
    public BorrowException closed() {
        return new BorrowException("Pool " + shownName + " is closed", null, false);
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
    public List<String> nodeNames() {
        return nodes.stream().map(node -> node.name).toList();
    }

    @Override
    public boolean isLending(String node) {
        return Arrays.stream(layout.rows).anyMatch(row -> row.node.name.equals(node) && !row.node.isInDoubt());
    }

    @Override
    public ClusterFindings findings() {
        return findings;
    }

    @Override
    public void refusedWrite(String node) {
        if (cluster.isForWrites()) {
            nodes.stream().filter(any -> any.name.equals(node)).forEach(Node::refusedWrite);
            alarm.ring();
        }
    }
}
