package io.bucketpool.bench;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Postgres;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** What a borrow costs that sets a tenant and then reads a row, with a reset on return and without. */
enum Resets {
    POSTGRESQL(
            "PostgreSQL", Postgres::launch, org.postgresql.Driver.class, "SELECT set_config('app.tenant', ?, false)"),
    MARIADB("MariaDB", MariaDb::launch, org.mariadb.jdbc.Driver.class, "SET @tenant = ?"),
    MYSQL("MySQL", MySql::launch, com.mysql.cj.jdbc.Driver.class, "SET @tenant = ?"),
    H2("H2, embedded", () -> null, org.h2.Driver.class, "SET @tenant = ?");

    private static final int SIZE = 8;
    private static final long WARM_UP_MILLIS = 2_500;
    private static final long TURN_MILLIS = 250;

    final String title;
    private final Supplier<DatabaseServer> launch;
    private final Class<? extends Driver> driver;
    private final String setTenant;

    /** Only the first keeps a tenant from the next borrower. */
    enum Pool {
        AUTO,
        NEVER,
        HIKARICP
    }

    Resets(String title, Supplier<DatabaseServer> launch, Class<? extends Driver> driver, String setTenant) {
        this.title = title;
        this.launch = launch;
        this.driver = driver;
        this.setTenant = setTenant;
    }

    /** Gives the {@code micros} of one borrow, on one thread. */
    Rounds<Pool> measure() throws Exception {
        Map<Pool, DataSource> pools = new EnumMap<>(Pool.class);
        try (DatabaseServer server = launch.get()) {
            String url = server == null
                    ? "jdbc:h2:mem:bank"
                    : server.createDatabase("bank") + "?user=" + server.user() + "&password=" + server.password();
            for (Pool pool : Pool.values()) {
                pools.put(pool, start(pool, new Contender.Source(url, driver)));
            }
            try (Connection connection = pools.get(Pool.AUTO).getConnection()) {
                connection
                        .createStatement()
                        .execute("CREATE TABLE account (id int PRIMARY KEY, owner text, balance bigint)");
                connection.createStatement().execute("INSERT INTO account VALUES (1, 'owner', 0)");
            }
            for (DataSource pool : pools.values()) {
                micros(pool, WARM_UP_MILLIS);
            }
            Rounds<Pool> rounds = new Rounds<>(
                    List.of(Pool.values()),
                    5 * Rounds.COUNT,
                    pool -> Map.of("micros", micros(pools.get(pool), TURN_MILLIS)));
            for (DataSource pool : pools.values()) {
                Contender.stop(pool);
            }
            return rounds;
        }
    }

    private static DataSource start(Pool pool, Contender.Source source) throws SQLException {
        if (pool == Pool.HIKARICP) {
            return Contender.HIKARICP.start("resets", source, SIZE, SIZE);
        }
        Properties settings = Contender.settings("resets-" + pool, source, SIZE, SIZE);
        settings.put("sessionReset", pool.name());
        return new BucketDataSource(settings);
    }

    private double micros(DataSource pool, long millis) throws SQLException {
        long start = System.nanoTime();
        int borrows = 0;
        for (; System.nanoTime() - start < millis * 1_000_000; borrows++) {
            try (Connection connection = pool.getConnection();
                    PreparedStatement enter = connection.prepareStatement(setTenant)) {
                enter.setString(1, "alpha");
                enter.execute();
                Queries.Work.READ.on(connection, 1);
            }
        }
        return (System.nanoTime() - start) / 1e3 / borrows;
    }
}
