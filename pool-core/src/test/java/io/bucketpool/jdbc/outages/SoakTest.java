package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.FaultSchedule;
import io.bucketpool.testing.FaultSchedule.Fault;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Pools;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Load and random live changes on one pool, while a {@link FaultSchedule} runs. The soak tag gives it ten minutes;
 * otherwise it has one quick round of faults.
 */
@Tag("usual")
@Tag("soak")
class SoakTest {
    private static final Duration LENGTH =
            Duration.ofSeconds(Long.getLong("soak.seconds", Depth.isChosen("soak") ? 600 : 0));
    private static final Duration PACE = Duration.ofMillis(LENGTH.isZero() ? 300 : 6_000);
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final String DATABASE = "soak";
    private static final Duration BORROW_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration SLACK = Duration.ofSeconds(3);
    private static final long HEAP_SLACK = 2 << 20;

    private final Random random = new Random(SEED);
    private final AtomicLong committed = new AtomicLong();
    private final AtomicLong commitsSent = new AtomicLong();

    /** The heap is given by class, so that a failure says what has grown. */
    private record Footprint(Map<String, Long> bytes, long threads) {
        long heap() {
            return bytes.values().stream().mapToLong(Long::longValue).sum();
        }

        List<String> grownSince(Footprint earlier) {
            Map<String, Long> grown = new HashMap<>(bytes);
            earlier.bytes.forEach((type, size) -> grown.merge(type, -size, Long::sum));
            return grown.entrySet().stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                    .limit(12)
                    .map(Object::toString)
                    .toList();
        }
    }

    @Test
    void thePoolEndsWithEverySlotAFlatHeapNoMoreThreadsAndTheDatabasesCount() throws Exception {
        try (DatabaseServer server = Boolean.getBoolean("soak.mariadb") ? MariaDb.launch() : Postgres.launch();
                Relay relay = Relay.to(server.port());
                Pools pools = new Pools()) {
            server.createDatabase(DATABASE);
            try (Connection outside = server.connect(DATABASE)) {
                execute(outside, "CREATE TABLE item (wanted INT)");
            }
            JdbcPool pool = pools.startAsShipped(
                    server.url(relay.port(), DATABASE),
                    "user",
                    server.user(),
                    "password",
                    server.password(),
                    "borrowTimeoutMillis",
                    Long.toString(BORROW_TIMEOUT.toMillis()));
            FaultSchedule faults = new FaultSchedule(server, DATABASE, relay, PACE, SEED);

            // The first tenth loads the classes and fills the bounded histories.
            soak(pool, faults, LENGTH.dividedBy(10));
            assertWhole(pool, server);
            if (!LENGTH.isZero()) {
                Footprint warm = footprint();
                soak(pool, faults, LENGTH.minus(LENGTH.dividedBy(10)));
                assertWhole(pool, server);
                Footprint end = footprint();
                System.out.printf(
                        "The heap went from %s to %s, mostly by %s; %s%n",
                        warm.heap(),
                        end.heap(),
                        end.grownSince(warm),
                        pool.pool().statistics());
                assertThat(end.heap()).isLessThan(warm.heap() + HEAP_SLACK);
                assertThat(end.threads()).isLessThanOrEqualTo(warm.threads());
            }

            try (Connection outside = server.connect(DATABASE)) {
                assertThat(query(outside, "SELECT COUNT(*) FROM item WHERE wanted = 0"))
                        .isEqualTo("0");
                assertThat(Long.valueOf(query(outside, "SELECT COUNT(*) FROM item")))
                        .isPositive()
                        .isBetween(committed.get(), commitsSent.get());
            }
        }
    }

    private void soak(JdbcPool pool, FaultSchedule faults, Duration length) throws Exception {
        Load load = new Load(pool, 24, 100, this::request);
        Future<Map<Fault, Integer>> inflicted;
        try (load) {
            load.awaitMore(1);
            inflicted = Pools.inBackground(() -> faults.run(length));
            while (!inflicted.isDone()) {
                change(pool.pool());
                Thread.sleep(random.nextLong(PACE.toMillis() / 4));
            }
        }
        Duration longest = Duration.ofNanos(load.longestBorrowNanos.get());
        System.out.printf(
                "Seed %s, faults %s: %s served, %s borrows and %s requests failed, longest borrow %s ms%n",
                SEED, inflicted.get(), load.served, load.failedBorrows, load.failedWork, longest.toMillis());
        assertThat(longest).isLessThan(BORROW_TIMEOUT.plus(SLACK));
    }

    /** Half of the requests commit. The others close with work that must never be stored. */
    private void request(Connection handle) throws SQLException, InterruptedException {
        Random dice = ThreadLocalRandom.current();
        assertThat(handle.getAutoCommit()).isTrue();
        handle.setAutoCommit(false);
        int wanted = dice.nextInt(2);
        handle.createStatement().execute("INSERT INTO item VALUES (" + wanted + ")");
        Thread.sleep(dice.nextInt(200) == 0 ? PACE.toMillis() : dice.nextInt(100));
        if (wanted == 1) {
            commitsSent.incrementAndGet();
            handle.commit();
            committed.incrementAndGet();
        }
    }

    private void change(BucketPool<?> pool) throws InterruptedException {
        switch (random.nextInt(12)) {
            case 0, 1 -> set(pool, "bucketSize", random.nextInt(2, 13), "bucketCount", random.nextInt(1, 7));
            case 2 -> set(pool, "connectionLimit", random.nextBoolean() ? 0 : random.nextInt(4, 40));
            case 3 -> set(pool, "minBuckets", random.nextInt(2), "maxConcurrentConnects", random.nextInt(1, 65));
            case 4 ->
                set(pool, "reclaimDelayMillis", random.nextInt(5_000), "reclaimThresholdPercent", random.nextInt(101));
            case 5 ->
                set(pool, "maxLifetimeMillis", random.nextInt(5_000, 60_000), "keepaliveMillis", random.nextInt(5_000));
            case 6 ->
                set(
                        pool,
                        "validateAfterIdleMillis",
                        random.nextInt(1_000),
                        "reclaimWindowPercent",
                        random.nextInt(1, 101));
            case 7 -> set(pool, "autoPromote", random.nextBoolean(), "autoDefragment", random.nextBoolean());
            case 8 -> operations(pool).defragment();
            case 9 -> operations(pool).sweep();
            case 10 -> operations(pool).flush();
            default -> {
                operations(pool).drain();
                Thread.sleep(random.nextInt(200));
                operations(pool).resume();
            }
        }
    }

    private static void set(BucketPool<?> pool, Object... namesAndValues) {
        Map<String, String> changes = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            changes.put((String) namesAndValues[i], namesAndValues[i + 1].toString());
        }
        pool.configure(changes);
    }

    /** Goes back to the first settings, with the limit at the maximum so that one connection unaccounted for shows. */
    private static void assertWhole(JdbcPool jdbc, DatabaseServer server) throws SQLException {
        BucketPool<?> pool = jdbc.pool();
        int maximum = pool.configuredSettings().effectiveMaxPoolSize();
        pool.configure(Setting.live().stream()
                .collect(Collectors.toMap(
                        Setting::key, setting -> pool.configuredSettings().text(setting))));
        set(pool, "connectionLimit", maximum, "borrowTimeoutMillis", 60_000);
        Pools.useFullCapacity(jdbc);
        set(pool, "borrowTimeoutMillis", BORROW_TIMEOUT.toMillis());
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            PoolSnapshot now = pool.snapshot();
            assertThat(now.inUse() + now.waiting() + now.reclaimedBuckets()).isZero();
            assertThat(server.sessions(DATABASE)).isEqualTo(now.open()).isEqualTo(maximum);
        });
    }

    private static Footprint footprint() throws JMException {
        // Workers end five seconds after their last call, but for those that take turns at the routine round.
        await().atMost(Duration.ofSeconds(30)).until(() -> threads(true) <= 2);
        String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        Map<String, Long> bytes = Pattern.compile("(?m)^ *\\d+: +\\d+ +(\\d+) +(\\S+)")
                .matcher(histogram)
                .results()
                .collect(Collectors.toMap(row -> row.group(2), row -> Long.valueOf(row.group(1)), Long::sum));
        return new Footprint(bytes, threads(false));
    }

    private static long threads(boolean workers) {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                // These belong to the test's own tools.
                .filter(name -> !name.startsWith("awaitility") && !name.startsWith("process reaper"))
                .filter(name -> name.equals("bucketpool-worker") == workers)
                .count();
    }
}
