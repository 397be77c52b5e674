package io.bucketpool.bench;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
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
    private static final int WARM_UPS = 3;

    private final String title;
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

    static void report() throws Exception {
        Table table = new Table("Database", "`auto`, µs", "`never`, µs", "HikariCP, µs", "`auto` over HikariCP");
        for (Resets database : values()) {
            Rounds<Pool> rounds = database.measure();
            Samples auto = micros(rounds, Pool.AUTO);
            Samples peer = micros(rounds, Pool.HIKARICP);
            table.row(database.title, auto, micros(rounds, Pool.NEVER), peer, auto.over(peer));
        }
    }

    private static Samples micros(Rounds<Pool> rounds, Pool pool) {
        return new Samples(rounds.get(pool, Turns.WARM).values().stream()
                .map(rate -> 1e6 / rate)
                .toList());
    }

    private Rounds<Pool> measure() throws Exception {
        try (DatabaseServer server = launch.get()) {
            if (server != null) {
                server.createDatabase("bank");
            }
            String url = server == null ? "jdbc:h2:mem:bank" : Brand.url(server, server.port(), "bank");
            return Turns.measure(List.of(Pool.values()), WARM_UPS, pool -> () -> turns(pool, url));
        }
    }

    private Turns turns(Pool which, String url) throws SQLException {
        DataSource pool = start(which, new Contender.Source(url, driver));
        try (Connection connection = pool.getConnection()) {
            Sql.execute(
                    connection, "CREATE TABLE IF NOT EXISTS account (id int PRIMARY KEY, owner text, balance bigint)");
            Sql.execute(connection, "DELETE FROM account");
            Sql.execute(connection, "INSERT INTO account VALUES (1, 'owner', 0)");
        }
        return new Turns(1, () -> {
            try (Connection connection = pool.getConnection();
                    PreparedStatement enter = connection.prepareStatement(setTenant)) {
                enter.setString(1, "alpha");
                enter.execute();
                Queries.Work.READ.on(connection, 1);
            }
        });
    }

    private static DataSource start(Pool pool, Contender.Source source) throws SQLException {
        if (pool == Pool.HIKARICP) {
            return Contender.HIKARICP.start("resets", source, SIZE, SIZE);
        }
        Properties settings = Contender.settings("resets-" + pool, source, SIZE, SIZE);
        settings.put("sessionReset", pool.name());
        return new BucketDataSource(settings);
    }
}
