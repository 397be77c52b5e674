package io.bucketpool.bench;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** What 200 members with no borrower cost their PostgreSQL, by its own count of statements and its processes' CPU time. */
final class QuietFleet implements AutoCloseable {
    private static final int MEMBERS = 200;
    private static final int FLOOR = 2;
    private static final int LIMIT = 600;
    private static final Duration WATCH = Duration.ofSeconds(30);

    private static final String STATEMENTS =
            "SELECT sum(calls), sum(calls) FILTER (WHERE query LIKE '%FROM pg_locks%'),"
                    + " sum(total_exec_time) FROM pg_stat_statements JOIN pg_database ON oid = dbid WHERE datname = 'fleet'";

    private final Postgres postgres = Postgres.launch();
    private final List<BucketDataSource> members = new ArrayList<>();

    static void report() throws Exception {
        try (QuietFleet fleet = new QuietFleet()) {
            fleet.start();
            List<Integer> cases = List.of(0, 5_000);
            Rounds<Integer> rounds = new Rounds<>(cases, fleet::measure);
            Table table = new Table(
                    "Unrelated locks",
                    "Queries a second",
                    "Of them, listings of the locks",
                    "Time in statements, ms a second",
                    "CPU, % of a core");
            for (int locks : cases) {
                table.row(
                        locks,
                        rounds.get(locks, "queries"),
                        rounds.get(locks, "listings"),
                        rounds.get(locks, "millis"),
                        rounds.get(locks, "cpu"));
            }
        }
    }

    @Override
    public void close() {
        members.forEach(BucketDataSource::close);
        postgres.close();
    }

    private void start() throws Exception {
        try (Connection admin = postgres.admin()) {
            Queries.execute(admin, "ALTER SYSTEM SET max_connections = " + (LIMIT + MEMBERS + 10));
            Queries.execute(admin, "ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements");
            Queries.execute(admin, "CREATE EXTENSION pg_stat_statements");
        }
        postgres.stop();
        postgres.start();
        String url = postgres.createDatabase("fleet") + "?user=" + postgres.user() + "&password=" + postgres.password();
        Contender.Source source = new Contender.Source(url, org.postgresql.Driver.class);
        while (members.size() < MEMBERS) {
            Properties settings = Contender.settings("member" + members.size(), source, FLOOR, 32);
            settings.putAll(Map.of("sharedLimit", LIMIT, "sharedLimitName", "fleet"));
            BucketDataSource member = new BucketDataSource(settings);
            members.add(member);
            member.getConnection().close();
        }
        Thread.sleep(WATCH.toMillis());
    }

    private Map<String, Double> measure(int unrelatedLocks) throws Exception {
        try (Connection admin = postgres.admin()) {
            Queries.execute(
                    admin, "SELECT count(pg_advisory_lock(n)) FROM generate_series(1, " + unrelatedLocks + ") n");
            Map<String, Double> before = totals(admin);
            long start = System.nanoTime();
            Thread.sleep(WATCH.toMillis());
            Map<String, Double> rates = totals(admin);
            double seconds = (System.nanoTime() - start) / 1e9;
            rates.replaceAll((figure, total) -> (total - before.get(figure)) / seconds);
            if (postgres.sessions("fleet") != MEMBERS * (FLOOR + 1)) {
                throw new IllegalStateException("The fleet has " + postgres.sessions("fleet") + " sessions");
            }
            return rates;
        }
    }

    private Map<String, Double> totals(Connection admin) throws IOException, SQLException {
        double cpuMillis = 0;
        // The usual count of CPU time goes in steps of 10 ms, which is more than a session uses here.
        for (String pid : postgres.sessionIds("fleet")) {
            cpuMillis += Long.parseLong(
                            Files.readString(Path.of("/proc", pid, "schedstat")).split(" ", -1)[0])
                    / 1e6;
        }
        try (Statement statement = admin.createStatement();
                ResultSet row = statement.executeQuery(STATEMENTS)) {
            row.next();
            return new HashMap<>(Map.of(
                    "queries",
                    row.getDouble(1),
                    "listings",
                    row.getDouble(2),
                    "millis",
                    row.getDouble(3),
                    "cpu",
                    cpuMillis / 10));
        }
    }
}
