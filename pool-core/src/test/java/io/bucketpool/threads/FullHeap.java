package io.bucketpool.threads;

import static io.bucketpool.TestPools.operations;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.BucketPool;
import io.bucketpool.Connector;
import io.bucketpool.Lease;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.internal.function.Step;
import io.bucketpool.testing.Changes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;

/** A program that fills its heap again and again under a busy pool, and then prints the state of the pool. */
final class FullHeap implements Connector<Object> {

    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger closesThatThrew = new AtomicInteger();
    private final Map<String, String> small = Changes.of("bucketSize=2");
    private final Map<String, String> large = Changes.of("bucketSize=4");
    private final BucketPool<Object> pool = BucketPool.start(
            "full",
            Changes.settings("bucketSize=4 maxPoolSize=16 connectionLimit=16 minBuckets=0 reclaimDelayMillis=0"
                    + " sweepIntervalMillis=20 validateAfterIdleMillis=2 leakThresholdMillis=60000"
                    + " borrowTimeoutMillis=2000"),
            this);

    private volatile boolean busy = true;
    private Object[] ballast;

    public static void main(String[] arguments) throws Exception {
        Logger log = Logger.getLogger("io.bucketpool");
        log.setLevel(java.util.logging.Level.OFF);
        new FullHeap().run(Integer.parseInt(arguments[0]));
    }

    private void run(int times) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            threads.add(keepDoing(this::borrowBriefly));
        }
        threads.add(keepDoing(this::operate));
        // Soon, while rare paths have yet to run: their first run allocates.
        Thread.sleep(100);
        for (int i = 0; i < times; i++) {
            fillHeap();
            Thread.sleep(100);
        }
        busy = false;
        for (Thread thread : threads) {
            thread.join();
        }
        report();
    }

    private void report() throws Exception {
        CountDownLatch heard = new CountDownLatch(1);
        PoolSnapshot atRest = pool.snapshot();
        pool.addListener(event -> heard.countDown());
        pool.configure(Changes.of("borrowTimeoutMillis=20000"));
        List<Lease<Object>> leases = new ArrayList<>();
        while (leases.size() < 16) {
            leases.add(pool.borrow());
        }
        leases.forEach(Lease::close);
        boolean events = heard.await(20, SECONDS);
        pool.close();
        System.out.printf(
                "in use: %d, waiting: %d, lent: %d, lost: %d, closes that threw: %d, events: %b%n",
                atRest.inUse(), atRest.waiting(), leases.size(), open.get(), closesThatThrew.get(), events);
    }

    private void fillHeap() {
        for (int size = 1 << 16; size > 0; size >>= 4) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError full) {
                // Smaller pieces may still fit.
            }
        }
        LockSupport.parkNanos(50_000_000);
        ballast = null;
    }

    private void borrowBriefly() throws Exception {
        Lease<Object> lease = pool.borrow();
        LockSupport.parkNanos(1_000_000);
        if (ThreadLocalRandom.current().nextInt(50) == 0) {
            lease.retire();
        }
        try {
            lease.close();
        } catch (Throwable failure) {
            closesThatThrew.incrementAndGet();
        }
    }

    private void operate() throws Exception {
        Thread.sleep(10);
        switch (ThreadLocalRandom.current().nextInt(4)) {
            case 0 -> pool.configure(small);
            case 1 -> pool.configure(large);
            case 2 -> operations(pool).defragment();
            default -> operations(pool).flush();
        }
    }

    private Thread keepDoing(Step<?> step) {
        Thread thread = new Thread(() -> {
            while (busy) {
                try {
                    step.run();
                } catch (Exception | OutOfMemoryError expected) {
                    LockSupport.parkNanos(5_000_000);
                }
            }
        });
        thread.start();
        return thread;
    }

    @Override
    public Object open(Duration timeout) {
        AtomicBoolean connection = new AtomicBoolean(true);
        open.incrementAndGet();
        return connection;
    }

    @Override
    public boolean isAlive(Object connection, Duration timeout) {
        return true;
    }

    @Override
    public void close(Object connection) {
        if (((AtomicBoolean) connection).getAndSet(false)) {
            open.decrementAndGet();
        }
    }
}
