package io.bucketpool.bench;

import static io.bucketpool.bench.Contender.BUCKETPOOL;
import static io.bucketpool.bench.Samples.format;
import static io.bucketpool.bench.Table.Target.LESS;
import static io.bucketpool.bench.Table.Target.MORE;
import static io.bucketpool.bench.Table.Target.atLeast;
import static io.bucketpool.bench.Table.Target.atMost;
import static io.bucketpool.bench.Table.threads;

import io.bucketpool.SimulatedDay;
import io.bucketpool.testing.Java25;
import io.bucketpool.testing.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the groups that its arguments name, separated by commas, or {@code all}. */
public final class Benchmarks {
    private static final Path CHARTS = Path.of(System.getProperty("bench.charts", "target/charts"));

    private interface Group {
        void run() throws Exception;
    }

    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Group> groups = new LinkedHashMap<>();
        groups.put("trips", Trips::report);
        groups.put("delayed", Trips::reportDelayed);
        groups.put("queries", Queries::report);
        groups.put("resets", Resets::report);
        groups.put("borrow", Benchmarks::borrow);
        groups.put("statement", Benchmarks::statement);
        groups.put("rows", Benchmarks::rows);
        groups.put("waiting", Benchmarks::waiting);
        groups.put("callers", Callers::report);
        groups.put("picture", () -> SlowReport.draw(CHARTS.resolve("slow-report.svg")));
        groups.put("growth", Benchmarks::growth);
        groups.put("idle", Benchmarks::idle);
        groups.put("scale", Benchmarks::scale);
        groups.put("day", Benchmarks::day);
        groups.put("cluster", Benchmarks::cluster);
        groups.put("fleet", Benchmarks::fleet);
        groups.put("quiet", QuietFleet::report);
        String asked = String.join(",", arguments).strip();
        List<String> chosen = asked.equals("all") ? List.copyOf(groups.keySet()) : List.of(asked.split("\\s*,\\s*"));
        if (!groups.keySet().containsAll(chosen) || Rounds.COUNT < 1) {
            System.err.println("Give -Dbench=all or some of " + String.join(",", groups.keySet())
                    + ", and a -Dbench.rounds of at least 1");
            System.exit(2);
        }
        System.out.printf(
                "Java %s on %d cores. Each figure is the median (and range) of %d rounds.%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors(), Rounds.COUNT);
        for (String name : chosen) {
            groups.get(name).run();
        }
    }

    private static void borrow() throws Exception {
        Table table = Table.ofPools();
        List<Rounds<Contender>> all = new ArrayList<>();
        List<String> labels = new ArrayList<>();
        Map<Integer, Table.Target> targets = Map.of(1, atLeast(1.2), 2, MORE, 8, atLeast(1.5));
        for (int threads : new int[] {1, 2, 8}) {
            Rounds<Contender> rounds = Rounds.ofEachPool(pool -> Cycles.measure("borrow", pool, threads, 32, 0));
            table.compare(
                    "Borrow and close, " + threads(threads) + ": million/s", rounds, "rate", targets.get(threads));
            all.add(rounds);
            labels.add(threads(threads));
        }
        table.compare("Borrow and close: bytes allocated", all.get(0), "bytes", LESS);
        Map<String, double[]> rates = new LinkedHashMap<>();
        for (Contender pool : Contender.values()) {
            rates.put(
                    pool.title,
                    all.stream()
                            .mapToDouble(rounds -> rounds.get(pool, "rate").median())
                            .toArray());
        }
        Charts.bars(CHARTS.resolve("borrow.svg"), "Borrow and close, millions a second", labels, rates);
    }

    private static void statement() throws Exception {
        Table table = Table.ofPools();
        for (int threads : new int[] {1, 8}) {
            Rounds<Contender> rounds = Rounds.ofEachPool(pool -> Cycles.measure("query", pool, threads, 32, 0));
            table.compare(
                    "With a statement and a result set, " + threads(threads) + ": million/s",
                    rounds,
                    "rate",
                    atLeast(1.1));
        }
    }

    private static void rows() throws Exception {
        Table.ofPools()
                .compare(
                        "1,000 rows of 10 columns from embedded H2: reads/s", Rows.measure(), Turns.WARM, atLeast(0.9));
    }

    private static void waiting() throws Exception {
        Path java25 = Java25.program();
        Table table = Table.ofPools();
        Rounds<Contender> platform = Rounds.ofEachPool(pool -> Fork.run(Fork.THIS_JAVA, Crowd.PLATFORM, pool));
        table.compare("64 threads on 8, held 1 ms: p99.9 wait, ms", platform, "p99.9", atMost(0.1));
        table.compare("The same: longest wait, ms", platform, "longest", LESS);
        table.compare("The same: borrows/s", platform, "rate", atLeast(0.95));
        Rounds<Contender> virtual = Rounds.ofEachPool(pool -> Fork.run(java25, Crowd.VIRTUAL, pool));
        table.compare("5,000 virtual threads on 32, held 1 ms: p99.9 wait, ms", virtual, "p99.9", atMost(0.1));
        table.compare("The same: longest wait, ms", virtual, "longest", LESS);
        table.compare("The same: borrows/s", virtual, "rate", atLeast(0.95));
        table.compare("The same: CPU for each borrow, µs", virtual, "cpu", atMost(1));
        Rounds<Contender> convoy = Rounds.ofEachPool(pool -> Cycles.measure("statement", pool, 16, 8, 0));
        table.compare("16 threads on 8, held for one statement: million/s", convoy, "rate", atLeast(0.7));
    }

    private static void growth() throws Exception {
        Table table = Table.ofPools();
        Rounds<Contender> spike = Rounds.ofEachPool(pool -> Fork.run(Fork.THIS_JAVA, Rush.SPIKE, pool));
        table.compare("Spike, 50 requests of 2 ms: all served, ms", spike, "served", atMost(1.5));
        table.compare("The same: connections open afterwards", spike, "open", LESS);
        Rounds<Contender> surge = Rounds.ofEachPool(pool -> Fork.run(Fork.THIS_JAVA, Rush.SURGE, pool));
        table.compare("Surge, 48 requests of 1 s: all served, ms", surge, "served", atMost(2));
        Rounds<Contender> wary = Rounds.ofEachPool(pool -> Fork.run(Fork.THIS_JAVA, Rush.WARY_SURGE, pool));
        table.compare("The same, where a wrong password can lock the account", wary, "served", atMost(2));
    }

    private static void idle() throws Exception {
        Table table = Table.ofPools();
        Rounds<Contender> rounds = Rounds.ofEachPool(pool -> Fork.run(Fork.THIS_JAVA, Upkeep.IDLE, pool));
        for (Map.Entry<String, String> figure :
                List.of(Map.entry("threads", "threads"), Map.entry("cpu", "CPU, % of a core"))) {
            List<Object> cells = new ArrayList<>(List.of("Twenty idle pools: " + figure.getValue()));
            for (Contender pool : Contender.values()) {
                cells.add(rounds.get(pool, figure.getKey()));
            }
            // No ratio, since a peer's figure can be zero.
            cells.addAll(List.of("", ""));
            table.row(cells.toArray());
        }
    }

    private static void scale() throws Exception {
        Table table = new Table("Nine tenths held", "100 connections", "1,000", "10,000", "Largest to 100", "Target");
        Rounds<Integer> borrows = new Rounds<>(List.of(100, 1_000), size -> {
            double rate =
                    Cycles.measure("borrow", BUCKETPOOL, 1, size, size * 9 / 10).get("rate");
            return Map.of("nanos", 1e3 / rate);
        });
        Samples few = borrows.get(100, "nanos");
        Samples many = borrows.get(1_000, "nanos");
        table.row(
                "Borrow and close, ns", few, many, "", many.over(few), atMost(2).judge(many.over(few)));
        Rounds<Contender> upkeep =
                new Rounds<>(List.of(BUCKETPOOL), pool -> Fork.run(Fork.THIS_JAVA, Upkeep.SCALE, pool));
        for (String work : List.of("sweep", "regroup", "snapshot")) {
            Samples least = upkeep.get(BUCKETPOOL, work + 100);
            Samples most = upkeep.get(BUCKETPOOL, work + 10_000);
            Samples middle = upkeep.get(BUCKETPOOL, work + 1_000);
            table.row("A " + work + ", µs for each connection", least, middle, most, most.over(least), "about 1");
        }
    }

    private static void day() throws Exception {
        Map<String, String> pools = new LinkedHashMap<>();
        pools.put("Fixed at the maximum", "minBuckets=12");
        pools.put("No promotion or defragmentation", "autoPromote=false autoDefragment=false");
        pools.put("The defaults", "");
        for (String change : List.of(
                "reclaimDelayMillis=15000", "reclaimDelayMillis=300000", "bucketSize=4", "reclaimThresholdPercent=0")) {
            pools.put("`" + change + "`", change);
        }
        pools.put("That threshold, and no moves", "reclaimThresholdPercent=0 autoPromote=false autoDefragment=false");
        Table table = new Table(
                "Pool", "Connection-hours", "Connects", "Borrows that waited", "p99 wait, ms", "p99.9", "Longest");
        Map<String, SimulatedDay.Outcome> outcomes = new LinkedHashMap<>();
        pools.forEach((name, settings) -> {
            SimulatedDay.Outcome day = SimulatedDay.run(settings);
            outcomes.put(name, day);
            table.row(
                    name,
                    format(day.hoursOpen()),
                    format(day.connects()),
                    format(day.percentDelayed()) + "%",
                    day.waits().getValueAtPercentile(99),
                    day.waits().getValueAtPercentile(99.9),
                    day.waits().getMaxValue());
        });
        SimulatedDay.Outcome defaults = outcomes.get("The defaults");
        table.row("The least in buckets of 8", format(defaults.hoursNeededInBuckets()), "", "", "", "", "");
        table.row("The least: only what is in use", format(defaults.hoursInUse()), "", "", "", "", "");
        Map<String, double[]> lines = new LinkedHashMap<>();
        lines.put("Open, with the defaults", defaults.open());
        lines.put(
                "Open, without the moves",
                outcomes.get("No promotion or defragmentation").open());
        lines.put("In use", defaults.inUse());
        List<String> hours = List.of("0:00", "4:00", "8:00", "12:00", "16:00", "20:00", "24:00");
        Charts.lines(CHARTS.resolve("day.svg"), "Connections in a simulated day, ten-minute means", hours, lines);
    }

    private static void cluster() throws Exception {
        Table table =
                new Table("Event", "Pool", "Failed requests", "Recovered after, ms", "Sessions on the busiest node");
        List<Contender> pools = List.of(BUCKETPOOL, Contender.HIKARICP);
        for (Failovers event : Failovers.values()) {
            Rounds<Contender> rounds = new Rounds<>(pools, pool -> Fork.run(() -> event.measure(pool)));
            for (Contender pool : pools) {
                table.row(
                        pool == BUCKETPOOL ? event.title : "",
                        pool.title,
                        rounds.get(pool, "failed"),
                        rounds.get(pool, "recovered"),
                        rounds.get(pool, "busiest"));
            }
        }
    }

    private static void fleet() throws Exception {
        try (Postgres postgres = Postgres.launch()) {
            String url =
                    postgres.createDatabase("fleet") + "?user=" + postgres.user() + "&password=" + postgres.password();
            Table table = new Table("Load", "Figure", BUCKETPOOL.title, Contender.HIKARICP.title, "Ratio");
            for (Fleets load : Fleets.values()) {
                Rounds<Contender> rounds = new Rounds<>(
                        List.of(BUCKETPOOL, Contender.HIKARICP), pool -> Fork.run(() -> load.measure(pool, url)));
                for (String figure : List.of("served", "p99", "longest")) {
                    Samples ours = rounds.get(BUCKETPOOL, figure);
                    Samples theirs = rounds.get(Contender.HIKARICP, figure);
                    table.row(load.title, figure, ours, theirs, ours.over(theirs));
                }
            }
            Rounds<Integer> counts = new Rounds<>(List.of(40, 600), limit -> {
                try (Connection holder = postgres.admin();
                        Connection reader = postgres.admin()) {
                    return Map.of("millis", Fleets.census(holder, reader, limit));
                }
            });
            new Table("sharedLimit", "40", "600")
                    .row("Reading the locks, ms", counts.get(40, "millis"), counts.get(600, "millis"));
        }
    }
}
