package io.bucketpool.rar.server;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolObserver;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.metrics.internal.Metric;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.metrics.internal.Publication;
import io.bucketpool.rar.server.MetricsEndpoint.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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
    private final PoolMetrics metrics;
    private final List<Series> histograms = new ArrayList<>();
    private final List<Runnable> removals = new ArrayList<>();
    private final AtomicBoolean scraped = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final PoolObserver observer;

    public PublishedMetrics(BucketPool<?> pool) {
        this.pool = pool;
        this.metrics = new PoolMetrics(pool);
        observer = metrics.observer(this::histogram);
    }

    /** A pool is of more use than its metrics, so a failure is only logged. */
    public void addTo(ServerQuirks server) {
        try {
            server.metricsEndpoint().ifPresent(this::addTo);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            warn("could not be added to", e);
        }
    }

    public void remove() {
        removals.forEach(Runnable::run);
        removals.clear();
    }

    private void addTo(MetricsEndpoint endpoint) {
        Publication values = Publication.of(
                pool,
                metrics,
                (metric, value) ->
                        add(endpoint, describe(metric, metric.kind() == Metric.Kind.COUNTER ? "_total" : "", value)));
        removals.add(values::close);
        histograms.forEach(line -> removals.add(add(endpoint, line)));
    }

    /** Returns what removes the line. */
    private Runnable add(MetricsEndpoint endpoint, Series line) {
        try {
            AutoCloseable added = endpoint.add(line);
            return () -> remove(added);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            warn("could not be added to", e);
            return () -> {};
        }
    }

    private void remove(AutoCloseable line) {
        try {
            line.close();
        } catch (Exception e) {
            warn("could not be removed from", e);
        }
    }

    private LongConsumer histogram(Metric metric) {
        long[] bounds = Metric.BOUNDS.stream().mapToLong(Duration::toNanos).toArray();
        List<LongAdder> ranges =
                Stream.generate(LongAdder::new).limit(bounds.length + 1L).toList();
        DoubleAdder seconds = new DoubleAdder();
        for (int i = 0; i <= bounds.length; i++) {
            String bound = i < bounds.length ? Double.toString(bounds[i] / 1e9) : "+Inf";
            histograms.add(describe(metric.with("le", bound), "_bucket", sumOf(ranges.subList(0, i + 1))));
        }
        histograms.add(describe(metric, "_count", sumOf(ranges)));
        histograms.add(describe(metric, "_sum", seconds::sum));
        return nanos -> {
            int found = Arrays.binarySearch(bounds, nanos);
            ranges.get(found < 0 ? -found - 1 : found).increment();
            seconds.add(nanos / 1e9);
        };
    }

    private Series describe(Metric metric, String suffix, DoubleSupplier value) {
        String name = metric.name().replace('.', '_') + (metric.unit().isEmpty() ? "" : "_" + metric.unit()) + suffix;
        Map<String, String> labels = new TreeMap<>();
        metric.labels().forEach((label, text) -> labels.put(label.replace('.', '_'), text));
        return new Series(name, metric.description(), labels, () -> {
            // Borrows are timed only once someone reads the page.
            if (scraped.compareAndSet(false, true)) {
                pool.addObserver(observer);
            }
            return value.getAsDouble();
        });
    }

    private static DoubleSupplier sumOf(List<LongAdder> ranges) {
        return () -> ranges.stream().mapToLong(LongAdder::sum).sum();
    }

    /** Only once, since what fails for one line fails for all. */
    private void warn(String what, Throwable cause) {
        if (warned.getAndSet(true)) {
            return;
        }
        System.getLogger("io.bucketpool")
                .log(
                        System.Logger.Level.WARNING,
                        "Pool " + SafeText.value(pool.name()) + " " + what + " the server's metrics",
                        cause);
    }
}
