package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.items;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

class PostgresTest extends DatabaseContract {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    @AutoClose
    private static Postgres postgres;

    private final String database = "test" + DATABASES.incrementAndGet();

    @BeforeAll
    static void launch() {
        postgres = Postgres.launch();
    }

    @Override
    Connection createDatabase() throws SQLException {
        postgres.createDatabase(database);
        return postgres.connect(database);
    }

    @Override
    JdbcPool start(String... settings) {
        return pools.start(
                postgres.url(database),
                Stream.concat(Stream.of("user", postgres.user(), "password", postgres.password()), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Class<? extends Connection> driverConnection() {
        return org.postgresql.jdbc.PgConnection.class;
    }

    @Override
    String xaDataSourceClass() {
        return "org.postgresql.xa.PGXADataSource";
    }

    @Override
    String sessionIdSql() {
        return "SELECT pg_backend_pid()";
    }

    @Override
    String slowSql() {
        return "SELECT pg_sleep(600)";
    }

    @Override
    String countRunningSlowSql() {
        return "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
    }

    @Override
    void kill(String sessionId) throws SQLException {
        postgres.kill(sessionId);
    }

    @Test
    void aConnectAsksForItsSessionsIdOnce() throws SQLException {
        execute(outside, """
                CREATE SEQUENCE asked;
                CREATE FUNCTION public.pg_backend_pid() RETURNS int LANGUAGE sql
                    AS 'SELECT nextval(''asked''); SELECT pg_catalog.pg_backend_pid()';
                ALTER DATABASE %s SET search_path = public, pg_catalog""".formatted(database));
        try (Connection handle = start("connectionLimit", "1").getConnection()) {
            assertThat(query(handle, "SELECT last_value || ' ' || is_called FROM asked"))
                    .isEqualTo("1 true");
        }
    }

    @Test
    void aDriverPropertyCountsInAnyCase() throws SQLException {
        try (Connection connection =
                start("driverProperties", "applicationName=shop").getConnection()) {
            assertThat(connection.getClientInfo("ApplicationName")).isEqualTo("shop");
        }
    }

    @Test
    void theWholeSearchPathAndTheTypeMapAreRestored() throws SQLException {
        JdbcPool pool = start("connectSql", "SET search_path = public, other");
        long id;
        try (Connection first = pool.getConnection()) {
            id = Pools.id(first);
            first.setSchema("public");
            first.setTypeMap(Map.of("point", String.class));
        }
        try (Connection next = pool.getConnection()) {
            assertThat(Pools.id(next)).isEqualTo(id);
            assertThat(query(next, "SHOW search_path")).isEqualTo("public, other");
            assertThat(next.getTypeMap()).isEmpty();
        }
    }

    @Test
    void neitherResetNorValidationLeavesATransactionOpen() throws SQLException {
        JdbcPool pool = start("autoCommit", "false", "returnSql", "SELECT 1", "validateAfterIdleMillis", "0");
        String pid;
        try (Connection first = pool.getConnection()) {
            pid = query(first, sessionIdSql());
            first.setSchema("other");
            assertThatThrownBy(() -> execute(first, "SELECT 1/0")).isInstanceOf(SQLException.class);
        }
        try (Connection validated = pool.getConnection()) {
            assertThat(query(outside, "SELECT state FROM pg_stat_activity WHERE pid = " + pid))
                    .isEqualTo("idle");
            assertThat(query(validated, sessionIdSql())).isEqualTo(pid);
        }
    }

    @Test
    void aReturnAfterAutocommittedWorkSendsNothing() throws SQLException {
        String pid;
        try (Connection handle = start().getConnection()) {
            pid = query(handle, sessionIdSql());
            execute(handle, "SELECT 'the last'");
        }
        assertThat(query(outside, "SELECT query FROM pg_stat_activity WHERE pid = " + pid))
                .isEqualTo("SELECT 'the last'");
    }

    @Test
    void configuredDefaultsSurviveAReturnSqlThatDiscardsEverything() throws SQLException {
        JdbcPool pool = start("schema", "other", "transactionIsolation", "SERIALIZABLE", "returnSql", "DISCARD ALL");
        long id;
        try (Connection first = pool.getConnection()) {
            id = Pools.id(first);
            execute(first, "SET statement_timeout = 5000");
        }
        try (Connection next = pool.getConnection()) {
            assertThat(Pools.id(next)).isEqualTo(id);
            assertThat(query(next, "SHOW statement_timeout")).isEqualTo("0");
            assertThat(next.getSchema()).isEqualTo("other");
            assertThat(next.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
        }
    }

    @ParameterizedTest
    @CsvSource({"handle,true", "setting,true", "server,false"})
    void aReadOnlyErrorRetiresTheConnectionUnlessThatWasMeant(String by, boolean kept) throws SQLException {
        JdbcPool pool = start("autoCommit", "false", "readOnly", String.valueOf(by.equals("setting")));
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            if (by.equals("handle")) {
                handle.setReadOnly(true);
            } else if (by.equals("server")) {
                execute(handle, "SET default_transaction_read_only = on");
                handle.commit();
            }
            assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                    .hasFieldOrPropertyWithValue("SQLState", "25006");
        }
        assertThat(Pools.nextId(pool) == id).isEqualTo(kept);
    }

    @Test
    void aLargeObjectStreamCannotReadOverTheNextBorrowersConnection() throws Exception {
        JdbcPool pool = start("autoCommit", "false");
        InputStream stream;
        try (Connection handle = pool.getConnection()) {
            ResultSet row = handle.createStatement().executeQuery("SELECT lo_from_bytea(0, 'ab')");
            row.next();
            stream = row.getBlob(1).getBinaryStream();
            assertThat(stream.read()).isEqualTo('a');
        }
        assertThatThrownBy(stream::read).hasMessage("The connection is closed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void aCopyLeftUnfinishedHoldsUpNobodyAndStoresNothing(String autoCommit) throws Exception {
        JdbcPool pool = start("autoCommit", autoCommit, "borrowTimeoutMillis", "600000");
        try (LogCapture log = new LogCapture()) {
            try (Connection handle = pool.getConnection()) {
                beginCopy(handle);
            }
            assertThat(log.warnings()).anyMatch(line -> line.matches(".*session [0-9]+ is aborted, since .*COPY.*"));
        }
        try (Connection next = pool.getConnection()) {
            assertThat(items(next)).isZero();
        }
    }

    @Test
    void aCopyLeftUnfinishedHoldsUpNeitherTheServersRollbackNorItsCommit() throws Exception {
        try (TestLease lease = TestLease.on(start("autoCommit", "false"))) {
            beginCopy(lease.newHandle());
            assertThat(lease.fence("Rolled back", Duration.ofMinutes(10))).isFalse();
            assertThatThrownBy(lease.physical()::requireCommittable).hasMessageContaining("COPY");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "org.postgresql.xa.PGXADataSource"})
    void theLimitOnALoginIsNoLimitOnABorrower(String xaClass) throws SQLException {
        try (Connection handle =
                start("xaDataSourceClass", xaClass, "connectionLimit", "2").getConnection()) {
            assertThat(handle.getNetworkTimeout()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "org.postgresql.xa.PGXADataSource"})
    void driverPropertiesReachTheDriver(String xaClass) throws SQLException {
        JdbcPool pool = start(
                "xaDataSourceClass",
                xaClass,
                "connectionLimit",
                "2",
                "driverProperties",
                "ApplicationName=a\\;b; socketTimeout=42");
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SHOW application_name")).isEqualTo("a;b");
            assertThat(handle.getNetworkTimeout()).isEqualTo(42_000);
        }
    }

    @Test
    void closingThePoolLeavesNoSession() throws SQLException {
        JdbcPool pool = start("connectionLimit", "0", "bucketSize", "4");
        Connection leaked = pool.getConnection();
        leaked.setAutoCommit(false);
        execute(leaked, "INSERT INTO item VALUES (1)");
        await().until(() -> postgres.sessions(database) == 5);
        pool.close();
        await().until(() -> postgres.sessions(database) == 1);
        assertThat(leaked.isClosed()).isTrue();
        assertThat(items(outside)).isZero();
    }

    private static void beginCopy(Connection handle) throws SQLException {
        CopyIn copy = handle.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY item FROM STDIN");
        copy.writeToCopy("1\n".getBytes(), 0, 2);
        copy.flushCopy();
    }

    @Test
    void everyBorrowerGetsTheConfiguredSessionAfterDiscardAll() throws SQLException {
        JdbcPool pool = start(
                "returnSql",
                "DISCARD ALL",
                "driverProperties",
                "ApplicationName=orders",
                "connectSql",
                "SET lock_timeout = '5s'",
                "readOnly",
                "true");
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, "SHOW application_name")).isEqualTo("orders");
                assertThat(query(handle, "SHOW lock_timeout")).isEqualTo("5s");
                assertThat(handle.isReadOnly()).isTrue();
            }
        }
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @Test
    void aReturnSqlThatAlwaysFailsIsNamedInTheLogAndTheStatus() throws SQLException {
        JdbcPool pool = start("returnSql", "RESET ROLE; DISCARD ALL");
        try (LogCapture log = new LogCapture()) {
            for (int i = 0; i < 5; i++) {
                try (Connection handle = pool.getConnection()) {
                    items(handle);
                }
            }
            await().untilAsserted(() ->
                    assertThat(log.warnings()).singleElement().asString().contains("returnSql failed"));
        }
        assertThat(Internals.engine(pool.pool()).pool.lostReturns.cause())
                .contains("returnSql failed", "DISCARD ALL cannot");
    }

    @Test
    void severalHostsWhoseLoginsOutlastTheirShareOfTheTimeoutAreStillReached() {
        String host = DatabaseServer.HOST + ":" + postgres.port();
        JdbcPool pool = pools.start(
                "jdbc:postgresql://" + host + "," + host + "/" + database + "?options=-cpost_auth_delay=2",
                "user",
                postgres.user(),
                "password",
                postgres.password(),
                "borrowTimeoutMillis",
                "3s");

        await().until(() -> pool.pool().snapshot().idle() == 1);
    }
}
