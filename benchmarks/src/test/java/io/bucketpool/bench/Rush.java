package io.bucketpool.bench;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;

/**
 * Requests that arrive together at a pool of 5, which may grow to 50 and takes 150 ms to connect.
 *
 * <p>Gives the milliseconds until all were {@code served}, and how many connections are {@code open} afterwards.
 */
enum Rush implements Fork.Trial {
    SPIKE(50, 2),
    SURGE(48, 1_000),
    /** On a database that can lock an account. */
    WARY_SURGE(48, 1_000);

    private static final int LEAST = 5;
    private static final int MOST = 50;
    private static final long CONNECT_MILLIS = 150;
    private static final int REHEARSALS = 5;

    private final int requests;
    private final long holdMillis;

    Rush(int requests, long holdMillis) {
        this.requests = requests;
        this.holdMillis = holdMillis;
    }

    @Override
    public Map<String, Double> run(Contender contender) throws Exception {
        NullDriver.likePostgres = this != WARY_SURGE;
        ExecutorService threads = Executors.newCachedThreadPool();
        // On other pools, so that loading classes is not what gets measured.
        for (int i = 0; i < REHEARSALS; i++) {
            DataSource rehearsal = start(contender, 5);
            rush(rehearsal, threads, 2);
            Contender.stop(rehearsal);
        }
        double served = rush(start(contender, CONNECT_MILLIS), threads, holdMillis);
        Thread.sleep(4 * CONNECT_MILLIS);
        return Map.of("served", served, "open", (double) NullDriver.OPEN.get());
    }

    private static DataSource start(Contender contender, long connectMillis) throws Exception {
        // Connects that outlived the last pool must not count toward this one.
        Thread.sleep(20);
        return contender.startAndAwait(LEAST, "rush", LEAST, MOST, connectMillis);
    }

    private double rush(DataSource pool, ExecutorService threads, long hold) throws Exception {
        AtomicLong start = new AtomicLong();
        CyclicBarrier together = new CyclicBarrier(requests, () -> start.set(System.nanoTime()));
        List<Future<Long>> servedAt = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            servedAt.add(threads.submit(() -> {
                together.await();
                try (Connection held = pool.getConnection()) {
                    long now = System.nanoTime();
                    Thread.sleep(hold);
                    return now;
                }
            }));
        }
        long longest = 0;
        for (Future<Long> each : servedAt) {
            longest = Math.max(longest, each.get() - start.get());
        }
        return longest / 1e6;
    }
}
