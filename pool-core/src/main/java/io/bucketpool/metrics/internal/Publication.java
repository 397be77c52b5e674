package io.bucketpool.metrics.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketPool;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.spi.PoolView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps a pool's gauges and counters in a registry until it is closed. A node's series come and go with the node. */
public final class Publication implements AutoCloseable {
    /** Somewhere to put series. */
    public interface Registry {
        /** Returns what takes the series out again. */
        Runnable add(Metric metric, DoubleSupplier value);
    }

    /** Stands for the pool's own series among the nodes'. */
    private static final String POOL = "";

    private final PoolMetrics metrics;
    private final PoolView pool;

    @GuardedBy("this")
    private final Map<String, List<Runnable>> removals = new HashMap<>();

    /** Null once closed, since the pool keeps its listeners. */
    @GuardedBy("this")
    private @Nullable Registry registry;

    private Publication(PoolMetrics metrics, PoolView pool, Registry registry) {
        this.metrics = metrics;
        this.pool = pool;
        this.registry = registry;
    }

    public static Publication of(BucketPool<?> pool, PoolMetrics metrics, Registry registry) {
        Publication publication = new Publication(metrics, Internals.engine(pool).pool, registry);
        if (Internals.engine(pool).pool.cluster.file() != null) {
            // A full queue drops events of any kind, so any kind may be the last word on the nodes.
            pool.addListener(event -> publication.catchUp());
        }
        publication.catchUp();
        return publication;
    }

    @Override
    public synchronized void close() {
        registry = null;
        keepOnly(List.of());
    }

    private synchronized void catchUp() {
        Registry target = registry;
        if (target == null) {
            return;
        }
        List<String> owners = new ArrayList<>(List.of(POOL));
        owners.addAll(pool.nodeNames());
        keepOnly(owners);
        for (String owner : owners) {
            if (!removals.containsKey(owner)) {
                List<Runnable> own = new ArrayList<>();
                removals.put(owner, own);
                (owner.equals(POOL) ? metrics.values() : metrics.valuesOf(owner))
                        .forEach((metric, value) -> own.add(target.add(metric, value)));
            }
        }
    }

    @GuardedBy("this")
    private void keepOnly(List<String> owners) {
        for (String owner : List.copyOf(removals.keySet())) {
            if (!owners.contains(owner)) {
                removals.remove(owner).forEach(Runnable::run);
            }
        }
    }
}
