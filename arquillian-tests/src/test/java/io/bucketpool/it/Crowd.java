package io.bucketpool.it;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Application;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.remote.JMXConnector;

/**
 * Clients, and an operator who keeps changing the pools. They count failures and carry on, as the server may be down.
 */
final class Crowd implements AutoCloseable {
    final AtomicInteger served = new AtomicInteger();
    final AtomicInteger failed = new AtomicInteger();
    final AtomicInteger changes = new AtomicInteger();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Random random = new Random(3);
    private final Server server;
    private volatile boolean stopping;

    /** @param requests one for each client, which repeats it after a pause */
    Crowd(Server server, List<String> pools, List<String> requests, long pauseMillis) {
        this.server = server;
        requests.forEach(request -> repeat(pauseMillis, () -> ask(request)));
        repeat(200, () -> change(pools.get(random.nextInt(pools.size()))));
    }

    /** Lets the requests under way finish. */
    @Override
    public void close() throws InterruptedException {
        stopping = true;
        threads.shutdown();
        assertThat(threads.awaitTermination(3, MINUTES)).isTrue();
    }

    private boolean ask(String request) throws InterruptedException {
        try {
            if (Application.send(server, request).statusCode() == 200) {
                served.incrementAndGet();
                return true;
            }
        } catch (IOException down) {
            // Counted below.
        }
        failed.incrementAndGet();
        return false;
    }

    private boolean change(String poolName) {
        try (JMXConnector jmx = server.connectJmx()) {
            PoolControls pool = new PoolControls(jmx.getMBeanServerConnection(), poolName);
            switch (random.nextInt(6)) {
                case 0 -> pool.set("BucketSize", random.nextInt(2, 9));
                case 1 -> pool.set("MaxPoolSize", random.nextInt(2, 25));
                case 2 -> pool.set("ReclaimThresholdPercent", random.nextInt(0, 101));
                case 3 -> pool.set("ReclaimDelayMillis", random.nextLong(100, 3000));
                case 4 -> pool.call("defragment");
                default -> pool.call("flush");
            }
            changes.incrementAndGet();
            return true;
        } catch (IOException | JMException | RuntimeException down) {
            return false;
        }
    }

    private void repeat(long pauseMillis, Callable<Boolean> attempt) {
        threads.submit(() -> {
            while (!stopping) {
                Thread.sleep(attempt.call() ? pauseMillis : 500);
            }
            return null;
        });
    }

    @Override
    public String toString() {
        return served + " requests served, " + failed + " failed, " + changes + " live changes";
    }
}
