package io.bucketpool.jdbc.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** The program that {@link VirtualThreadsTest} forks. It needs virtual threads and exactly one carrier. */
final class VirtualWaiters {
    private static final int WAITERS = 5_000;
    private static final int INTERRUPT_EVERY = 10;

    private VirtualWaiters() {}

    public static void main(String[] arguments) throws Exception {
        try (Pools pools = new Pools()) {
            JdbcPool pool = pools.startAsShipped("jdbc:h2:mem:virtual", "borrowTimeoutMillis", "600000");
            List<Connection> held = new ArrayList<>();
            while (held.size() < pool.pool().settings().effectiveMaxPoolSize()) {
                held.add(pool.getConnection());
            }
            List<FutureTask<String>> outcomes = new ArrayList<>();
            List<Thread> waiters = new ArrayList<>();
            while (waiters.size() < WAITERS) {
                outcomes.add(new FutureTask<>(() -> request(pool)));
                waiters.add(startVirtual(outcomes.get(waiters.size())));
            }
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> pool.pool().snapshot().waiting() == WAITERS);

            assertThatTheCarrierRests();

            for (int i = 0; i < WAITERS; i += INTERRUPT_EVERY) {
                waiters.get(i).interrupt();
                assertThat(outcomes.get(i).get()).isEqualTo("interrupted");
            }
            for (Connection handle : held) {
                handle.close();
            }
            for (int i = 0; i < WAITERS; i++) {
                assertThat(outcomes.get(i).get()).isEqualTo(i % INTERRUPT_EVERY == 0 ? "interrupted" : "served");
            }
            assertThatNestedBorrowsGoThrough(pool);
            Pools.useFullCapacity(pool);
        }
    }

    private static void assertThatNestedBorrowsGoThrough(JdbcPool pool) throws Exception {
        List<FutureTask<String>> outcomes = new ArrayList<>();
        while (outcomes.size() < 200) {
            FutureTask<String> outcome = new FutureTask<>(() -> {
                try (Connection outer = pool.getConnection()) {
                    Sql.execute(outer, "SELECT 1");
                    Thread.sleep(10);
                    return request(pool);
                }
            });
            outcomes.add(outcome);
            startVirtual(outcome);
        }
        for (FutureTask<String> outcome : outcomes) {
            assertThat(outcome.get()).isEqualTo("served");
        }
    }

    /** A second in which it uses next to nothing. Waiters that polled would leave it no such second. */
    private static void assertThatTheCarrierRests() {
        long carrier = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getClass().getSimpleName().equals("CarrierThread"))
                .findFirst()
                .orElseThrow()
                .getId();
        await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
            long before = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier);
            Thread.sleep(1_000);
            long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier) - before;
            assertThat(before).isPositive();
            assertThat(Duration.ofNanos(used)).isBetween(Duration.ZERO, Duration.ofMillis(1));
        });
    }

    private static String request(JdbcPool pool) throws SQLException, InterruptedException {
        try (Connection handle = pool.getConnection()) {
            Sql.execute(handle, "SELECT 1");
            Thread.sleep(1);
            return "served";
        } catch (SQLException e) {
            if (Thread.interrupted()) {
                return "interrupted";
            }
            throw e;
        }
    }

    private static Thread startVirtual(Runnable task) throws ReflectiveOperationException {
        return (Thread)
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }
}
