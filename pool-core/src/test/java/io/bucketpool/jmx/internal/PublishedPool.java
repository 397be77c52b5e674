package io.bucketpool.jmx.internal;

import static java.util.stream.Collectors.toSet;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Connector;
import io.bucketpool.Lease;
import io.bucketpool.PoolSettings;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** A running pool of up to four buckets of two, with its MBeans. No sweep runs by itself. */
final class PublishedPool implements AutoCloseable {
    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    /** Stands for a driver's own exception, which no client can load. */
    static final class DriverException extends Exception {
        DriverException(String message) {
            super(message);
        }
    }

    final BucketPool<Object> pool;
    final Registration mbeans;
    final ObjectName name;
    final AtomicInteger openConnections = new AtomicInteger();
    final List<String> rotations = new ArrayList<>();
    volatile boolean down;

    private final Logger log = Logger.getLogger("io.bucketpool");
    private final Level usualLevel = log.getLevel();

    PublishedPool(String poolName) {
        // These tests make thousands of changes, and each would be logged.
        log.setLevel(Level.OFF);
        pool = start(poolName);
        mbeans = Registration.register(pool, (user, password) -> {
            if (password.equals("wrong")) {
                throw new Exception("login failed for " + user, new DriverException("28P01"));
            }
            rotations.add(user + "/" + password);
        });
        name = MBeanNames.pool(poolName);
        awaitIdle(2);
    }

    BucketPool<Object> start(String poolName) {
        PoolSettings settings = PoolSettings.defaults()
                .with(Map.of("bucketSize", "2", "sweepIntervalMillis", "3600000", "closeGraceMillis", "0"));
        return BucketPool.start(poolName, settings.with(Map.of("bucketCount", "4")), new Connector<>() {
            @Override
            public Object open(Duration timeout) throws DriverException {
                if (down) {
                    throw new DriverException("the database is down");
                }
                openConnections.incrementAndGet();
                return new Object();
            }

            @Override
            public boolean isAlive(Object connection, Duration timeout) {
                return true;
            }

            @Override
            public void close(Object connection) {
                openConnections.decrementAndGet();
            }
        });
    }

    /** Borrows so that the leases fill the buckets in order. */
    List<Lease<Object>> borrow(int count) throws Exception {
        List<Lease<Object>> leases = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            leases.add(pool.borrow());
        }
        awaitIdle(count % 2);
        return leases;
    }

    void awaitIdle(int idle) {
        await().pollInterval(Duration.ofMillis(5)).until(() -> pool.snapshot().idle() == idle);
    }

    Object get(String attribute) throws Exception {
        return SERVER.getAttribute(name, attribute);
    }

    Object call(String operation, Object... arguments) throws Exception {
        return SERVER.invoke(name, operation, arguments, signature(arguments));
    }

    static String[] signature(Object... arguments) {
        return Arrays.stream(arguments)
                .map(argument -> argument instanceof Long ? "long" : String.class.getName())
                .toArray(String[]::new);
    }

    ObjectName bucketAt(int position) {
        ObjectName bucket = MBeanNames.bucket(
                pool.name(), pool.snapshot().buckets().get(position).id());
        await().pollInterval(Duration.ofMillis(5)).until(() -> SERVER.isRegistered(bucket));
        return bucket;
    }

    Set<Long> bucketIds() {
        return pool.snapshot().buckets().stream().map(BucketSnapshot::id).collect(toSet());
    }

    Set<Long> publishedBucketIds() throws Exception {
        return SERVER.queryNames(new ObjectName("io.bucketpool:type=Bucket,*"), null).stream()
                .filter(bucket -> bucket.getKeyProperty("pool").equals(name.getKeyProperty("name")))
                .map(bucket -> Long.valueOf(bucket.getKeyProperty("id")))
                .collect(toSet());
    }

    @Override
    public void close() {
        mbeans.close();
        pool.close();
        log.setLevel(usualLevel);
    }
}
