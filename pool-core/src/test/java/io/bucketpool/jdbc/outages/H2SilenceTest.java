package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class H2SilenceTest extends SilenceContract {
    private static Server server;
    private static Connection owner;

    @BeforeAll
    static void launch() throws SQLException {
        assertThat(SysProperties.BIND_ADDRESS).as("h2.bindAddress").isEqualTo(DatabaseServer.HOST);
        owner = DriverManager.getConnection("jdbc:h2:mem:silence", "sa", "h2-password");
        execute(owner, "CREATE TABLE item (id INT); CREATE TABLE upload (data BLOB)");
        execute(owner, "CREATE ALIAS NAP FOR 'java.lang.Thread.sleep(long)'");
        server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    }

    @AfterAll
    static void stop() throws SQLException {
        server.stop();
        owner.close();
    }

    @Test
    void anInMemoryDatabaseOnTheServerOutlivesAFlushAndAnAbort() throws SQLException {
        JdbcPool pool;
        try (Connection creator = DriverManager.getConnection("jdbc:h2:mem:served", "sa", "h2-password")) {
            execute(creator, "CREATE TABLE item (id INT)");
            pool = pools.start(url(port()).replace("silence", "served"), login().toArray(String[]::new));
            Pools.nextId(pool);
        }
        operations(pool.pool()).flush();
        operations(pool.pool()).abort(BorrowId.bare(Pools.id(pool.getConnection())));
        try (Connection handle = pool.getConnection()) {
            assertThat(Sql.items(handle)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 70_000})
    void aLentConnectionHasTheSocketTimeoutOfItsUrl(int millis) throws Exception {
        JdbcPool pool = pools.start(url(port()) + ";NETWORK_TIMEOUT=" + millis, login().toArray(String[]::new));
        try (Connection handle = pool.getConnection()) {
            DriverConnection link = ((Handle) handle).lease().physical().link();
            assertThat(link.serverSession())
                    .as("asked for under the pool's own limit")
                    .isNotNull();
            assertThat(link.socket().getSoTimeout()).isEqualTo(millis);
        }
    }

    @Override
    int port() {
        return server.getPort();
    }

    @Override
    String url(int port) {
        return "jdbc:h2:tcp://" + DatabaseServer.HOST + ":" + port + "/mem:silence";
    }

    @Override
    Stream<String> login() {
        return Stream.of("user", "sa", "password", "h2-password");
    }

    @Override
    String sleepSql(int seconds) {
        return "SELECT NAP(" + seconds * 1_000 + ")";
    }

    @Override
    String manyRowsSql() {
        return "SELECT * FROM SYSTEM_RANGE(1, 1000)";
    }
}
