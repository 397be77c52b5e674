package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Several servers on loopback. Their database {@code shop} has the table {@code item (id)}, for a user who has no grant
 * outside that database.
 */
public abstract class Cluster implements AutoCloseable {
    public static final String DATABASE = "shop";
    public static final String USER = "clerk";

    abstract List<? extends LocalDatabase> servers();

    public int size() {
        return servers().size();
    }

    public DatabaseServer server(int node) {
        return servers().get(node);
    }

    public String name(int node) {
        return DatabaseServer.HOST + ":" + server(node).port();
    }

    public String nodes() {
        return IntStream.range(0, size()).mapToObj(this::name).collect(joining(","));
    }

    /** With {@code {node}} in it. */
    public String url() {
        return server(0).url(DATABASE).replace(name(0), "{node}");
    }

    public String password() {
        return server(0).password();
    }

    /** How many rows {@code item} has on one node. */
    public int items(int node) throws SQLException {
        return rows(node).size();
    }

    /** The ids in {@code item} on one node, in order. */
    public List<Integer> rows(int node) throws SQLException {
        try (Connection connection = server(node).connect(DATABASE);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM item ORDER BY id")) {
            List<Integer> ids = new ArrayList<>();
            while (rows.next()) {
                ids.add(rows.getInt(1));
            }
            return ids;
        }
    }

    /** Runs statements in one session of the administrator's, in the shop's database. */
    public void execute(int node, String... statements) throws SQLException {
        try (Connection connection = server(node).connect(DATABASE);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    @Override
    public void close() {
        servers().forEach(LocalDatabase::close);
    }

    /** For servers that are members of one group. */
    final void createShopOnEveryMember() throws SQLException {
        createShop(0, "id int PRIMARY KEY");
        for (int node = 0; node < size(); node++) {
            int member = node;
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> items(member) == 0);
        }
    }

    /** For MariaDB and MySQL. */
    final void createShop(int node, String columns) throws SQLException {
        server(node).createDatabase(DATABASE);
        execute(
                node,
                "CREATE USER %s IDENTIFIED BY '%s'".formatted(USER, password()),
                "GRANT ALL ON shop.* TO " + USER,
                "CREATE TABLE item (%s)".formatted(columns));
    }
}
