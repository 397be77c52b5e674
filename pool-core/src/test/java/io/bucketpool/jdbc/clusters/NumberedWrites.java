package io.bucketpool.jdbc.clusters;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.clusters.Reigns.Write;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Inserts numbered rows through a shop's pool, fifty a second, and notes where each went. A write that hangs does not hold up
 * the next.
 */
final class NumberedWrites implements AutoCloseable {
    private static final int MOST_UNDER_WAY = 40;

    private final Shop shop;
    private final Reigns reigns = new Reigns();
    private final Queue<Write> writes = new ConcurrentLinkedQueue<>();
    private final Queue<RuntimeException> surprises = new ConcurrentLinkedQueue<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private final Semaphore underWay = new Semaphore(MOST_UNDER_WAY);
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService writers = Executors.newCachedThreadPool();
    private final Future<?> ticks;

    NumberedWrites(Shop shop, int primary) {
        this.shop = shop;
        expectOn(primary);
        ticks = clock.scheduleWithFixedDelay(this::beginOne, 0, 20, MILLISECONDS);
    }

    /** Says that this node is about to become the true primary. */
    void expectOn(int node) {
        reigns.add(node, System.nanoTime());
    }

    /** Waits for twenty more writes on the true primary, and gives the time until the first of them ended. */
    Duration awaitMore() {
        return awaitMore(20);
    }

    Duration awaitMore(int count) {
        long start = System.nanoTime();
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(50))
                .failFast(this::assertNoneStrayed)
                .untilAsserted(() -> assertThat(onPrimary().stream()
                                .filter(write -> write.began() > start)
                                .count())
                        .withFailMessage(
                                () -> "Writes do not reach node " + reigns.primary() + ". The pool says:" + shop)
                        .isGreaterThanOrEqualTo(count));
        assertNoneStrayed();
        return Duration.ofNanos(onPrimary().stream()
                .mapToLong(write -> write.ended() - start)
                .filter(nanos -> nanos > 0)
                .min()
                .orElseThrow());
    }

    /** No borrow that begins from now on is given a connection for this long. */
    void assertBorrowersWait(long millis) throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(millis);
        assertNoneStrayed();
        assertThat(writes)
                .withFailMessage(() -> "Borrowers were served. The pool says:" + shop)
                .noneMatch(write -> write.began() > start);
    }

    /** For a pool that is closed. */
    void awaitNoneUnderWay() {
        await().pollInterval(Duration.ofMillis(7)).until(() -> underWay.availablePermits() == MOST_UNDER_WAY);
    }

    /** The true primary has every row that it has acknowledged, and no write has strayed. */
    void assertKeptBy(Cluster cluster) throws SQLException {
        List<Integer> acknowledged = onPrimary().stream().map(Write::number).toList();
        assertThat(cluster.rows(reigns.primary())).containsAll(acknowledged);
        assertNoneStrayed();
    }

    void assertNoneStrayed() {
        assertThat(surprises).isEmpty();
        List<Write> strays = reigns.strays(List.copyOf(writes));
        assertThat(strays)
                .withFailMessage(
                        () -> "%s writes went astray, such as %s. The true primary is node %s. The pool says:%s"
                                .formatted(strays.size(), strays.get(0), reigns.primary(), shop))
                .isEmpty();
    }

    @Override
    public void close() {
        ticks.cancel(false);
        clock.shutdownNow();
        writers.shutdownNow();
    }

    private List<Write> onPrimary() {
        return writes.stream()
                .filter(write -> write.acknowledged() && reigns.isOnLatest(write))
                .toList();
    }

    private void beginOne() {
        if (underWay.tryAcquire()) {
            writers.execute(this::write);
        }
    }

    private void write() {
        int number = numbers.incrementAndGet();
        long began = System.nanoTime();
        int node = -1;
        boolean acknowledged = false;
        try (Connection handle = shop.pool().getConnection()) {
            node = shop.nodeOf(handle);
            Sql.execute(handle, "INSERT INTO item VALUES (" + number + ")");
            acknowledged = true;
        } catch (SQLException asExpectedInAnOutage) {
            // It still counts if it reached a node.
        } catch (RuntimeException e) {
            surprises.add(e);
        } finally {
            underWay.release();
        }
        if (node >= 0) {
            writes.add(new Write(number, node, acknowledged, began, System.nanoTime()));
        }
    }
}
