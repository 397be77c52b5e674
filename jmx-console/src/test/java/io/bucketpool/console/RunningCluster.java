package io.bucketpool.console;

import static io.bucketpool.console.RunningPool.patiently;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Replication;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;

/** A real pool named {@code cluster}, before a PostgreSQL primary and its replicas. */
public final class RunningCluster implements AutoCloseable {
    public final Replication nodes;
    public final BucketDataSource dataSource;

    public RunningCluster(int count) throws SQLException {
        nodes = Replication.ofPostgres(count);
        Properties settings = new Properties();
        settings.putAll(Map.of("poolName", "cluster", "url", nodes.url(), "nodes", nodes.nodes(), "bucketSize", "2"));
        settings.putAll(Map.of("user", Replication.USER, "password", nodes.password()));
        dataSource = new BucketDataSource(settings);
        awaitServing(0);
    }

    /** Promotes node 1, and leaves node 0 writable. */
    public void split() throws SQLException {
        nodes.promote(1);
        awaitServing(1);
    }

    public void awaitServing(int node) {
        patiently().until(() -> dataSource.pool().snapshot().nodes().get(node).state() == NodeSnapshot.State.SERVING);
    }

    /** Inserts an item through the pool. */
    public void write() throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            connection.createStatement().execute("INSERT INTO item VALUES (1)");
        }
    }

    @Override
    public void close() {
        dataSource.close();
        nodes.close();
    }
}
