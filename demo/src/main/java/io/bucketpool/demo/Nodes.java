package io.bucketpool.demo;

import io.bucketpool.servers.Server;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Three H2 servers on loopback. They share one database in this JVM's memory, as the nodes of a cluster share their data. */
final class Nodes {
    private static final int COUNT = 3;
    private static final String DATABASE = "mem:demo";

    private final String password = UUID.randomUUID().toString();
    private final List<org.h2.tools.Server> servers = new ArrayList<>();

    Nodes() throws SQLException {
        System.setProperty("h2.bindAddress", Server.HOST);
        DriverManager.getConnection("jdbc:h2:" + DATABASE + ";DB_CLOSE_DELAY=-1", "sa", password)
                .close();
        while (servers.size() < COUNT) {
            servers.add(listen(0));
        }
    }

    List<String> names() {
        return servers.stream()
                .map(server -> Server.HOST + ":" + server.getPort())
                .toList();
    }

    /** What turns the pool of {@code demo/pool.properties} into one with two buckets for each node. */
    Map<String, String> settings() {
        return Map.of(
                "url",
                "jdbc:h2:tcp://{node}/" + DATABASE,
                "nodes",
                String.join(",", names()),
                "user",
                "sa",
                "password",
                password,
                "bucketCount",
                String.valueOf(2 * COUNT));
    }

    /** Ends every session that the node still has. */
    void stop(int node) {
        servers.get(node).stop();
    }

    void start(int node) throws SQLException {
        servers.set(node, listen(servers.get(node).getPort()));
    }

    private static org.h2.tools.Server listen(int port) throws SQLException {
        return org.h2.tools.Server.createTcpServer("-tcpPort", String.valueOf(port), "-tcpDaemon")
                .start();
    }
}
