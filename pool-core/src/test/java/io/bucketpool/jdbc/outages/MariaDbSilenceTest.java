package io.bucketpool.jdbc.outages;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MariaDbSilenceTest extends SilenceContract {
    @AutoClose
    private DatabaseServer server;

    DatabaseServer launch() {
        return MariaDb.launch();
    }

    @BeforeAll
    void createShop() throws SQLException {
        server = launch();
        server.createDatabase("shop");
        try (Connection owner = server.connect("shop")) {
            execute(owner, "CREATE TABLE item (id INT)");
            execute(owner, "CREATE TABLE upload (data BLOB)");
            execute(owner, "CREATE FUNCTION nap() RETURNS INT NO SQL SQL SECURITY DEFINER RETURN SLEEP(" + SLOW + ")");
            execute(owner, "CREATE USER shop IDENTIFIED BY 'shop-password'");
            execute(owner, "GRANT ALL ON shop.* TO shop");
        }
    }

    @Override
    int port() {
        return server.port();
    }

    @Override
    String url(int port) {
        return server.url(port, "shop");
    }

    @Override
    Stream<String> login() {
        return Stream.of("user", "shop", "password", "shop-password");
    }

    @Override
    String sleepSql(int seconds) {
        return "SELECT SLEEP(" + seconds + ")";
    }

    @Override
    String manyRowsSql() {
        return "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)"
                + " SELECT REPEAT('x', 1000) FROM n a, n b";
    }

    @Test
    void aDriverThatReconnectsWhenItsSocketIsClosedLeavesNoSession() throws Exception {
        server.createDatabase("several");
        String hosts = DatabaseServer.HOST + ":" + relay.port();
        JdbcPool pool = pools.start(
                "jdbc:mariadb:sequential://" + hosts + "," + hosts + "/several",
                "user",
                server.user(),
                "password",
                server.password(),
                "silenceTimeoutMillis",
                "2s");
        Connection handle = pool.getConnection();
        relay.silence();
        relay.heal();

        assertEnded(Pools.inBackground(() -> query(handle, "SELECT 1")));

        relay.resetDead();
        Pools.nextId(pool);
        await().untilAsserted(() -> assertThat(server.sessions("several")).isOne());
    }

    @Test
    void aSessionThatHasEndedIsToldFromOneThatIsHiddenInAnotherUsersFunction() throws Exception {
        JdbcPool pool = start("bucketSize", "2");
        Connection ended = pool.getConnection();
        pool.getConnection();
        String session = query(ended, "SELECT CONNECTION_ID()");
        relay.silence();
        relay.heal();
        server.kill(session);
        Future<String> lost = Pools.inBackground(() -> query(ended, "SELECT 1"));

        assertThat(query(pool.getConnection(), "SELECT nap()")).isEqualTo("0");
        assertEnded(lost);
    }
}
