package io.bucketpool.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * More threads than connections. Each borrows, sleeps for a millisecond, closes and borrows again.
 *
 * <p>Gives the {@code p99.9} and {@code longest} waits in milliseconds, the {@code rate} of borrows a second, and the
 * process's {@code cpu} for each in microseconds. A wait that is under way when time is up is seen to its end.
 */
enum Crowd implements Fork.Trial {
    PLATFORM(64, 8, "newCachedThreadPool"),
    VIRTUAL(5_000, 32, "newVirtualThreadPerTaskExecutor");

    private static final long WARM_UP_MILLIS = 2_000;
    private static final long RUN_MILLIS = 4_500;

    private final int threads;
    private final int connections;

    /** Called by name, since this is compiled for Java 17. */
    private final String executor;

    Crowd(int threads, int connections, String executor) {
        this.threads = threads;
        this.connections = connections;
        this.executor = executor;
    }

    @Override
    public Map<String, Double> run(Contender contender) throws Exception {
        DataSource pool = contender.startFull("crowd", connections);
        ExecutorService workers =
                (ExecutorService) Executors.class.getMethod(executor).invoke(null);
        run(pool, workers, WARM_UP_MILLIS);
        return run(pool, workers, RUN_MILLIS);
    }

    private Map<String, Double> run(DataSource pool, ExecutorService workers, long millis) throws Exception {
        Histogram waits = new ConcurrentHistogram(60_000_000, 3);
        CountDownLatch ready = new CountDownLatch(threads + 1);
        long[] end = new long[1];
        List<Future<?>> borrowers = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            borrowers.add(workers.submit(() -> {
                ready.countDown();
                ready.await();
                for (long asked = System.nanoTime(); asked < end[0]; asked = System.nanoTime()) {
                    try (Connection held = pool.getConnection()) {
                        waits.recordValue((System.nanoTime() - asked) / 1_000);
                        Thread.sleep(1);
                    }
                }
                return null;
            }));
        }
        long cpuBefore = processCpuNanos();
        long start = System.nanoTime();
        end[0] = start + MILLISECONDS.toNanos(millis);
        ready.countDown();
        for (Future<?> borrower : borrowers) {
            borrower.get();
        }
        double borrows = waits.getTotalCount();
        return Map.of(
                "rate", borrows / (System.nanoTime() - start) * 1e9,
                "cpu", (processCpuNanos() - cpuBefore) / borrows / 1e3,
                "p99.9", waits.getValueAtPercentile(99.9) / 1e3,
                "longest", waits.getMaxValue() / 1e3);
    }

    private static long processCpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
