package io.bucketpool.rar.xa;

import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.function.Call;
import io.bucketpool.rar.BucketManagedConnectionFactory;
import io.bucketpool.rar.BucketResourceAdapter;
import io.bucketpool.rar.Pools;
import io.bucketpool.testing.DatabaseServer;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A pool of two connections in an adapter, and its own new database. That has the tables {@code item}, which is empty,
 * and {@code counter}, whose rows are there to be locked.
 */
final class Side {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    final BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
    final Vendor vendor;
    final DatabaseServer server;
    final String database;
    private int counters;

    Side(BucketResourceAdapter adapter, Vendor vendor, DatabaseServer server) throws SQLException {
        this(adapter, vendor, server, "xa" + DATABASES.incrementAndGet());
        server.createDatabase(database);
        // Deferred where that exists, so that a duplicate fails at prepare or commit.
        run("CREATE TABLE item (id int UNIQUE"
                + (vendor == Vendor.POSTGRESQL ? " DEFERRABLE INITIALLY DEFERRED)" : ")"));
        run("CREATE TABLE counter (id int PRIMARY KEY, n int)");
        factory.setPoolName(database);
    }

    private Side(BucketResourceAdapter adapter, Vendor vendor, DatabaseServer server, String database) {
        this.vendor = vendor;
        this.server = server;
        this.database = database;
        factory.setResourceAdapter(adapter);
        factory.setUrl(vendor.url(server, server.port(), database));
        factory.setUser(server.user());
        factory.setPassword(server.password());
        factory.setXaDataSourceClass(vendor.xaDataSourceClass);
        factory.setConnectSql(vendor.strictSession());
        factory.setBucketSize("2");
        factory.setBucketCount("1");
        factory.setConnectionLimit("3");
        factory.setCloseGraceMillis("0");
    }

    /** A second pool on the same database. */
    Side twin() {
        Side twin = new Side((BucketResourceAdapter) factory.getResourceAdapter(), vendor, server, database);
        twin.factory.setPoolName(database + " twin");
        return twin;
    }

    /** Makes this a pool without XA. */
    Side local() {
        factory.setXaDataSourceClass(null);
        return this;
    }

    ManagedConnection managed() throws ResourceException {
        return factory.createManagedConnection(null, null);
    }

    BucketPool<?> pool() throws ResourceException {
        managed();
        return Pools.of(factory).pool();
    }

    /** Enlists a new managed connection and then asks it for a handle, as WildFly does. */
    Connection enlist() throws Exception {
        ManagedConnection managed = managed();
        Narayana.MANAGER.getTransaction().enlistResource(managed.getXAResource());
        return (Connection) managed.getConnection(null, null);
    }

    void add(int id) throws Exception {
        try (Connection connection = enlist()) {
            insert(connection, id);
        }
    }

    /** Adds a row to {@code counter}, and returns its id. */
    int newCounter() throws SQLException {
        run("INSERT INTO counter VALUES (" + ++counters + ", 0)");
        return counters;
    }

    List<Integer> stored() throws SQLException {
        return column("SELECT id FROM item ORDER BY id", 1).stream()
                .map(Integer::valueOf)
                .toList();
    }

    /** The branches that are prepared on the whole server, each as its SQL names it. */
    List<String> prepared() throws SQLException {
        return switch (vendor) {
            case POSTGRESQL -> column("SELECT quote_literal(gid) FROM pg_prepared_xacts", 1);
            case MYSQL -> rows("XA RECOVER CONVERT XID", Side::mySqlXid);
            default -> column("XA RECOVER FORMAT='SQL'", 4);
        };
    }

    boolean isAnUpdateWaiting() throws SQLException {
        String sql = vendor == Vendor.POSTGRESQL
                ? "SELECT pid FROM pg_locks WHERE NOT granted"
                : "SELECT id FROM information_schema.processlist WHERE info LIKE 'UPDATE counter%'";
        return !column(sql, 1).isEmpty();
    }

    /** Ends every session on the database, and returns once they have let go of their branches. */
    void killConnections() throws SQLException {
        List<String> sessions = server.sessionIds(database);
        for (String session : sessions) {
            server.kill(session);
        }
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> Collections.disjoint(sessions, server.sessionIds(database)));
    }

    /** A session of another client. */
    Connection connect() throws SQLException {
        return server.connect(database);
    }

    /** Runs a statement as another client. */
    void run(String sql) throws SQLException {
        try (Connection connection = connect()) {
            execute(connection, sql);
        }
    }

    static void insert(Connection connection, int id) throws SQLException {
        execute(connection, "INSERT INTO item VALUES (" + id + ")");
    }

    static String increment(int counter) {
        return "UPDATE counter SET n = n + 1 WHERE id = " + counter;
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String mySqlXid(ResultSet row) throws SQLException {
        String hex = row.getString("data").substring("0x".length());
        int split = 2 * row.getInt("gtrid_length");
        return "X'%s',X'%s',%d".formatted(hex.substring(0, split), hex.substring(split), row.getInt("formatID"));
    }

    private List<String> column(String sql, int index) throws SQLException {
        return rows(sql, row -> row.getString(index));
    }

    private List<String> rows(String sql, Call<ResultSet, String, SQLException> read) throws SQLException {
        try (Connection connection = connect();
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(read.on(rows));
            }
            return values;
        }
    }
}
