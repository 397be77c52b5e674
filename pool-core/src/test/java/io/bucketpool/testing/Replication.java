package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A primary and its replicas on loopback. Their database {@code shop} has the table {@code item (id)}, for a user who is
 * no superuser. Node 0 is the primary at first.
 */
public abstract class Replication implements AutoCloseable {
    public static final String DATABASE = "shop";
    public static final String USER = "clerk";

    final List<LocalDatabase> servers = new ArrayList<>();

    public static Replication ofPostgres(int nodes) throws SQLException {
        return new OfPostgres(nodes);
    }

    public static Replication ofMariaDb(int nodes) throws SQLException {
        return new OfMariaDb(nodes);
    }

    /** Makes a replica writable, and returns when it is. */
    public abstract void promote(int node) throws SQLException;

    /** Makes a primary refuse writes, and leaves its sessions open. */
    public abstract void fence(int node) throws SQLException;

    public DatabaseServer server(int node) {
        return servers.get(node);
    }

    public String name(int node) {
        return DatabaseServer.HOST + ":" + server(node).port();
    }

    public String nodes() {
        return IntStream.range(0, servers.size()).mapToObj(this::name).collect(joining(","));
    }

    /** With {@code {node}} in it. */
    public String url() {
        return server(0).url(DATABASE).replace(name(0), "{node}");
    }

    public String password() {
        return server(0).password();
    }

    /** The rows of {@code item} on one node. */
    public int items(int node) throws SQLException {
        try (Connection connection = server(node).connect(DATABASE)) {
            return Integer.parseInt(Dialect.query(connection, "SELECT COUNT(*) FROM item"));
        }
    }

    @Override
    public void close() {
        servers.forEach(LocalDatabase::close);
    }

    final void createShop(String... grants) throws SQLException {
        servers.get(0).createDatabase(DATABASE);
        try (Connection connection = servers.get(0).connect(DATABASE);
                Statement statement = connection.createStatement()) {
            for (String sql : grants) {
                statement.execute(sql);
            }
        }
    }

    private static final class OfPostgres extends Replication {
        OfPostgres(int nodes) throws SQLException {
            Postgres primary = Postgres.launch();
            servers.add(primary);
            createShop(
                    "CREATE TABLE item (id int)",
                    "CREATE USER %s PASSWORD '%s'".formatted(USER, password()),
                    "GRANT ALL ON item TO " + USER);
            while (servers.size() < nodes) {
                servers.add(primary.launchReplica());
            }
        }

        @Override
        public void promote(int node) throws SQLException {
            // Or a replica that has just lost its primary sleeps for five seconds before it looks at the request.
            servers.get(node).execute("ALTER SYSTEM SET wal_retrieve_retry_interval = '50ms'");
            servers.get(node).execute("SELECT pg_reload_conf(), pg_promote()");
        }

        @Override
        public void fence(int node) throws SQLException {
            servers.get(node).execute("ALTER SYSTEM SET default_transaction_read_only = on");
            servers.get(node).execute("SELECT pg_reload_conf()");
        }
    }

    private static final class OfMariaDb extends Replication {
        OfMariaDb(int nodes) throws SQLException {
            while (servers.size() < nodes) {
                servers.add(MariaDb.launch("--log-bin=binary", "--server-id=" + (servers.size() + 1), "--read-only"));
            }
            promote(0);
            createShop(
                    "CREATE USER %s IDENTIFIED BY '%s'".formatted(USER, password()),
                    "GRANT ALL ON shop.* TO " + USER,
                    "CREATE TABLE item (id int)");
            for (int node = 1; node < nodes; node++) {
                servers.get(node)
                        .execute(
                                "CHANGE MASTER TO MASTER_HOST='%s', MASTER_PORT=%s, MASTER_USER='%s', MASTER_PASSWORD='%s'"
                                        .formatted(
                                                DatabaseServer.HOST,
                                                server(0).port(),
                                                server(0).user(),
                                                password()));
                servers.get(node).execute("START SLAVE");
                int replica = node;
                await().ignoreExceptions().until(() -> items(replica) == 0);
            }
        }

        @Override
        public void promote(int node) throws SQLException {
            servers.get(node).execute("STOP SLAVE");
            servers.get(node).execute("SET GLOBAL read_only = 0");
        }

        @Override
        public void fence(int node) throws SQLException {
            servers.get(node).execute("SET GLOBAL read_only = 1");
        }
    }
}
