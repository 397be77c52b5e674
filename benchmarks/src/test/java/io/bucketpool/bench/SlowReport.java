package io.bucketpool.bench;

import static io.bucketpool.bench.Samples.format;
import static io.bucketpool.bench.Shop.QUICK_MILLIS;
import static io.bucketpool.bench.Shop.SLOW_MILLIS;

import io.bucketpool.testing.Postgres;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The README's picture: how long orders take while a report turns slow and recovers. Times are in seconds. */
record SlowReport(List<String> figures, double[] slowestOrders) implements Serializable {
    /** What comes before lets the pool settle, and is not drawn. */
    private static final int DRAWN_FROM = 2;

    private static final int SLOW_FROM = DRAWN_FROM + 5;
    private static final int SLOW_UNTIL = DRAWN_FROM + 15;
    private static final int END = DRAWN_FROM + 25;
    private static final double STEP = 0.25;

    static void draw(Path file) throws Exception {
        List<Contender> pools = List.of(Contender.BUCKETPOOL, Contender.HIKARICP);
        Map<String, double[]> lines = new LinkedHashMap<>();
        Table table = new Table("Pool", "Orders' p99, ms", "Slowest order, ms", "Slowest report, ms", Load.FAILED);
        for (Contender pool : pools) {
            SlowReport run = Callers.inFork(pool, Map.of(), 1, SlowReport::play);
            table.row(Stream.concat(Stream.of(pool.title), run.figures.stream()).toArray());
            lines.put(pool.title, run.slowestOrders);
        }
        Charts.lines(
                file,
                "The slowest order in each quarter of a second, ms",
                List.of("0 s", "5 s: a report turns slow", "10 s", "15 s: it recovers", "20 s", "25 s"),
                lines);
    }

    private static SlowReport play(Shop shop, Traffic traffic, Postgres database) throws InterruptedException {
        Requests orders = traffic.steady(200, END + STEP, () -> shop.order(QUICK_MILLIS));
        Requests reports = traffic.steady(10, END, () -> {
            double now = traffic.now();
            shop.report(now >= SLOW_FROM && now < SLOW_UNTIL ? SLOW_MILLIS : QUICK_MILLIS);
        });
        traffic.finish(END + Load.PATIENCE);
        return new SlowReport(
                List.of(
                        format(orders.dueBetween(SLOW_FROM, SLOW_UNTIL).millisAt(99)),
                        format(orders.dueBetween(DRAWN_FROM, END).millisAt(100)),
                        format(reports.millisAt(100)),
                        format(orders.unserved() + reports.unserved())),
                slowestOf(orders));
    }

    private static double[] slowestOf(Requests orders) {
        if (orders.unserved() > 0) {
            throw new IllegalStateException("Some orders were not served, which a chart of their times would hide");
        }
        return IntStream.rangeClosed(0, (int) ((END - DRAWN_FROM) / STEP))
                .mapToDouble(step -> DRAWN_FROM + step * STEP)
                .map(from -> orders.dueBetween(from, from + STEP).millisAt(100))
                .toArray();
    }
}
