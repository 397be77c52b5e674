package io.bucketpool.threads;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.Connector;
import io.bucketpool.Lease;
import io.bucketpool.testing.Changes;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real threads and real time, for the races that a simulation takes in turns. */
@Timeout(120)
class ManyThreadsTest {
    /** Anything longer is a pause of the machine. */
    private static final long LONGEST_USE = Duration.ofMillis(100).toNanos();

    private static final class Wire {
        final AtomicBoolean inUse = new AtomicBoolean();
        final AtomicInteger closes = new AtomicInteger();
        final AtomicLong weight = new AtomicLong();
    }

    private final Set<Wire> opened = ConcurrentHashMap.newKeySet();
    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger mostOpen = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean stop = new AtomicBoolean();
    private BucketPool<Wire> pool;

    private void start(String settings) {
        pool = BucketPool.start("threads", Changes.settings(settings), new Connector<>() {
            @Override
            public Wire open(Duration timeout) {
                mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
                Wire wire = new Wire();
                opened.add(wire);
                return wire;
            }

            @Override
            public boolean isAlive(Wire wire, Duration timeout) {
                return true;
            }

            @Override
            public void close(Wire wire) {
                wire.closes.incrementAndGet();
                open.decrementAndGet();
            }
        });
    }

    @AfterEach
    void everyConnectionIsClosedExactlyOnce() {
        stop.set(true);
        threads.shutdownNow();
        pool.close();
        await().untilAsserted(() -> assertThat(opened).allMatch(wire -> wire.closes.get() == 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 12})
    void borrowersRacingEveryOperationNeverShareOrLoseAConnection(int limit) throws Exception {
        start("bucketSize=3 reclaimDelayMillis=1 sweepIntervalMillis=1 maxLifetimeMillis=50 validateAfterIdleMillis=1"
                + " connectionLimit=" + limit);
        List<Future<Integer>> borrowers = run(16, this::useUntilStopped);
        Random random = new Random(limit);
        for (int step = 0; step < 300; step++) {
            switch (random.nextInt(5)) {
                case 0 -> pool.configure(Changes.of("bucketSize=" + (2 + random.nextInt(6))));
                case 1 -> pool.configure(Changes.of("bucketCount=" + (1 + random.nextInt(8))));
                case 2 -> operations(pool).flush();
                case 3 -> operations(pool).defragment();
                default -> {
                    operations(pool).drain();
                    operations(pool).resume();
                }
            }
            useOnce();
        }
        stop.set(true);

        assertThat(pool.statistics().timeouts()).isZero();
        long borrows = 300 + sum(borrowers);
        await().untilAsserted(() -> assertThat(pool.statistics().borrows()).isEqualTo(borrows));
        assertThat(pool.snapshot().inUse()).isZero();
        assertThat(mostOpen.get()).isLessThanOrEqualTo(limit == 0 ? Integer.MAX_VALUE : limit);
    }

    @Test
    void asManyThreadsAsTheMaximumAllGetAConnectionFromAColdPool() throws Exception {
        start("maxPoolSize=100 minBuckets=0");
        CountDownLatch allHolding = new CountDownLatch(100);

        List<Future<Integer>> borrowers = run(100, () -> {
            try (Lease<Wire> lease = pool.borrow()) {
                allHolding.countDown();
                allHolding.await();
                return lease.isOpen() ? 1 : 0;
            }
        });

        assertThat(sum(borrowers)).isEqualTo(100);
    }

    @Test
    void noneOfThirtyTwoThreadsOnTwoConnectionsStarves() throws Exception {
        start("bucketSize=2 bucketCount=1");
        CountDownLatch allServedOften = new CountDownLatch(32);

        List<Future<Integer>> borrowers = run(32, () -> {
            for (int i = 0; i < 200; i++) {
                useOnce();
            }
            allServedOften.countDown();
            return useUntilStopped();
        });
        allServedOften.await();
        stop.set(true);

        long borrows = 32 * 200 + sum(borrowers);
        assertThat(pool.statistics().borrows()).isEqualTo(borrows);
    }

    @Test
    void timeoutsAndInterruptsRacingHandOffsCostNoCapacity() throws Exception {
        start("bucketSize=2 bucketCount=1 borrowTimeoutMillis=1 connectTimeoutMillis=30000");
        List<Thread> victims = IntStream.range(0, 8)
                .mapToObj(i -> new Thread(this::borrowStubbornly))
                .toList();
        victims.forEach(Thread::start);
        for (int i = 0; pool.statistics().timeouts() < 200 || i < 5_000; i++) {
            victims.get(i % victims.size()).interrupt();
        }
        stop.set(true);
        for (Thread victim : victims) {
            victim.join();
        }

        assertThat(pool.snapshot().idle()).isEqualTo(2);
        assertThat(pool.snapshot().waiting()).isZero();
    }

    @Test
    void useIsEvenOverTenSecondsOfContention() throws Exception {
        start("bucketSize=16 bucketCount=1");
        await().until(() -> pool.snapshot().idle() == 16);
        List<Future<Integer>> borrowers = run(4, this::useAndWeigh);
        Thread.sleep(10_000);
        await().atMost(Duration.ofMinutes(1)).until(() -> pool.statistics().borrows() > 4_000_000);
        stop.set(true);

        assertThat(sum(borrowers)).isGreaterThan(4_000_000);
        long mean = opened.stream().mapToLong(wire -> wire.weight.get()).sum() / 16;
        assertThat(opened).map(wire -> wire.weight.get()).hasSize(16).allMatch(weight -> weight <= 2 * mean);
    }

    /** A use counts by the time that it took, or the slots that were in turn when the compiler finished would seem favoured. */
    private int useAndWeigh() throws Exception {
        int uses = 0;
        for (long before = System.nanoTime(); !stop.get(); uses++) {
            Wire wire = useOnce();
            long now = System.nanoTime();
            wire.weight.addAndGet(Math.min(now - before, LONGEST_USE));
            before = now;
        }
        return uses;
    }

    private void borrowStubbornly() {
        while (!stop.get()) {
            try (Lease<Wire> lease = pool.borrow()) {
                Thread.sleep(lease.connectionId() % 2 + 1);
            } catch (BorrowException | InterruptedException expected) {
                // Either may meet a hand-off, which is the point.
            }
        }
    }

    private int useUntilStopped() throws Exception {
        int uses = 0;
        for (; !stop.get(); uses++) {
            useOnce();
        }
        return uses;
    }

    private Wire useOnce() throws Exception {
        try (Lease<Wire> lease = pool.borrow()) {
            Wire wire = lease.connection();
            assertThat(wire.inUse.getAndSet(true)).as("lent twice").isFalse();
            assertThat(wire.closes.get()).as("closed under its borrower").isZero();
            wire.inUse.set(false);
            return wire;
        }
    }

    private List<Future<Integer>> run(int count, Callable<Integer> task) {
        return Stream.generate(() -> threads.submit(task)).limit(count).toList();
    }

    private static long sum(List<Future<Integer>> results) throws Exception {
        long sum = 0;
        for (Future<Integer> result : results) {
            sum += result.get();
        }
        return sum;
    }
}
