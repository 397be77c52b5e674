package io.bucketpool.metrics.internal;

import static io.bucketpool.metrics.internal.Metric.Kind.COUNTER;
import static io.bucketpool.metrics.internal.Metric.Kind.GAUGE;
import static io.bucketpool.metrics.internal.Metric.Kind.HISTOGRAM;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.BucketPool;
import io.bucketpool.CloseReason;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolObserver;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.internal.access.Internals;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The metrics of one pool. Those that OpenTelemetry names for database client pools have its names. */
public final class PoolMetrics {
    public static final String POOL_LABEL = "db.client.connection.pool.name";

    private static final String STANDARD = "db.client.connection.";
    private static final String SECONDS = "seconds";

    /** A scrape asks for each value in turn, and one reading serves them all. */
    private static final long READING_LASTS = MILLISECONDS.toNanos(200);

    private final BucketPool<?> pool;
    private final Map<Metric, DoubleSupplier> values = new LinkedHashMap<>();
    private volatile @Nullable Reading reading;

    private record Reading(long takenAt, PoolSnapshot snapshot, PoolStatistics totals) {}

    private record Histograms(LongConsumer waits, LongConsumer uses, LongConsumer connects) implements PoolObserver {
        @Override
        public void waited(long nanos) {
            waits.accept(nanos);
        }

        @Override
        public void used(long nanos) {
            uses.accept(nanos);
        }

        @Override
        public void connected(long nanos) {
            connects.accept(nanos);
        }
    }

    public PoolMetrics(BucketPool<?> pool) {
        this.pool = pool;
        Metric count = metric(STANDARD + "count", GAUGE, "", "Connections, by state");
        gauge(count.with(STANDARD + "state", "used"), PoolSnapshot::inUse);
        gauge(count.with(STANDARD + "state", "idle"), PoolSnapshot::idle);
        values.put(metric(STANDARD + "max", GAUGE, "", "The most connections allowed"), () -> maximum(pool));
        gauge(metric(STANDARD + "pending_requests", GAUGE, "", "Borrowers that wait"), PoolSnapshot::waiting);
        counter(metric(STANDARD + "timeouts", COUNTER, "", "Borrows that timed out"), PoolStatistics::timeouts);

        Metric buckets = metric("bucketpool.buckets", GAUGE, "", "Buckets, by state");
        gauge(buckets.with("state", "active"), PoolSnapshot::activeBuckets);
        gauge(buckets.with("state", "reclaimed"), PoolSnapshot::reclaimedBuckets);
        Metric closes = metric("bucketpool.closes", COUNTER, "", "Connections closed, by reason");
        for (CloseReason reason : CloseReason.values()) {
            counter(
                    closes.with("reason", label(reason)),
                    totals -> totals.closes().getOrDefault(reason, 0L));
        }
        counter(
                metric("bucketpool.failed_connects", COUNTER, "", "Connects that failed"),
                PoolStatistics::connectFailures);
        values.put(
                metric("bucketpool.session_resets", COUNTER, "", "Returns whose session needed a reset"),
                () -> pool.sessionResets().count());
        gauge(
                metric(
                        "bucketpool.longest_unused_hold",
                        GAUGE,
                        SECONDS,
                        "The longest that a holder has run no statement"),
                PoolMetrics::longestUnusedHold);
        gauge(
                metric("bucketpool.shared.limit", GAUGE, "", "The fleet's limit, or 0"),
                now -> now.shared().limit());
        gauge(
                metric("bucketpool.shared.granted", GAUGE, "", "This member's share"),
                now -> now.shared().granted());
        gauge(
                metric("bucketpool.shared.fleet_use", GAUGE, "", "All members' shares"),
                now -> now.shared().fleetUse());
        gauge(
                metric("bucketpool.shared.holds_back", GAUGE, "", "1 while borrowers need more than the share"),
                now -> now.shared().holdsBack() ? 1 : 0);
        gauge(
                metric(
                        "bucketpool.no_writable_node",
                        GAUGE,
                        "",
                        "1 while the pool needs a writable node, and none serves"),
                now -> lacksPrimary(now) ? 1 : 0);
        List<NodeSnapshot> nodes = pool.snapshot().nodes();
        for (int index = 0; index < nodes.size(); index++) {
            addNode(index, nodes.get(index).name());
        }
    }

    private void addNode(int index, String name) {
        BiConsumer<Metric, ToDoubleFunction<NodeSnapshot>> add = (metric, value) -> gauge(
                metric.with("node", name),
                now -> value.applyAsDouble(now.nodes().get(index)));
        Metric connections = metric("bucketpool.node.connections", GAUGE, "", "A node's connections, by state");
        add.accept(connections.with("state", "used"), NodeSnapshot::inUse);
        add.accept(connections.with("state", "idle"), node -> node.open() - node.inUse());
        add.accept(
                metric("bucketpool.node.borrows", COUNTER, "", "Connections that a node has lent"),
                NodeSnapshot::borrows);
        add.accept(
                metric("bucketpool.node.primary", GAUGE, "", "1 if a node last said that it takes writes"),
                node -> node.role() == NodeSnapshot.Role.PRIMARY ? 1 : 0);
        Metric state = metric("bucketpool.node.state", GAUGE, "", "1 for the state that a node is in");
        for (State each : State.values()) {
            add.accept(state.with("state", label(each)), node -> node.state() == each ? 1 : 0);
        }
        Metric finding = metric("bucketpool.node.finding", GAUGE, "", "1 for what the pool makes of a node");
        for (Finding each : Finding.values()) {
            add.accept(finding.with("finding", label(each)), node -> node.finding() == each ? 1 : 0);
        }
        add.accept(
                metric("bucketpool.node.rival", GAUGE, "", "1 while a node claims to be writable, and is not believed"),
                node -> isRival(node) ? 1 : 0);
        add.accept(
                metric("bucketpool.node.lag", GAUGE, SECONDS, "How far a node is behind the primary, or -1 if unknown"),
                node -> node.lagMillis() < 0 ? -1 : node.lagMillis() / 1e3);
    }

    /** A suspended pool may have stopped asking its nodes. */
    private static boolean lacksPrimary(PoolSnapshot now) {
        return now.needsPrimary()
                && !now.suspended()
                && now.nodes().stream().noneMatch(node -> node.state() == State.SERVING);
    }

    /** A dead primary keeps its last role, and with nodeRole=any all serve as equals. */
    private static boolean isRival(NodeSnapshot node) {
        return node.state() == State.STANDBY
                && node.role() == NodeSnapshot.Role.PRIMARY
                && (node.finding() == Finding.ABANDONED || node.finding() == Finding.DISPUTED);
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The ceiling in force. */
    public static int maximum(BucketPool<?> pool) {
        return Internals.engine(pool).ceiling(pool.settings()).connections();
    }

    /** The gauges and the counters. */
    public Map<Metric, DoubleSupplier> values() {
        return Collections.unmodifiableMap(values);
    }

    /** An observer that fills the three histograms, which the caller makes to take nanoseconds. */
    public PoolObserver observer(Function<Metric, LongConsumer> histogram) {
        return new Histograms(
                histogram.apply(metric(STANDARD + "wait_time", HISTOGRAM, SECONDS, "The time to get a connection")),
                histogram.apply(metric(STANDARD + "use_time", HISTOGRAM, SECONDS, "The time from borrow to return")),
                histogram.apply(metric(STANDARD + "create_time", HISTOGRAM, SECONDS, "The time to connect")));
    }

    private Metric metric(String name, Metric.Kind kind, String unit, String description) {
        return new Metric(name, kind, unit, description, Map.of(POOL_LABEL, pool.name()));
    }

    private void gauge(Metric metric, ToDoubleFunction<PoolSnapshot> value) {
        values.put(metric, () -> value.applyAsDouble(read().snapshot()));
    }

    private void counter(Metric metric, ToDoubleFunction<PoolStatistics> value) {
        values.put(metric, () -> value.applyAsDouble(read().totals()));
    }

    private Reading read() {
        Reading last = reading;
        if (last == null || System.nanoTime() - last.takenAt() > READING_LASTS) {
            PoolSnapshot now = pool.snapshot();
            last = new Reading(System.nanoTime(), now, pool.statistics());
            reading = last;
        }
        return last;
    }

    private static double longestUnusedHold(PoolSnapshot now) {
        return now.buckets().stream()
                        .flatMap(bucket -> bucket.slots().stream())
                        .mapToLong(slot -> switch (slot.activity()) {
                            case RUNNING -> 0;
                            case NONE -> slot.heldMillis();
                            default -> slot.activityMillis();
                        })
                        .max()
                        .orElse(0)
                / 1e3;
    }
}
