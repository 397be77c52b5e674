package io.bucketpool.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Threads that each run one statement again and again, with a pause between, and record how each request went. */
final class Clients implements AutoCloseable {
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final List<Thread> threads;
    private volatile boolean stopped;

    record Request(boolean served, long waitedNanos, long endedAt) {}

    Clients(DataSource pool, int count, String sql, long pauseMillis) {
        threads = Stream.generate(() -> new Thread(() -> {
                    while (!stopped) {
                        requests.add(request(pool, sql));
                        LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMillis));
                    }
                }))
                .limit(count)
                .toList();
        threads.forEach(Thread::start);
    }

    /** Lets the requests under way end, and returns them all. */
    List<Request> stop() throws InterruptedException {
        close();
        for (Thread thread : threads) {
            thread.join();
        }
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        stopped = true;
    }

    private static Request request(DataSource pool, String sql) {
        long start = System.nanoTime();
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            long waited = System.nanoTime() - start;
            statement.execute(sql);
            return new Request(true, waited, System.nanoTime());
        } catch (SQLException e) {
            return new Request(false, System.nanoTime() - start, System.nanoTime());
        }
    }
}
