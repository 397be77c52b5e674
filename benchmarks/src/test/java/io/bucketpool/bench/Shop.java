package io.bucketpool.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** An application whose endpoints all borrow in the same method of one DAO, so that only their stacks tell them apart. */
final class Shop {
    static final String TABLES =
            "CREATE TABLE orders AS SELECT 1 id; CREATE TABLE stock AS SELECT 1 id; CREATE TABLE counter AS SELECT 0 n";
    static final int QUICK_MILLIS = 2;
    static final int SLOW_MILLIS = 2_000;

    private final Dao dao;

    Shop(DataSource pool) {
        dao = new Dao(pool);
    }

    void order(int millis) throws SQLException {
        dao.read("orders", millis, () -> {});
    }

    void stock(int millis) throws SQLException {
        dao.read("stock", millis, () -> {});
    }

    void report(int millis) throws SQLException {
        dao.read("orders", millis, () -> {});
    }

    /** Needs two connections at once. */
    void pay() throws SQLException {
        dao.read("orders", QUICK_MILLIS, this::audit);
    }

    /** Needs three connections at once. */
    void checkOut() throws SQLException {
        dao.read("orders", QUICK_MILLIS, this::pay);
    }

    /** Needs a second connection while it holds the lock of a row that every invoice wants. */
    void invoice() throws SQLException {
        dao.count(this::audit);
    }

    private void audit() throws SQLException {
        dao.read("orders", QUICK_MILLIS, () -> {});
    }

    Dao dao() {
        return dao;
    }

    /** Each method keeps its connection while it does what comes {@code next}. */
    record Dao(DataSource pool) {
        void read(String table, int millis, Traffic.Work next) throws SQLException {
            try (Connection connection = pool.getConnection();
                    PreparedStatement query = connection.prepareStatement("SELECT pg_sleep(?) FROM " + table)) {
                query.setDouble(1, millis / 1e3);
                query.execute();
                next.run();
            }
        }

        void count(Traffic.Work next) throws SQLException {
            try (Connection connection = pool.getConnection();
                    Statement update = connection.createStatement()) {
                connection.setAutoCommit(false);
                update.executeUpdate("UPDATE counter SET n = n + 1");
                next.run();
                connection.commit();
            }
        }
    }
}
