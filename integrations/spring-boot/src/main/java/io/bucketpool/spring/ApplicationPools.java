package io.bucketpool.spring;

import io.bucketpool.internal.access.Hosting;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.micrometer.BucketpoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The pools that an application has now, and their meters. A refresh of Spring Cloud's may replace them. */
final class ApplicationPools {
    /** A database that says nothing for so long is left to the first borrower. */
    private static final Duration FIRST_LOGIN = Duration.ofSeconds(10);

    private final Set<BucketDataSource> pools = new LinkedHashSet<>();
    private final Map<BucketDataSource, BucketpoolMetrics> meters = new HashMap<>();
    private final List<MeterRegistry> registries = new ArrayList<>();
    private boolean started;

    synchronized void add(BucketDataSource pool) {
        pools.add(pool);
        if (started) {
            publishMeters();
        }
    }

    synchronized void remove(BucketDataSource pool) {
        pools.remove(pool);
        Optional.ofNullable(meters.remove(pool)).ifPresent(BucketpoolMetrics::close);
    }

    /** Without those that have yet to be told where to connect. */
    synchronized List<BucketDataSource> configured() {
        return pools.stream().filter(pool -> pool.getUrl() != null).toList();
    }

    synchronized void bindTo(MeterRegistry registry) {
        registries.add(registry);
        publishMeters();
    }

    /** Until now the application could still give settings. A wrong one stops it, and so does a wrong password. */
    void start() {
        configured().forEach(BucketDataSource::pool);
        long deadline = System.nanoTime() + FIRST_LOGIN.toNanos();
        for (BucketDataSource source : configured()) {
            Hosting.awaitRefusedLogin(source.pool(), Duration.ofNanos(deadline - System.nanoTime()))
                    .ifPresent(refusal -> {
                        throw new IllegalStateException(source + " cannot log in: " + refusal.getMessage(), refusal);
                    });
        }
        synchronized (this) {
            started = true;
            publishMeters();
        }
    }

    private void publishMeters() {
        for (MeterRegistry registry : registries) {
            configured()
                    .forEach(pool ->
                            meters.computeIfAbsent(pool, BucketpoolMetrics::new).bindTo(registry));
        }
    }
}
