package io.bucketpool.testing.jdbc;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.handle.Handle;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.management.JMException;
import javax.management.ObjectName;

/** The pools of one test. */
public final class Pools implements AutoCloseable {
    private final List<JdbcPool> started = new ArrayList<>();

    /** A pool of a single connection, so that the next borrower gets the last one's. */
    public JdbcPool start(String url, String... namesAndValues) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "bucketSize", "2",
                "connectionLimit", "1",
                "borrowTimeoutMillis", "10000",
                "validateAfterIdleMillis", "600000",
                "closeGraceMillis", "0"));
        return start(url, settings, namesAndValues);
    }

    /** A pool with default settings, but for those given. */
    public JdbcPool startAsShipped(String url, String... namesAndValues) {
        return start(url, new HashMap<>(), namesAndValues);
    }

    private JdbcPool start(String url, Map<String, String> settings, String... namesAndValues) {
        settings.putAll(Map.of("poolName", "test-" + UUID.randomUUID(), "url", url));
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        JdbcPool pool = JdbcPool.start(JdbcSettings.parse(settings));
        started.add(pool);
        return pool;
    }

    /** The pool's id for the connection behind an open handle. */
    public static long id(Connection handle) {
        return ((Handle) handle).lease().connectionId();
    }

    /** The one connection that is borrowed. */
    public static SlotSnapshot holder(JdbcPool pool) {
        return pool.pool().snapshot().buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> !slot.holder().isEmpty())
                .findAny()
                .orElseThrow();
    }

    public static long nextId(JdbcPool pool) throws SQLException {
        try (Connection next = pool.getConnection()) {
            return id(next);
        }
    }

    /** Borrows the pool's maximum at once, tries each connection, and returns them. */
    public static void useFullCapacity(JdbcPool pool) throws SQLException {
        List<Connection> held = new ArrayList<>();
        try {
            while (held.size() < pool.pool().settings().effectiveMaxPoolSize()) {
                held.add(pool.getConnection());
                Sql.execute(held.get(held.size() - 1), "SELECT 1");
            }
        } finally {
            for (Connection handle : held) {
                handle.close();
            }
        }
    }

    public static void rotateCredentials(JdbcPool pool, String user, String password) throws JMException {
        ManagementFactory.getPlatformMBeanServer()
                .invoke(mbean(pool), "rotateCredentials", new Object[] {user, password}, new String[] {
                    String.class.getName(), String.class.getName()
                });
    }

    public static ObjectName mbean(JdbcPool pool) throws JMException {
        return new ObjectName("io.bucketpool:type=Pool,name=" + pool.pool().name());
    }

    public static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    @Override
    public void close() {
        started.forEach(JdbcPool::close);
    }
}
