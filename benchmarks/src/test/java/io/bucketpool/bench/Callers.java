package io.bucketpool.bench;

import static io.bucketpool.bench.Contender.BUCKETPOOL;
import static io.bucketpool.bench.Contender.HIKARICP;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Postgres;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * Puts each {@link Load} on pools of 16 on PostgreSQL. Every measurement has a new JVM, and a pool that has seen none of the
 * callers. In each round the pools get the same schedule.
 */
final class Callers implements AutoCloseable {
    static final String DATABASE = "shop";
    static final int POOL_SIZE = 16;

    private final Postgres postgres = Postgres.launch();
    private final Contender.Source source;

    interface Scene<T> extends Serializable {
        T play(Shop shop, Traffic traffic, Postgres database) throws Exception;
    }

    private Callers() throws SQLException {
        String url = postgres.createDatabase(DATABASE);
        source = new Contender.Source(
                url + "?user=" + postgres.user() + "&password=" + postgres.password(), org.postgresql.Driver.class);
        try (Connection connection = postgres.connect(DATABASE);
                Statement statement = connection.createStatement()) {
            statement.execute(Shop.TABLES);
        }
    }

    static void report() throws Exception {
        List<Load> loads = Choice.of("bench.loads", Load.values());
        List<Contender> pools = Choice.of("bench.pools", Contender.values());
        Table table = new Table(
                Stream.of(Stream.of("Load", "Figure"), pools.stream().map(pool -> pool.title), Stream.of("Target"))
                        .flatMap(headings -> headings)
                        .toArray(String[]::new));
        for (Load load : loads) {
            compare(load, pools, table);
        }
    }

    /**
     * Plays a scene in a fork. Its JVM is first warmed with connections to spare, so what a pool does when they run short is
     * still cold, as it is in a first incident.
     */
    static <T> T inFork(Contender pool, Map<String, Integer> settings, long seed, Scene<T> scene) throws Exception {
        return Fork.run(() -> {
            try (Callers callers = new Callers()) {
                callers.play(pool, Map.of(), 0, (shop, traffic, database) -> {
                    Requests requests = traffic.backToBack(2, 3, () -> shop.order(0));
                    traffic.finish(4);
                    return requests;
                });
                return callers.play(pool, settings, seed, scene);
            }
        });
    }

    private <T> T play(Contender contender, Map<String, Integer> settings, long seed, Scene<T> scene) throws Exception {
        DataSource pool = start(contender, settings);
        try {
            pool.getConnection().close();
            System.gc();
            Traffic traffic = new Traffic(seed);
            try {
                return scene.play(new Shop(pool), traffic, postgres);
            } finally {
                traffic.stop();
            }
        } finally {
            Contender.stop(pool);
        }
    }

    @Override
    public void close() {
        postgres.close();
    }

    private static void compare(Load load, List<Contender> pools, Table table) throws Exception {
        Map<String, Table.Target> targets = new LinkedHashMap<>();
        Map<Contender, Integer> round = new EnumMap<>(Contender.class);
        Rounds<Contender> rounds = new Rounds<>(pools, pool -> {
            Map<String, Double> values = new HashMap<>();
            for (Load.Figure figure : inFork(pool, load.settings, round.merge(pool, 1, Integer::sum), load::run)) {
                targets.put(figure.title(), figure.target());
                values.put(figure.title(), figure.value());
            }
            return values;
        });
        String title = load.title;
        for (Map.Entry<String, Table.Target> target : targets.entrySet()) {
            String figure = target.getKey();
            List<Object> cells = new ArrayList<>(List.of(title, figure));
            pools.forEach(pool -> cells.add(rounds.get(pool, figure)));
            cells.add(pools.contains(BUCKETPOOL) ? target.getValue().judge(judged(rounds, figure)) : "");
            table.row(cells.toArray());
            title = "";
        }
    }

    /** A median would hide the failures of one round. */
    private static Samples judged(Rounds<Contender> rounds, String figure) {
        Samples ours = rounds.get(BUCKETPOOL, figure);
        return figure.equals(Load.FAILED) ? new Samples(List.of(Collections.max(ours.values()))) : ours;
    }

    /** Each has its default minimum. */
    private DataSource start(Contender contender, Map<String, Integer> changes) throws SQLException {
        if (contender != BUCKETPOOL) {
            return contender.start(DATABASE, source, contender == HIKARICP ? POOL_SIZE : 0, POOL_SIZE);
        }
        Properties settings = Contender.settings(DATABASE, source, POOL_SIZE, POOL_SIZE);
        settings.putAll(changes);
        return new BucketDataSource(settings);
    }
}
