package io.bucketpool.jdbc.outages;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class PostgresSilenceTest extends SilenceContract {
    private static final int BOUNCERS_SESSIONS = 20;

    @AutoClose
    private static Postgres server;

    @BeforeAll
    static void launch() throws SQLException {
        server = Postgres.launch();
        server.createDatabase("shop");
        try (Connection owner = server.connect("shop")) {
            execute(owner, "CREATE TABLE item (id INT); CREATE TABLE upload (data BYTEA)");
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
        return Stream.of(
                "user", server.user(), "password", server.password(), "driverProperties", "cancelSignalTimeout=1");
    }

    @Override
    String sleepSql(int seconds) {
        return "SELECT pg_sleep(" + seconds + ")";
    }

    @Override
    String manyRowsSql() {
        return "SELECT generate_series(1, 1000)";
    }

    @Test
    void aListenerIsLeftAloneUntilTheNetworkIsSilent() throws SQLException {
        Connection handle = start().getConnection();
        execute(handle, "LISTEN orders");
        PGConnection driver = handle.unwrap(PGConnection.class);
        assertThat(driver.getNotifications(SLOW * 1_000)).isEmpty();
        assertThat(query(handle, "SELECT 1")).isEqualTo("1");

        relay.silence();
        assertThatThrownBy(() -> driver.getNotifications(60_000)).isInstanceOf(SQLException.class);
    }

    @Test
    void aQueueInPgBouncerIsNotSilence() throws Exception {
        try (PgBouncer bouncer = new PgBouncer(server, "transaction")) {
            relay.redirect(bouncer.port());
            JdbcPool pool = start("bucketSize", Integer.toString(BOUNCERS_SESSIONS + 1), "maxPoolSize", "21");
            List<Future<String>> calls = new ArrayList<>();
            for (int i = 0; i <= BOUNCERS_SESSIONS; i++) {
                Connection handle = pool.getConnection();
                String sql = sleepSql(i < BOUNCERS_SESSIONS ? SLOW + 2 : 0);
                Thread.sleep(i < BOUNCERS_SESSIONS ? 0 : 1_000);
                calls.add(Pools.inBackground(() -> query(handle, sql)));
            }
            for (Future<String> call : calls) {
                assertThat(call.get()).isEmpty();
            }
        }
    }

    @Test
    @Tag("deep")
    void anotherServerBehindTheSameAddressSaysNothingOfASession() throws Exception {
        try (Postgres other = Postgres.launch()) {
            other.createDatabase("shop");
            Connection handle = start().getConnection();
            relay.redirect(other.port());
            assertThat(sleep(handle, SLOW).get()).isEmpty();
        }
    }
}
