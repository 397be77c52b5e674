package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Waves of clients, timed for the pool in {@code demo/pool.properties}.
 *
 * <p>Clients join one by one, so each finds the lower buckets full. The few that run a long query
 * thus end up in different buckets, and are still there when the others have left.
 */
final class Traffic implements Callable<Void> {
    private static final int CLIENTS = 24;
    private static final List<Integer> LONG_CLIENTS = List.of(7, 17, 22);
    private static final long JOIN_EVERY_MILLIS = 200;
    private static final long EBB_MILLIS = 7_000;
    private static final long LONG_QUERIES_END_MILLIS = 32_000;
    private static final long WAVE_MILLIS = 35_000;

    private final Requests requests;
    private final Consumer<String> narration;
    private final long totalMillis;
    private final long start = System.nanoTime();
    private final ExecutorService clients = Executors.newCachedThreadPool();

    Traffic(Requests requests, long totalMillis, Consumer<String> narration) {
        this.requests = requests;
        this.totalMillis = totalMillis;
        this.narration = narration;
    }

    long elapsedMillis() {
        return NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    /** Returns when the time is up and every request has been answered. */
    @Override
    public Void call() throws Exception {
        try {
            while (elapsedMillis() < totalMillis) {
                wave(elapsedMillis());
            }
            return null;
        } finally {
            clients.shutdownNow();
        }
    }

    private void wave(long begin) throws Exception {
        narration.accept("A wave of " + CLIENTS + " clients arrives. " + LONG_CLIENTS.size() + " run a long query.");
        List<Future<?>> running = new ArrayList<>();
        for (int client = 0; client < CLIENTS && sleepUntil(begin + client * JOIN_EVERY_MILLIS); client++) {
            running.add(clients.submit(
                    LONG_CLIENTS.contains(client)
                            ? () -> requests.query(millisUntil(begin + LONG_QUERIES_END_MILLIS))
                            : () -> shortQueriesUntil(begin + EBB_MILLIS)));
        }
        if (sleepUntil(begin + EBB_MILLIS)) {
            narration.accept("The wave ebbs. One client stays, and the long queries run on.");
            shortQueriesUntil(begin + WAVE_MILLIS);
        }
        for (Future<?> client : running) {
            client.get();
        }
    }

    private Void shortQueriesUntil(long end) throws InterruptedException {
        while (millisUntil(end) > 0) {
            long millis = ThreadLocalRandom.current().nextLong(400, 800);
            if (!requests.query(millis)) {
                Thread.sleep(millis);
            }
        }
        return null;
    }

    /** Returns false if the whole run's time was up first. */
    private boolean sleepUntil(long time) throws InterruptedException {
        Thread.sleep(millisUntil(time));
        return elapsedMillis() < totalMillis;
    }

    private long millisUntil(long time) {
        return Math.max(0, Math.min(time, totalMillis) - elapsedMillis());
    }
}
