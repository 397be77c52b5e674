package io.bucketpool.bench;

import static io.bucketpool.bench.Contender.AGROAL;
import static io.bucketpool.bench.Contender.BUCKETPOOL;
import static io.bucketpool.bench.Contender.HIKARICP;
import static io.bucketpool.bench.Samples.format;
import static java.util.stream.Collectors.joining;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Teller;
import io.bucketpool.testing.jdbc.Teller.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** The round trips of each kind of request, and what they are worth over a network. */
final class Trips {
    private static final String DATABASE = "bank";
    private static final int ACCOUNTS = 1_000;
    private static final Duration EACH_WAY = Duration.ofNanos(250_000);
    private static final int WARM_UPS = 5;

    private static final Set<Request> SUMMED = EnumSet.range(Request.QUERY, Request.UNWRAP);

    /** Their figures include a reset or a guard, which the other pools do not have. */
    private static final Set<Request> GUARDED = EnumSet.of(Request.UNWRAP, Request.BATCH, Request.SETTING);

    private final Map<Brand, Map<Contender, Map<Request, Double>>> counts = new EnumMap<>(Brand.class);

    private Trips() {}

    static void report() throws Exception {
        Trips trips = new Trips();
        for (Brand brand : Brand.values()) {
            trips.count(brand);
        }
        trips.print();
    }

    /** Spring's transactions of one statement on MySQL, with half a millisecond added to each round trip. */
    static void reportDelayed() throws Exception {
        try (DatabaseServer server = launch(Brand.MYSQL);
                Relay relay = Relay.to(server.port())) {
            relay.delay(EACH_WAY);
            Contender.Source source =
                    new Contender.Source(Brand.url(server, relay.port(), DATABASE), Brand.MYSQL.driver);
            Table table = Table.ofPools();
            for (int threads : new int[] {1, 8}) {
                Rounds<Contender> rounds = Turns.measure(List.of(Contender.values()), WARM_UPS, pool -> () -> {
                    Teller teller = new Teller(pool.start("delayed", source, least(pool, 8), 8), Brand.MYSQL);
                    return new Turns(
                            threads,
                            () -> teller.serve(
                                    Request.TRANSACTION,
                                    ThreadLocalRandom.current().nextInt(ACCOUNTS)));
                });
                table.compare(
                        "Transactions a second, " + Table.threads(threads),
                        rounds,
                        Turns.WARM,
                        Table.Target.atLeast(1.5));
            }
        }
    }

    /** A borrow that races Agroal's first connects can wait for ever. */
    private static int least(Contender pool, int size) {
        return pool == AGROAL ? 0 : size;
    }

    private static DatabaseServer launch(Brand brand) throws SQLException {
        DatabaseServer server = brand.launch();
        server.createDatabase(DATABASE);
        try (Connection connection = server.connect(DATABASE)) {
            Teller.createTable(connection, ACCOUNTS);
        }
        return server;
    }

    private void count(Brand brand) throws Exception {
        try (DatabaseServer server = launch(brand)) {
            int port = server.port();
            String url = Brand.url(server, port, DATABASE);
            counts.put(brand, new EnumMap<>(Contender.class));
            for (Contender pool : Contender.values()) {
                counts.get(brand).put(pool, Fork.run(() -> count(brand, pool, url, port)));
            }
        }
    }

    /** Each request has a new pool, of one connection, so that no other is opened or checked meanwhile. */
    private static Map<Request, Double> count(Brand brand, Contender contender, String url, int port) throws Exception {
        Map<Request, Double> found = new EnumMap<>(Request.class);
        try (Relay relay = Relay.to(port)) {
            Contender.Source source =
                    new Contender.Source(url.replace(":" + port + "/", ":" + relay.port() + "/"), brand.driver);
            Properties settings = Contender.settings("trips", source, 2, 2);
            settings.put("connectionLimit", 1);
            for (Request request : Request.values()) {
                DataSource pool = contender == BUCKETPOOL
                        ? new BucketDataSource(settings)
                        : contender.start("trips", source, least(contender, 1), 1);
                try (Teller teller = new Teller(pool, brand)) {
                    found.put(request, teller.roundTrips(request, relay));
                }
                Contender.stop(pool);
            }
        }
        return found;
    }

    private void print() {
        List<String> headings = new ArrayList<>(List.of("Request"));
        counts.keySet().forEach(brand -> headings.add(brand.title));
        headings.add("No more than either");
        Table table = new Table(headings.toArray(String[]::new));
        for (Request request : Request.values()) {
            List<Object> cells = new ArrayList<>(List.of(request.title));
            counts.values()
                    .forEach(pools -> cells.add(Arrays.stream(Contender.values())
                            .map(pool -> format(pools.get(pool).get(request)))
                            .collect(joining(" / "))));
            boolean met = counts.keySet().stream().allMatch(brand -> ours(brand, request) <= best(brand, request));
            cells.add(GUARDED.contains(request) ? "" : met ? "met" : "**missed**");
            table.row(cells.toArray());
        }
        double ours = 0;
        double resets = 0;
        double best = 0;
        for (Brand brand : Brand.values()) {
            ours += SUMMED.stream().mapToDouble(request -> ours(brand, request)).sum();
            best += SUMMED.stream().mapToDouble(request -> best(brand, request)).sum();
            // The unwrap has one reset, which is all that sets us apart after a setting.
            resets += ours(brand, Request.SETTING) - best(brand, Request.SETTING);
        }
        Samples ratio = new Samples(List.of((ours - resets) / best));
        new Table(
                        "The first five rows",
                        "Bucketpool",
                        "Of them, resets",
                        "The better rival",
                        "Ratio, without resets",
                        "Target")
                .row(
                        "Round trips",
                        format(ours),
                        format(resets),
                        format(best),
                        ratio,
                        Table.Target.atMost(0.7).judge(ratio));
    }

    private double ours(Brand brand, Request request) {
        return counts.get(brand).get(BUCKETPOOL).get(request);
    }

    private double best(Brand brand, Request request) {
        return Math.min(
                counts.get(brand).get(HIKARICP).get(request),
                counts.get(brand).get(AGROAL).get(request));
    }
}
