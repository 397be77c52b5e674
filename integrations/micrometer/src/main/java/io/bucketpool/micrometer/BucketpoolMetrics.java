package io.bucketpool.micrometer;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolObserver;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.metrics.internal.Metric;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.metrics.internal.Publication;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;

/** Puts a pool's metrics into a registry: {@code new BucketpoolMetrics(dataSource).bindTo(registry)}. */
public final class BucketpoolMetrics implements MeterBinder, AutoCloseable {
    private final BucketPool<?> pool;
    private final Map<MeterRegistry, Binding> bindings = new HashMap<>();

    private record Binding(Publication values, List<Meter> timers, PoolObserver observer) {}

    /** Starts the data source's pool, if it has not started. */
    public BucketpoolMetrics(BucketDataSource dataSource) {
        this(dataSource.pool());
    }

    public BucketpoolMetrics(BucketPool<?> pool) {
        this.pool = pool;
    }

    /** Does nothing if this registry is bound already. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        bindings.computeIfAbsent(registry, this::bind);
    }

    /** Takes the meters out of every registry, so that a new pool can have the same name. The pool stays open. */
    @Override
    public synchronized void close() {
        bindings.forEach((registry, binding) -> {
            pool.removeObserver(binding.observer());
            binding.values().close();
            binding.timers().forEach(registry::remove);
        });
        bindings.clear();
    }

    private Binding bind(MeterRegistry registry) {
        PoolMetrics metrics = new PoolMetrics(pool);
        Publication values = Publication.of(pool, metrics, (metric, value) -> {
            Meter meter = metric.kind() == Metric.Kind.COUNTER
                    ? counter(metric, value, registry)
                    : gauge(metric, value, registry);
            return () -> registry.remove(meter);
        });
        List<Meter> timers = new ArrayList<>();
        PoolObserver observer = metrics.observer(metric -> {
            Timer timer = Timer.builder(metric.name())
                    .description(metric.description())
                    .tags(tags(metric))
                    .serviceLevelObjectives(Metric.BOUNDS.toArray(Duration[]::new))
                    .register(registry);
            timers.add(timer);
            return nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
        });
        pool.addObserver(observer);
        return new Binding(values, timers, observer);
    }

    private static Meter counter(Metric metric, DoubleSupplier value, MeterRegistry registry) {
        // A registry holds a counter's object weakly, but its function strongly. So the function captures the object.
        return FunctionCounter.builder(metric.name(), value, same -> value.getAsDouble())
                .description(metric.description())
                .tags(tags(metric))
                .register(registry);
    }

    private static Meter gauge(Metric metric, DoubleSupplier value, MeterRegistry registry) {
        return Gauge.builder(metric.name(), value::getAsDouble)
                .description(metric.description())
                .baseUnit(metric.unit().isEmpty() ? null : metric.unit())
                .tags(tags(metric))
                .register(registry);
    }

    private static List<Tag> tags(Metric metric) {
        return metric.labels().entrySet().stream()
                .map(label -> Tag.of(label.getKey(), label.getValue()))
                .toList();
    }
}
