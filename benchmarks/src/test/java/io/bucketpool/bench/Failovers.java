package io.bucketpool.bench;

import static io.bucketpool.TestPools.operations;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Replication;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;

/** What eight clients see while a real PostgreSQL cluster of three nodes loses its primary, or is restarted node by node. */
enum Failovers {
    SWITCHOVER("Switchover: the primary is stopped, and a replica promoted") {
        @Override
        void cause(Replication cluster, DataSource pool) throws Exception {
            cluster.server(0).stop();
            cluster.promote(1);
        }
    },
    FENCED_SWITCHOVER("Switchover: the primary is made read-only, and stays up") {
        @Override
        void cause(Replication cluster, DataSource pool) throws Exception {
            cluster.fence(0);
            cluster.promote(1);
        }
    },
    CRASH("Crash: `kill -9`, and a promotion a second later") {
        @Override
        void cause(Replication cluster, DataSource pool) throws Exception {
            cluster.server(0).crash();
            Thread.sleep(1_000);
            cluster.promote(1);
        }
    },
    ROLLING_RESTART("Rolling restart under reads, with each node drained first") {
        @Override
        void cause(Replication cluster, DataSource pool) throws Exception {
            restartEach(cluster, pool instanceof BucketDataSource ours ? ours.pool() : null);
        }
    },
    UNANNOUNCED_RESTART("The same, with no drain") {
        @Override
        void cause(Replication cluster, DataSource pool) throws Exception {
            restartEach(cluster, null);
        }
    };

    private static final int CLIENTS = 8;
    private static final int CONNECTIONS = 12;
    private static final long WATCHED_MILLIS = 4_000;

    final String title;

    Failovers(String title) {
        this.title = title;
    }

    abstract void cause(Replication cluster, DataSource pool) throws Exception;

    /**
     * The figure {@code recovered} is the time from the end of the cause to the first request that succeeds after the last
     * failure. It is infinite if requests still fail in the last second that is watched.
     */
    Map<String, Double> measure(Contender contender) throws Exception {
        boolean writes = this != ROLLING_RESTART && this != UNANNOUNCED_RESTART;
        try (Replication cluster = Replication.ofPostgres(3)) {
            DataSource pool = start(contender, cluster, writes);
            try (Clients clients = new Clients(
                    pool, CLIENTS, (writes ? "INSERT INTO item SELECT 1 FROM" : "SELECT") + " pg_sleep(0.005)", 5)) {
                Thread.sleep(1_500);
                cause(cluster, pool);
                long caused = System.nanoTime();
                Thread.sleep(WATCHED_MILLIS);
                List<Clients.Request> all = clients.stop();
                long lastFailure = all.stream()
                        .filter(request -> !request.served())
                        .mapToLong(Clients.Request::endedAt)
                        .reduce(caused, Math::max);
                double recovered = all.stream()
                        .filter(request -> request.served() && request.endedAt() > lastFailure)
                        .mapToDouble(request -> (request.endedAt() - caused) / 1e6)
                        .min()
                        .orElse(Double.POSITIVE_INFINITY);
                return Map.of(
                        "failed",
                                (double) all.stream()
                                        .filter(request -> !request.served())
                                        .count(),
                        "recovered",
                                (lastFailure - caused) / 1e6 > WATCHED_MILLIS - 1_000
                                        ? Double.POSITIVE_INFINITY
                                        : recovered,
                        "busiest", (double) mostSessions(cluster, writes));
            } finally {
                Contender.stop(pool);
            }
        }
    }

    private static int mostSessions(Replication cluster, boolean writes) throws SQLException {
        int most = 0;
        for (int node = writes ? 1 : 0; node < 3; node++) {
            most = Math.max(most, cluster.server(node).sessions(Replication.DATABASE));
        }
        return most;
    }

    private static DataSource start(Contender contender, Replication cluster, boolean writes) throws SQLException {
        String login = "?user=" + Replication.USER + "&password=" + cluster.password();
        if (contender != Contender.BUCKETPOOL) {
            String url = cluster.url().replace("{node}", cluster.nodes())
                    + login
                    + (writes ? "&targetServerType=primary" : "&loadBalanceHosts=true");
            return contender.start(
                    "failover", new Contender.Source(url, org.postgresql.Driver.class), CONNECTIONS, CONNECTIONS);
        }
        Properties settings = Contender.settings(
                "failover",
                new Contender.Source(cluster.url() + login, org.postgresql.Driver.class),
                CONNECTIONS / 3,
                CONNECTIONS);
        settings.putAll(Map.of("minBuckets", 3, "nodes", cluster.nodes(), "nodeRole", writes ? "primary" : "any"));
        return new BucketDataSource(settings);
    }

    /** @param draining null if no node is to be drained */
    private static void restartEach(Replication cluster, BucketPool<?> draining) throws InterruptedException {
        for (int node = 0; node < 3; node++) {
            Thread.sleep(2_000);
            if (draining != null) {
                operations(draining).drainNode(cluster.name(node));
                while (draining.snapshot().nodes().get(node).state() != NodeSnapshot.State.DRAINED) {
                    Thread.sleep(5);
                }
            }
            cluster.server(node).stop();
            cluster.server(node).start();
            if (draining != null) {
                operations(draining).resumeNode(cluster.name(node));
            }
        }
    }
}
