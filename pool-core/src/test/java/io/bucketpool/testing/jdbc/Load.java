package io.bucketpool.testing.jdbc;

import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Threads that make requests until closed, and mostly sleep. A request may fail with an SQLException and no other. */
public final class Load implements AutoCloseable {
    public final AtomicLong served = new AtomicLong();
    public final AtomicLong failedBorrows = new AtomicLong();
    public final AtomicLong failedWork = new AtomicLong();
    public final AtomicLong longestBorrowNanos = new AtomicLong();

    private final JdbcPool pool;
    private final Work work;
    private final int pauseMillis;
    private final List<Future<Void>> workers;
    private volatile boolean closed;

    public interface Work {
        void on(Connection handle) throws SQLException, InterruptedException;
    }

    public Load(JdbcPool pool, int threads, int pauseMillis, Work work) {
        this.pool = pool;
        this.work = work;
        this.pauseMillis = pauseMillis;
        workers = Stream.generate(() -> Pools.inBackground(this::run))
                .limit(threads)
                .toList();
    }

    public void awaitMore(int requests) {
        long goal = served.get() + requests;
        await().atMost(Duration.ofMinutes(1)).until(() -> served.get() >= goal);
    }

    @Override
    public void close() throws InterruptedException, ExecutionException, TimeoutException {
        closed = true;
        for (Future<Void> worker : workers) {
            worker.get(2, TimeUnit.MINUTES);
        }
    }

    private Void run() throws InterruptedException {
        while (!closed) {
            boolean borrowed = false;
            try (Connection handle = borrow()) {
                borrowed = true;
                work.on(handle);
                served.incrementAndGet();
            } catch (SQLException e) {
                (borrowed ? failedWork : failedBorrows).incrementAndGet();
            }
            Thread.sleep(ThreadLocalRandom.current().nextInt(2 * pauseMillis + 1));
        }
        return null;
    }

    private Connection borrow() throws SQLException {
        long start = System.nanoTime();
        try {
            return pool.getConnection();
        } finally {
            longestBorrowNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
        }
    }
}
