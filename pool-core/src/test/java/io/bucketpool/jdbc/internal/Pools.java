package io.bucketpool.jdbc.internal;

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

/** The pools of one test. Each holds a single connection, so that the next borrower gets the last one's. */
final class Pools implements AutoCloseable {
    private final List<JdbcPool> started = new ArrayList<>();

    JdbcPool start(String url, String... namesAndValues) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "poolName", "test-" + UUID.randomUUID(),
                "url", url,
                "bucketSize", "2",
                "connectionLimit", "1",
                "borrowTimeoutMillis", "10000",
                "validateAfterIdleMillis", "600000",
                "closeGraceMillis", "0"));
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        JdbcPool pool = JdbcPool.start(JdbcSettings.parse(settings));
        started.add(pool);
        return pool;
    }

    /** The pool's id for the connection behind an open handle. */
    static long id(Connection handle) {
        return ((ConnectionHandle) handle).session().lease().connectionId();
    }

    static long nextId(JdbcPool pool) throws SQLException {
        try (Connection next = pool.getConnection()) {
            return id(next);
        }
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    @Override
    public void close() {
        started.forEach(JdbcPool::close);
    }
}
