package io.bucketpool.jdbc.clusters;

import static java.util.stream.Collectors.joining;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An application's pool before a cluster. It reaches each node through a relay, so that it alone can be cut from that node. */
final class Shop implements AutoCloseable {
    private final Pools pools = new Pools();
    private final Cluster cluster;
    private final List<Relay> network;
    private String[] settings;
    private volatile JdbcPool pool;

    Shop(Cluster cluster) {
        this.cluster = cluster;
        network = IntStream.range(0, cluster.size())
                .mapToObj(node -> Relay.to(cluster.server(node).port()))
                .toList();
    }

    /** Starts a pool of all the nodes. It is small, and otherwise has default settings but for those given. */
    void open(String... namesAndValues) {
        Stream<String> usual = Stream.of(
                "poolName",
                "test-shop-" + cluster.server(0).port(),
                "nodes",
                names(IntStream.range(0, cluster.size()).toArray()),
                "user",
                Cluster.USER,
                "password",
                cluster.password(),
                "bucketSize",
                "2",
                "bucketCount",
                "6",
                "closeGraceMillis",
                "0");
        settings = Stream.concat(usual, Stream.of(namesAndValues)).toArray(String[]::new);
        restart();
    }

    void stop() {
        pools.close();
    }

    /** A new pool with the same settings takes the place of the last. */
    void restart() {
        stop();
        pool = pools.startAsShipped(cluster.url(), settings);
    }

    JdbcPool pool() {
        return pool;
    }

    /** These nodes as the pool knows them, in the form of the setting {@code nodes}. */
    String names(int... nodes) {
        return IntStream.of(nodes)
                .mapToObj(node -> DatabaseServer.HOST + ":" + network.get(node).port())
                .collect(joining(","));
    }

    NodeSnapshot node(int node) {
        return pool.pool().snapshot().nodes().stream()
                .filter(listed -> listed.name().equals(names(node)))
                .findAny()
                .orElseThrow();
    }

    /** Which server a connection has reached, by that server's own word. */
    int nodeOf(Connection handle) throws SQLException {
        String question = cluster.url().startsWith("jdbc:postgresql") ? "SELECT inet_server_port()" : "SELECT @@port";
        int port = Integer.parseInt(Sql.query(handle, question));
        return IntStream.range(0, cluster.size())
                .filter(node -> cluster.server(node).port() == port)
                .findAny()
                .orElseThrow();
    }

    /** Resets the pool's connections to a node, and refuses new ones. */
    void cut(int node) {
        network.get(node).refuse();
        network.get(node).reset();
    }

    /** Drops all that the pool and a node send each other. */
    void silence(int node) {
        network.get(node).silence();
    }

    void heal(int node) {
        network.get(node).heal();
        resetDead(node);
    }

    /** Resets the connections that a silence has killed, as TCP does in the end. */
    void resetDead(int node) {
        network.get(node).resetDead();
    }

    void cutFor(int node, long millis) throws InterruptedException {
        cut(node);
        Thread.sleep(millis);
        heal(node);
    }

    /** What the pool says of each node, and its latest events. */
    @Override
    public String toString() {
        List<?> events = pool.pool().recentEvents().stream()
                .filter(event -> !event.kind().name().contains("BUCKET"))
                .toList();
        return Stream.concat(
                        pool.pool().snapshot().nodes().stream(), events.stream().skip(Math.max(0, events.size() - 12)))
                .map(line -> "\n  " + line)
                .collect(joining());
    }

    @Override
    public void close() throws IOException {
        // First, so that no thread is left waiting on a silent wire.
        for (Relay relay : network) {
            relay.close();
        }
        stop();
    }
}
