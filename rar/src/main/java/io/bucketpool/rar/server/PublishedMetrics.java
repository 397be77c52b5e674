package io.bucketpool.rar.server;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolObserver;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.metrics.internal.Metric;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.rar.server.MetricsEndpoint.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * A pool's lines on its server's metrics page. They have the names that Micrometer gives Prometheus, so that one
 * dashboard fits both. Neither server has a histogram that a pool could fill, so each range is a series of its own.
 */
public final class PublishedMetrics {
    private final BucketPool<?> pool;
    private final List<Series> series = new ArrayList<>();
    private final List<AutoCloseable> added = new ArrayList<>();
    private final AtomicBoolean scraped = new AtomicBoolean();
    private final PoolObserver observer;

    public PublishedMetrics(BucketPool<?> pool) {
        this.pool = pool;
        PoolMetrics metrics = new PoolMetrics(pool);
        metrics.values()
                .forEach((metric, value) ->
                        describe(metric, metric.kind() == Metric.Kind.COUNTER ? "_total" : "", value));
        observer = metrics.observer(this::histogram);
    }

    /** A pool is of more use than its metrics, so a failure is only logged. */
    public void addTo(ServerQuirks server) {
        try {
            Optional<MetricsEndpoint> endpoint = server.metricsEndpoint();
            if (endpoint.isPresent()) {
                for (Series line : series) {
                    added.add(endpoint.get().add(line));
                }
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            warn("could not be added to", e);
            remove();
        }
    }

    public void remove() {
        try {
            for (AutoCloseable line : added) {
                line.close();
            }
        } catch (Exception e) {
            warn("could not be removed from", e);
        }
        added.clear();
    }

    private LongConsumer histogram(Metric metric) {
        long[] bounds = Metric.BOUNDS.stream().mapToLong(Duration::toNanos).toArray();
        List<LongAdder> ranges =
                Stream.generate(LongAdder::new).limit(bounds.length + 1L).toList();
        DoubleAdder seconds = new DoubleAdder();
        for (int i = 0; i <= bounds.length; i++) {
            String bound = i < bounds.length ? Double.toString(bounds[i] / 1e9) : "+Inf";
            describe(metric.with("le", bound), "_bucket", sumOf(ranges.subList(0, i + 1)));
        }
        describe(metric, "_count", sumOf(ranges));
        describe(metric, "_sum", seconds::sum);
        return nanos -> {
            int found = Arrays.binarySearch(bounds, nanos);
            ranges.get(found < 0 ? -found - 1 : found).increment();
            seconds.add(nanos / 1e9);
        };
    }

    private void describe(Metric metric, String suffix, DoubleSupplier value) {
        String name = metric.name().replace('.', '_') + (metric.unit().isEmpty() ? "" : "_" + metric.unit()) + suffix;
        Map<String, String> labels = new TreeMap<>();
        metric.labels().forEach((label, text) -> labels.put(label.replace('.', '_'), text));
        series.add(new Series(name, metric.description(), labels, () -> {
            // Borrows are timed only once someone reads the page.
            if (scraped.compareAndSet(false, true)) {
                pool.addObserver(observer);
            }
            return value.getAsDouble();
        }));
    }

    private static DoubleSupplier sumOf(List<LongAdder> ranges) {
        return () -> ranges.stream().mapToLong(LongAdder::sum).sum();
    }

    private void warn(String what, Throwable cause) {
        System.getLogger("io.bucketpool")
                .log(
                        System.Logger.Level.WARNING,
                        "Pool " + SafeText.value(pool.name()) + " " + what + " the server's metrics",
                        cause);
    }
}
