package io.bucketpool.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.fleet.LockSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;

/** Four pools on one PostgreSQL, with 40 connections among them. Each of HikariCP's gets ten. */
enum Fleets {
    SKEWED("One member has 40 clients, and the others 2 each", 40, 2, false),
    NO_FLOOR("The same, with `minBuckets=0`", 40, 2, false),
    MOVING("As the first, and the load moves on every 5 s", 40, 2, true),
    EVEN("Each member has 12 clients", 12, 12, false);

    private static final int MEMBERS = 4;
    private static final int LIMIT = 40;
    private static final int TURNS = 3;
    private static final long TURN_MILLIS = 5_000;
    private static final String QUERY = "SELECT pg_sleep(0.02)";

    final String title;
    private final int most;
    private final int least;
    private final boolean moves;

    Fleets(String title, int most, int least, boolean moves) {
        this.title = title;
        this.most = most;
        this.least = least;
        this.moves = moves;
    }

    /** The first turn warms up, and is not counted. */
    Map<String, Double> measure(Contender contender, String url) throws Exception {
        List<DataSource> pools = new ArrayList<>();
        List<Clients> steady = new ArrayList<>();
        for (int member = 0; member < MEMBERS; member++) {
            pools.add(start(contender, "member" + member, url));
            steady.add(new Clients(pools.get(member), least, QUERY, 2));
        }
        List<Clients.Request> requests = new ArrayList<>();
        long from = System.nanoTime() + MILLISECONDS.toNanos(TURN_MILLIS);
        for (int turn = 0; turn <= TURNS; turn++) {
            Clients crowd = new Clients(pools.get(moves ? turn : 0), most - least, QUERY, 2);
            Thread.sleep(TURN_MILLIS);
            requests.addAll(crowd.stop());
        }
        double seconds = (System.nanoTime() - from) / 1e9;
        steady.forEach(Clients::close);
        for (int member = 0; member < MEMBERS; member++) {
            requests.addAll(steady.get(member).stop());
            Contender.stop(pools.get(member));
        }
        double[] waits = requests.stream()
                .filter(request -> request.served() && request.endedAt() > from)
                .mapToDouble(request -> request.waitedNanos() / 1e6)
                .sorted()
                .toArray();
        return Map.of(
                "served",
                waits.length / seconds,
                "p99",
                waits[waits.length * 99 / 100],
                "longest",
                waits[waits.length - 1]);
    }

    /** How long a member's census takes, in milliseconds, while every permit and ticket is held. */
    static double census(Connection holder, Connection reader, int limit) throws SQLException {
        LockSql sql = LockSql.of(Dialects.of(holder)).orElseThrow();
        for (int index = 0; index < limit; index++) {
            Queries.query(holder, sql.take(limit, List.of(3 * index, 3 * index + 1)));
        }
        int runs = 200;
        long start = System.nanoTime();
        for (int run = 0; run < runs; run++) {
            Queries.query(reader, sql.holders(limit, 0, 3 * (limit + 1)));
        }
        return (System.nanoTime() - start) / 1e6 / runs;
    }

    private DataSource start(Contender contender, String name, String url) throws SQLException {
        Contender.Source source = new Contender.Source(url, org.postgresql.Driver.class);
        if (contender != Contender.BUCKETPOOL) {
            return contender.start(name, source, LIMIT / MEMBERS, LIMIT / MEMBERS);
        }
        Properties settings = Contender.settings(name, source, LIMIT, LIMIT);
        settings.putAll(Map.of("sharedLimit", LIMIT, "sharedLimitName", "fleet"));
        if (this == NO_FLOOR) {
            settings.put("minBuckets", 0);
        }
        return new BucketDataSource(settings);
    }
}
