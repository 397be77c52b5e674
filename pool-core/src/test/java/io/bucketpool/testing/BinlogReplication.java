package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** MariaDB or MySQL with asynchronous replicas. */
final class BinlogReplication extends Replication {
    private final Setup setup;
    private final List<MySqlFamily> servers;

    /** The node that each one was last told to follow, or itself. */
    private final int[] sources;

    /** Where each node's binary log ended when it became a primary. A replica with no GTIDs goes on from there. */
    private final Position[] promotedAt;

    private record Position(String file, String offset) {}

    BinlogReplication(Setup setup, int nodes) throws SQLException {
        this.setup = setup;
        servers = IntStream.range(0, nodes).mapToObj(this::define).toList();
        sources = IntStream.range(0, nodes).toArray();
        promotedAt = new Position[nodes];
        MySqlFamily.launchAll(servers);
        promotedAt[0] = endOfLog(0);
        for (int node = 1; node < nodes; node++) {
            follow(node, 0);
        }
        createShop(0, "id int");
        for (int node = 1; node < nodes; node++) {
            awaitCaughtUp(node, 0);
        }
    }

    private MySqlFamily define(int node) {
        List<String> options = new ArrayList<>(List.of(
                "--server-id=" + (node + 1),
                "--log-bin=binary",
                "--relay-log=relay",
                "--sync-binlog=0",
                "--innodb-flush-log-at-trx-commit=2"));
        if (setup.isMariaDb()) {
            options.add("--log-slave-updates=" + (setup.isStock() ? "OFF" : "ON"));
            return new MariaDb(options.toArray(String[]::new));
        }
        options.addAll(List.of(
                "--performance-schema=ON",
                "--log-replica-updates=ON",
                "--enforce-gtid-consistency=ON",
                "--gtid-mode=" + (setup.hasGtids() ? "ON" : "OFF")));
        return new MySql(options.toArray(String[]::new));
    }

    @Override
    List<MySqlFamily> servers() {
        return servers;
    }

    @Override
    public void grantMonitoring() throws SQLException {
        execute(
                0,
                "GRANT %s ON *.* TO %s".formatted(setup.isMariaDb() ? "SLAVE MONITOR" : "REPLICATION CLIENT", USER),
                "INSERT INTO item VALUES (0)");
        for (int node = 1; node < size(); node++) {
            awaitCaughtUp(node, 0);
        }
    }

    @Override
    public void promote(int node) throws SQLException {
        promote(node, "STOP REPLICA");
    }

    @Override
    public void promoteAndReset(int node) throws SQLException {
        promote(node, "STOP REPLICA", "RESET REPLICA ALL");
    }

    private void promote(int node, String... statements) throws SQLException {
        promotedAt[node] = endOfLog(node);
        execute(node, statements);
        if (!setup.isStock()) {
            promotedAt[node] = endOfLog(node);
            unfence(node);
        }
        sources[node] = node;
        servers.get(node).startNextWith(setup.isMariaDb() ? "--skip-slave-start" : "--skip-replica-start");
    }

    @Override
    public void fence(int node) throws SQLException {
        servers.get(node).execute("SET GLOBAL read_only = 1");
    }

    @Override
    public void unfence(int node) throws SQLException {
        servers.get(node).execute("SET GLOBAL read_only = 0");
    }

    @Override
    public void pause(int node) throws SQLException {
        execute(node, "STOP REPLICA SQL_THREAD");
    }

    @Override
    public void stopReplicating(int node) throws SQLException {
        execute(node, "STOP REPLICA");
    }

    @Override
    public void resume(int node) throws SQLException {
        execute(node, "START REPLICA");
    }

    @Override
    void follow(int node, int primary, int port) throws SQLException {
        MySqlFamily server = servers.get(node);
        server.execute("STOP REPLICA");
        Position from = sources[node] == primary ? applied(node) : promotedAt[primary];
        server.execute("RESET REPLICA ALL");
        if (setup.isMariaDb() && sources[node] == node) {
            server.execute("SET GLOBAL gtid_slave_pos = @@gtid_current_pos");
        }
        replicate(node, primary, port, from);
    }

    /** Does what loading a dump does. */
    @Override
    public void rejoin(int node, int primary) throws SQLException {
        List<Integer> rows;
        Position from;
        String gtids;
        try (Connection admin = server(primary).admin();
                Statement lock = admin.createStatement()) {
            lock.execute("FLUSH TABLES WITH READ LOCK");
            rows = rows(primary);
            from = endOfLog(primary);
            gtids = firstRow(primary, setup.isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed")
                    .get(0);
        }
        if (!setup.isStock()) {
            fence(node);
        }
        List<String> load = new ArrayList<>(List.of(
                "STOP REPLICA",
                "RESET REPLICA ALL",
                "SET sql_log_bin = 0",
                "TRUNCATE item",
                setup.isMariaDb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS"));
        if (!rows.isEmpty()) {
            load.add(rows.stream().map(id -> "(" + id + ")").collect(joining(",", "INSERT INTO item VALUES ", "")));
        }
        load.add("SET GLOBAL %s = '%s'".formatted(setup.isMariaDb() ? "gtid_slave_pos" : "gtid_purged", gtids));
        execute(node, load.toArray(String[]::new));
        replicate(node, primary, server(primary).port(), from);
    }

    private void replicate(int node, int primary, int port, Position from) throws SQLException {
        String options = "#_HOST='%s', #_PORT=%s, #_USER='%s', #_PASSWORD='%s', #_CONNECT_RETRY=1, "
                .formatted(DatabaseServer.HOST, port, server(primary).user(), password());
        String position = "#_LOG_FILE='%s', #_LOG_POS=%s".formatted(from.file(), from.offset());
        String change = setup.isMariaDb()
                ? "CHANGE MASTER TO " + options
                        + (setup.hasGtids() ? "#_USE_GTID=slave_pos" : "#_USE_GTID=no, " + position)
                : "CHANGE REPLICATION SOURCE TO GET_#_PUBLIC_KEY=1, #_RETRY_COUNT=600, " + options
                        + (setup.hasGtids() ? "#_AUTO_POSITION=1" : "#_AUTO_POSITION=0, " + position);
        MySqlFamily server = servers.get(node);
        server.startNextWith("--read-only=" + (setup.isStock() ? "OFF" : "ON"));
        if (!setup.isStock()) {
            fence(node);
        }
        server.execute(change.replace("#", setup.isMariaDb() ? "MASTER" : "SOURCE"));
        server.execute("START REPLICA");
        sources[node] = primary;
    }

    private Position endOfLog(int node) throws SQLException {
        List<String> status = firstRow(node, setup.isMariaDb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
        return new Position(status.get(0), status.get(1));
    }

    /** How far a replica has come in the binary log of its source. */
    private Position applied(int node) throws SQLException {
        String source = setup.isMariaDb() ? "Master" : "Source";
        try (Connection admin = server(node).admin();
                Statement statement = admin.createStatement();
                ResultSet status = statement.executeQuery("SHOW REPLICA STATUS")) {
            status.next();
            return new Position(
                    status.getString("Relay_" + source + "_Log_File"), status.getString("Exec_" + source + "_Log_Pos"));
        }
    }

    private List<String> firstRow(int node, String sql) throws SQLException {
        try (Connection admin = server(node).admin();
                Statement statement = admin.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            List<String> values = new ArrayList<>();
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                values.add(row.getString(column));
            }
            return values;
        }
    }
}
