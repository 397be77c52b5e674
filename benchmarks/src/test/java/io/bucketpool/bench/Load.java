package io.bucketpool.bench;

import static io.bucketpool.bench.Shop.QUICK_MILLIS;
import static io.bucketpool.bench.Shop.SLOW_MILLIS;
import static io.bucketpool.bench.Table.Target.LESS;
import static io.bucketpool.bench.Table.Target.MORE;
import static io.bucketpool.bench.Table.Target.atLeast;
import static io.bucketpool.bench.Table.Target.atMost;

import io.bucketpool.bench.Table.Target;
import io.bucketpool.testing.Postgres;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Ways in which a {@link Shop} runs short of connections, each with its figures and their targets. Times are in seconds. What
 * comes before a load's trouble lets the pool settle, and counts only toward the failures.
 */
enum Load {
    BURST("200 quick a second, then 32 slow at once from new code", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests orders = traffic.steady(200, 8, () -> shop.order(QUICK_MILLIS));
            Requests reports = traffic.atOnce(32, 2, () -> shop.report(SLOW_MILLIS));
            traffic.finish(PATIENCE);
            return List.of(
                    quickP99(orders.dueBetween(2, 8), 100),
                    new Figure("Slowest slow one, ms", reports.millisAt(100), LESS),
                    failed(0, orders, reports));
        }
    },
    /** A caller that came much more often would have all of the server's threads before the lock went, whatever the pool. */
    LOCK("Two quick callers, at 200 and 30 a second. A lock stops the second for 4 s", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests orders = traffic.steady(200, 7, () -> shop.order(QUICK_MILLIS));
            Requests stock = traffic.steady(30, 7, () -> shop.stock(QUICK_MILLIS));
            try (Connection connection = database.connect(Callers.DATABASE);
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                traffic.sleepUntil(2);
                statement.execute("LOCK TABLE stock");
                traffic.sleepUntil(6);
                connection.commit();
            }
            traffic.finish(PATIENCE);
            return List.of(
                    new Figure("The first's p99, ms", orders.dueBetween(2, 6).millisAt(99), atMost(100)),
                    failed(0, orders, stock));
        }
    },
    /** The slow ones fill the pool only when they happen to bunch, so this runs the longest. */
    MIX("400 a second, 1.5% slow", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests orders = traffic.steady(394, 32, () -> shop.order(QUICK_MILLIS));
            Requests reports = traffic.steady(6, 32, () -> shop.report(SLOW_MILLIS));
            traffic.finish(32 + PATIENCE);
            return List.of(
                    quickP99(orders.dueBetween(2, 32), 50),
                    new Figure("Slow p99, ms", reports.dueBetween(2, 32).millisAt(99), LESS),
                    failed(0, orders, reports));
        }
    },
    FLOOD("400 a second, 5% slow, with `maxWaiters=32`", Map.of("maxWaiters", 32)) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return flood(shop, traffic, List.of(() -> shop.report(SLOW_MILLIS)));
        }
    },
    PLACES("The same, with the slow ones from 40 places", Map.of("maxWaiters", 32)) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return flood(shop, traffic, Report00.copies(40, shop.dao()));
        }
    },
    OVERLOAD("Twice the capacity in 50 ms queries, with `maxWaiters=32`", Map.of("maxWaiters", 32)) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            double capacity = Callers.POOL_SIZE / 0.050;
            Requests orders = traffic.steady(2 * capacity, 9, () -> shop.order(50));
            traffic.finish(9);
            double rate = orders.servedWithinASecond().servedPerSecond(3, 9);
            return List.of(new Figure("Served within a second, % of capacity", 100 * rate / capacity, atLeast(90)));
        }
    },
    NEST2("32 threads nest two deep", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return nest(traffic, shop::pay, 200, 0);
        }
    },
    NEST3("Three deep", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return nest(traffic, shop::checkOut, 100, 0);
        }
    },
    NEST_LOCK("Two deep, holding a row lock that all want", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return nest(traffic, shop::invoice, 30, 0);
        }
    },
    NEST_LIMIT("Two deep, under `connectionLimit=16`", Map.of("connectionLimit", Callers.POOL_SIZE)) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            return nest(traffic, shop::pay, 150, 2);
        }
    },
    BATCH("1,000 tasks of 100 ms at once", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests tasks = traffic.atOnce(1_000, 0, () -> shop.report(100));
            traffic.finish(PATIENCE);
            return List.of(new Figure("All done, ms", tasks.millisAt(100), LESS), failed(0, tasks));
        }
    },
    STALL("Two quick callers at 200 a second each. The database stops for 3 s", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests all =
                    traffic.steady(400, 7, List.of(() -> shop.order(QUICK_MILLIS), () -> shop.stock(QUICK_MILLIS)));
            traffic.sleepUntil(2);
            database.stall();
            traffic.sleepUntil(traffic.now() + 3);
            database.wake();
            traffic.finish(PATIENCE);
            return List.of(new Figure("Slowest, ms", all.millisAt(100), LESS), failed(0, all));
        }
    },
    /** At this rate the slower database needs more connections than there are. */
    SLOWDOWN("Two quick callers at 800 a second each. The database is six times slower for 4 s", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests all = traffic.steady(
                    1_600, 7, List.of(() -> shop.order(millis(traffic)), () -> shop.stock(millis(traffic))));
            traffic.finish(PATIENCE);
            return List.of(new Figure("Slowest, ms", all.millisAt(100), LESS), failed(0, all));
        }

        private int millis(Traffic traffic) {
            double now = traffic.now();
            return now >= 2 && now < 6 ? 6 * QUICK_MILLIS : QUICK_MILLIS;
        }
    },
    REPORTS("32 threads of slow queries, beside one quick request a second", Map.of()) {
        @Override
        List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception {
            Requests reports = traffic.backToBack(32, 15, () -> shop.report(SLOW_MILLIS));
            Requests orders = traffic.steady(1, 15, () -> shop.order(QUICK_MILLIS));
            traffic.finish(15 + PATIENCE);
            double capacity = Callers.POOL_SIZE * 1e3 / SLOW_MILLIS;
            return List.of(
                    new Figure(
                            "Slow ones served, % of capacity",
                            100 * reports.servedPerSecond(3, 15) / capacity, atLeast(85)),
                    failed(0, orders, reports));
        }
    };

    static final String FAILED = "Failed or stuck";

    /** Longer than a borrow's timeout. */
    static final double PATIENCE = 40;

    record Figure(String title, double value, Target target) implements Serializable {}

    final String title;

    /** For Bucketpool. The others have nothing like them. */
    final Map<String, Integer> settings;

    Load(String title, Map<String, Integer> settings) {
        this.title = title;
        this.settings = settings;
    }

    abstract List<Figure> run(Shop shop, Traffic traffic, Postgres database) throws Exception;

    /** More slow work than the pool can ever do, so a pool that refuses none is not waited for. */
    private static List<Figure> flood(Shop shop, Traffic traffic, List<Traffic.Work> slow) throws InterruptedException {
        Requests orders = traffic.steady(380, 13, () -> shop.order(QUICK_MILLIS));
        Requests reports = traffic.steady(20, 13, slow);
        traffic.finish(14);
        Requests counted = orders.dueBetween(3, 13);
        return List.of(
                new Figure(
                        "Quick ones served within a second, %",
                        100 * counted.servedWithinASecond().count() / counted.count(), atLeast(99)),
                quickP99(counted, 250),
                new Figure("Slow ones served a second", reports.servedPerSecond(3, 13), MORE));
    }

    /** Counts from the first request, since that is when a pool deadlocks. */
    private static List<Figure> nest(Traffic traffic, Traffic.Work endpoint, int leastRate, int mostFailures)
            throws InterruptedException {
        Requests requests = traffic.backToBack(32, 6, endpoint);
        traffic.finish(9);
        return List.of(
                new Figure("Served a second", requests.servedPerSecond(0, 6), atLeast(leastRate)),
                failed(mostFailures, requests));
    }

    private static Figure quickP99(Requests quick, int mostMillis) {
        return new Figure("Quick p99, ms", quick.millisAt(99), atMost(mostMillis));
    }

    private static Figure failed(int most, Requests... requests) {
        return new Figure(
                FAILED, Arrays.stream(requests).mapToDouble(Requests::unserved).sum(), atMost(most));
    }
}
