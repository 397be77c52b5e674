package io.bucketpool.jdbc.outages;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What operators are told after a database has been full for a moment. */
class FullDatabaseTest {
    @AutoClose
    private static Postgres server;

    @AutoClose
    private final Pools pools = new Pools();

    @BeforeAll
    static void launch() {
        server = Postgres.launch();
    }

    @ParameterizedTest
    @CsvSource({"plain, 2", "cluster, 3", "fleet, 3"})
    void connectFailureClearsWithTheBucketThatCouldNotConnect(String kind, int room) throws Exception {
        server.createDatabase(kind);
        try (Connection admin = server.admin()) {
            execute(admin, "CREATE ROLE " + kind + " LOGIN PASSWORD 'pw-1' CONNECTION LIMIT " + room);
        }
        String node = DatabaseServer.HOST + ":" + server.port();
        boolean cluster = kind.equals("cluster");
        JdbcPool pool = pools.startAsShipped(
                server.url(kind).replace(node, cluster ? "{node}" : node),
                "user",
                kind,
                "password",
                "pw-1",
                "bucketSize",
                "2",
                "nodes",
                cluster ? node : "",
                "sharedLimit",
                kind.equals("fleet") ? "10" : "0");
        Callable<Object> shown =
                () -> ManagementFactory.getPlatformMBeanServer().getAttribute(Pools.mbean(pool), "ConnectFailure");
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            assertThat(first).isNotSameAs(second);
            pool.pool().configure(Map.of("borrowTimeoutMillis", "2s"));
            assertThatThrownBy(pool::getConnection).hasMessageContaining("too many connections");
            assertThat(shown.call()).asString().contains("too many connections");
        }

        pool.pool().configure(Map.of("reclaimDelayMillis", "1s", "sweepIntervalMillis", "200"));

        await().until(() -> pool.pool().snapshot().buckets().size() == 1);
        await().untilAsserted(() -> assertThat(shown.call()).isEqualTo(""));
    }
}
