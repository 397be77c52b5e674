package io.bucketpool.metrics.internal;

import static io.bucketpool.metrics.internal.Metric.Kind.GAUGE;
import static io.bucketpool.metrics.internal.Metric.Kind.HISTOGRAM;
import static io.bucketpool.metrics.internal.Metric.STANDARD;
import static io.bucketpool.metrics.internal.Metric.counter;
import static io.bucketpool.metrics.internal.Metric.gauge;
import static io.bucketpool.metrics.internal.Metric.time;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolObserver;
import io.bucketpool.PoolSnapshot;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The metrics of one pool: those of {@link PoolFigures}, and those that no MBean shows in this form. */
public final class PoolMetrics {
    public static final String POOL_LABEL = STANDARD + "pool.name";

    /** A scrape asks for each value in turn, and one reading serves them all. */
    private static final long READING_LASTS = MILLISECONDS.toNanos(200);

    private final BucketPool<?> pool;
    private final Map<Metric, DoubleSupplier> values = new LinkedHashMap<>();
    private volatile @Nullable Kept kept;

    private record Kept(PoolReading reading, PoolSnapshot snapshot, long takenAt) {}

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
        for (Figure<PoolReading> figure : PoolFigures.ALL) {
            if (figure.metric() != null) {
                values.put(named(figure.metric()), () -> figure.number(read().reading()));
            }
        }
        add(
                gauge("bucketpool.shared.limit", "The sharedLimit in force."),
                now -> now.shared().limit());
        add(
                time(GAUGE, "bucketpool.longest_unused_hold", "The longest that a holder has run no statement."),
                PoolMetrics::longestUnusedHold);
        add(
                gauge(
                        "bucketpool.no_writable_node",
                        "Whether the pool needs a node that takes writes, and none serves."),
                now -> now.lacksPrimary() ? 1 : 0);
    }

    /** The gauges and the counters of a node. They read 0 while the pool has no such node. */
    Map<Metric, DoubleSupplier> valuesOf(String name) {
        Map<Metric, DoubleSupplier> own = new LinkedHashMap<>();
        BiConsumer<Metric, ToDoubleFunction<NodeSnapshot>> add = (metric, value) -> own.put(
                named(metric.with("node", name)),
                () -> read().snapshot().nodes().stream()
                        .filter(node -> node.name().equals(name))
                        .mapToDouble(value)
                        .sum());
        Metric connections = gauge("bucketpool.node.connections", "A node's connections, by state.");
        add.accept(connections.with("state", "used"), NodeSnapshot::inUse);
        add.accept(connections.with("state", "idle"), node -> node.open() - node.inUse());
        add.accept(counter("bucketpool.node.borrows", "Connections that a node has lent."), NodeSnapshot::borrows);
        add.accept(
                gauge(
                        "bucketpool.node.primary",
                        "Whether a node last said that it takes writes, and does not replicate."),
                node -> node.role() == NodeSnapshot.Role.PRIMARY ? 1 : 0);
        Metric state = gauge("bucketpool.node.state", "Whether a node is in this state.");
        for (NodeSnapshot.State each : NodeSnapshot.State.values()) {
            add.accept(state.with("state", each), node -> node.state() == each ? 1 : 0);
        }
        Metric finding = gauge("bucketpool.node.finding", "Whether this is what the pool makes of a node.");
        for (NodeSnapshot.Finding each : NodeSnapshot.Finding.values()) {
            add.accept(finding.with("finding", each), node -> node.finding() == each ? 1 : 0);
        }
        add.accept(
                gauge("bucketpool.node.rival", "Whether a node claims to be writable, and is not believed."),
                node -> node.rival() ? 1 : 0);
        add.accept(
                time(GAUGE, "bucketpool.node.lag", "How far a node is behind the primary, or -1 if that is not known."),
                node -> node.lagMillis() < 0 ? -1 : node.lagMillis() / 1e3);
        return own;
    }

    /** The gauges and the counters of the pool as a whole. */
    public Map<Metric, DoubleSupplier> values() {
        return Collections.unmodifiableMap(values);
    }

    /** An observer that fills the three histograms, which the caller makes to take nanoseconds. */
    public PoolObserver observer(Function<Metric, LongConsumer> histogram) {
        Function<Metric, LongConsumer> own = histogram.compose(this::named);
        return new Histograms(
                own.apply(time(HISTOGRAM, STANDARD + "wait_time", "The time to get a connection.")),
                own.apply(time(HISTOGRAM, STANDARD + "use_time", "The time from borrow to return.")),
                own.apply(time(HISTOGRAM, STANDARD + "create_time", "The time of a connect that succeeded.")));
    }

    private Metric named(Metric metric) {
        return metric.with(POOL_LABEL, pool.name());
    }

    private void add(Metric metric, ToDoubleFunction<PoolSnapshot> value) {
        values.put(named(metric), () -> value.applyAsDouble(read().snapshot()));
    }

    private Kept read() {
        Kept last = kept;
        if (last == null || System.nanoTime() - last.takenAt() > READING_LASTS) {
            PoolReading reading = new PoolReading(pool);
            // The time is taken last, so that a slow snapshot still serves the whole scrape.
            last = new Kept(reading, reading.snapshot(), System.nanoTime());
            kept = last;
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
