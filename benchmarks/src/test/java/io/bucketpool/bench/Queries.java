package io.bucketpool.bench;

import static io.bucketpool.bench.Table.Target.MORE;
import static io.bucketpool.bench.Table.Target.atLeast;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Brand;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** Real work on PostgreSQL, with pools of 32. */
enum Queries {
    READ1WARM(Work.READ, 1, "warm", atLeast(1), MORE),
    READ1(Work.READ, 1, "roundRobin", MORE, MORE),
    READ2(Work.READ, 2, "roundRobin", atLeast(1), atLeast(0.9)),
    READ4(Work.READ, 4, "roundRobin", atLeast(1), atLeast(0.9)),
    READ8(Work.READ, 8, "roundRobin", atLeast(1), atLeast(0.9)),
    READ64(Work.READ, 64, "roundRobin", atLeast(0.9), atLeast(0.8)),
    WRITE1WARM(Work.WRITE, 1, "warm", atLeast(1), MORE),
    WRITE1(Work.WRITE, 1, "roundRobin", MORE, MORE),
    WRITE2(Work.WRITE, 2, "roundRobin", atLeast(1), atLeast(0.9)),
    WRITE4(Work.WRITE, 4, "roundRobin", atLeast(1), atLeast(0.9)),
    WRITE8(Work.WRITE, 8, "roundRobin", atLeast(1), atLeast(0.9)),
    WRITE64(Work.WRITE, 64, "roundRobin", atLeast(0.9), atLeast(0.8));

    private static final int ROWS = 10_000;

    /** Where busy threads outnumber the cores, the compiler gets little time. */
    private static final int WARM_UPS = 10;

    private final Work work;
    private final int threads;
    private final String lendingOrder;
    private final Table.Target warm;
    private final Table.Target cold;

    enum Work {
        READ("Read by primary key") {
            @Override
            void on(Connection connection, int id) throws SQLException {
                try (PreparedStatement query =
                        connection.prepareStatement("SELECT owner, balance FROM account WHERE id = ?")) {
                    query.setInt(1, id);
                    try (ResultSet row = query.executeQuery()) {
                        if (!row.next() || row.getString(1).isEmpty() || row.getLong(2) < 0) {
                            throw new SQLException("Account " + id + " is wrong");
                        }
                    }
                }
            }
        },
        WRITE("Write transaction") {
            @Override
            void on(Connection connection, int id) throws SQLException {
                connection.setAutoCommit(false);
                try (PreparedStatement update =
                        connection.prepareStatement("UPDATE account SET balance = balance + 1 WHERE id = ?")) {
                    update.setInt(1, id);
                    update.executeUpdate();
                }
                connection.commit();
            }
        };

        final String title;

        Work(String title) {
            this.title = title;
        }

        abstract void on(Connection connection, int id) throws SQLException;
    }

    Queries(Work work, int threads, String lendingOrder, Table.Target warm, Table.Target cold) {
        this.work = work;
        this.threads = threads;
        this.lendingOrder = lendingOrder;
        this.warm = warm;
        this.cold = cold;
    }

    static void report() throws Exception {
        try (Postgres postgres = Postgres.launch()) {
            postgres.createDatabase("bank");
            try (Connection connection = postgres.connect("bank");
                    Statement statement = connection.createStatement()) {
                statement.execute(
                        "CREATE TABLE account (id int PRIMARY KEY, owner text, balance bigint) WITH (fillfactor = 50)");
                statement.execute(
                        "INSERT INTO account SELECT n, 'owner ' || n, 0 FROM generate_series(0, " + ROWS + ") n");
            }
            Contender.Source source =
                    new Contender.Source(Brand.url(postgres, postgres.port(), "bank"), org.postgresql.Driver.class);
            Table table = new Table("Work", "Bucketpool", "HikariCP", "Agroal", "Over HikariCP", "Target");
            for (Queries load : Choice.of("bench.loads", values())) {
                Rounds<Contender> rounds =
                        Turns.measure(List.of(Contender.values()), WARM_UPS, pool -> () -> load.start(pool, source));
                table.compareWith(Contender.HIKARICP, load.title(), rounds, Turns.WARM, load.warm);
                table.compareWith(Contender.HIKARICP, "The same, after only 4 s", rounds, Turns.COLD, load.cold);
            }
        }
    }

    private String title() {
        return work.title + ", " + Table.threads(threads) + (lendingOrder.equals("warm") ? ", `warm`" : "");
    }

    /** Each has a maximum of 32, and its default minimum. */
    private Turns start(Contender contender, Contender.Source source) throws SQLException {
        Properties settings = Contender.settings("queries", source, 32, 32);
        settings.put("lendingOrder", lendingOrder);
        DataSource pool = contender == Contender.BUCKETPOOL
                ? new BucketDataSource(settings)
                : contender.start("queries", source, contender == Contender.HIKARICP ? 32 : 0, 32);
        return new Turns(threads, () -> {
            try (Connection connection = pool.getConnection()) {
                work.on(connection, ThreadLocalRandom.current().nextInt(ROWS));
            }
        });
    }
}
