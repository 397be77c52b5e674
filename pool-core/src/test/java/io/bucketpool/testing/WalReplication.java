package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL with streaming replicas. */
final class WalReplication extends Replication {
    private final List<Postgres> servers = new ArrayList<>();

    /** The port that each replica streams from. */
    private final int[] sources;

    WalReplication(int nodes) throws SQLException {
        Postgres primary = Postgres.launch();
        servers.add(primary);
        primary.createDatabase(DATABASE);
        execute(
                0,
                "CREATE TABLE item (id int)",
                "CREATE USER %s PASSWORD '%s'".formatted(USER, password()),
                "GRANT ALL ON item TO " + USER);
        set(0, "wal_keep_size", "512MB");
        // Or a replica that has just lost its primary sleeps for five seconds before it looks at a request to promote
        // it.
        set(0, "wal_retrieve_retry_interval", "200ms");
        sources = new int[nodes];
        while (servers.size() < nodes) {
            sources[servers.size()] = primary.port();
            servers.add(primary.launchReplica());
        }
    }

    @Override
    List<Postgres> servers() {
        return servers;
    }

    @Override
    public void promote(int node) throws SQLException {
        execute(node, "SELECT pg_promote()");
    }

    @Override
    public void promoteAndReset(int node) throws SQLException {
        promote(node);
    }

    @Override
    public void fence(int node) throws SQLException {
        set(node, "default_transaction_read_only", "on");
    }

    @Override
    public void unfence(int node) throws SQLException {
        set(node, "default_transaction_read_only", "off");
    }

    @Override
    public void pause(int node) throws SQLException {
        execute(node, "SELECT pg_wal_replay_pause()");
    }

    @Override
    public void stopReplicating(int node) throws SQLException {
        set(node, "primary_conninfo", "");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> servers.get(node)
                        .ask("SELECT pid FROM pg_stat_wal_receiver WHERE status = ?", "streaming")
                        .isEmpty());
    }

    @Override
    public void resume(int node) throws SQLException {
        set(node, "primary_conninfo", servers.get(node).connectionString(sources[node]));
        execute(node, "SELECT pg_wal_replay_resume()");
    }

    @Override
    void follow(int node, int primary, int port) throws SQLException {
        sources[node] = port;
        resume(node);
    }

    @Override
    public void rejoin(int node, int primary) {
        sources[node] = server(primary).port();
        servers.get(node).becomeReplicaOf(servers.get(primary));
    }

    /** Returns when new sessions have the value. */
    private void set(int node, String name, String value) throws SQLException {
        execute(node, "ALTER SYSTEM SET %s = '%s'".formatted(name, value), "SELECT pg_reload_conf()");
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .until(() ->
                        servers.get(node).ask("SELECT current_setting(?)", name).contains(value));
    }
}
