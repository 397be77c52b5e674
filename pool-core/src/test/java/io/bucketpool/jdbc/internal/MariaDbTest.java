package io.bucketpool.jdbc.internal;

import static io.bucketpool.jdbc.internal.Sql.execute;
import static io.bucketpool.jdbc.internal.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.MariaDb;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbTest extends DatabaseContract {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    @AutoClose
    private static MariaDb mariaDb;

    private final String database = "test" + DATABASES.incrementAndGet();

    @BeforeAll
    static void launch() {
        mariaDb = MariaDb.launch();
    }

    @Override
    Connection createDatabase() throws SQLException {
        mariaDb.createDatabase(database);
        return mariaDb.connect(database);
    }

    @Override
    JdbcPool start(String... settings) {
        return pools.start(
                mariaDb.url(database),
                Stream.concat(Stream.of("user", mariaDb.user(), "password", mariaDb.password()), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Class<? extends Connection> driverConnection() {
        return org.mariadb.jdbc.Connection.class;
    }

    @Override
    String xaDataSourceClass() {
        return "org.mariadb.jdbc.MariaDbDataSource";
    }

    @Override
    String sessionIdSql() {
        return "SELECT CONNECTION_ID()";
    }

    /** A lone SLEEP takes a cancel for the end of its nap, and raises no error. */
    @Override
    String slowSql() {
        return "SELECT COUNT(*) FROM seq_1_to_600 WHERE SLEEP(1) = 0";
    }

    @Override
    String countRunningSlowSql() {
        return "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep' AND db = DATABASE()";
    }

    @Override
    void kill(String sessionId) throws SQLException {
        mariaDb.kill(sessionId);
        await().until(() -> !mariaDb.sessionIds(database).contains(sessionId));
    }

    @Override
    String timeoutState() {
        return "70100";
    }

    @Override
    String createSchema() throws SQLException {
        mariaDb.createDatabase(database + "_other");
        return database + "_other";
    }

    @Override
    String currentSchemaSql() {
        return "SELECT DATABASE()";
    }

    @Override
    boolean hasArrays() {
        return false;
    }

    @Test
    void anErrorThatTheDriverCallsAConnectionErrorKeepsTheConnection() throws SQLException {
        JdbcPool pool = start();
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            assertThatThrownBy(() -> execute(handle, "SIGNAL SQLSTATE '45000'"))
                    .isInstanceOf(SQLTransientConnectionException.class);
        }
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    /** An error reply carries no status, so the driver cannot see that the statement began a transaction. */
    @Test
    void theLocksOfAFirstStatementThatFailedAreReleasedOnReturn() throws SQLException {
        execute(outside, "INSERT INTO item VALUES (1)");
        try (Connection handle = start("autoCommit", "false").getConnection()) {
            assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                    .isInstanceOf(SQLException.class);
        }
        assertThat(query(outside, "SELECT id FROM item FOR UPDATE NOWAIT")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "useCatalogTerm=Schema"})
    void theSchemaSettingChoosesTheDatabaseAndSurvivesAReturnSql(String driverProperties) throws SQLException {
        JdbcPool pool =
                start("schema", otherSchema, "driverProperties", driverProperties, "returnSql", "USE " + database);
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, currentSchemaSql())).isEqualTo(otherSchema);
            }
        }
    }

    @Test
    void cancellingCostsOneLoginHoweverManyStatementsAreOpen() throws SQLException {
        String logins =
                "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'CONNECTIONS'";
        try (TestLease lease = TestLease.on(start())) {
            Connection handle = lease.newHandle();
            for (int i = 0; i < 10; i++) {
                handle.createStatement();
            }
            int before = Integer.parseInt(query(outside, logins));
            assertThat(Inside.cancelStatements(lease.physical(), Duration.ofSeconds(30)))
                    .isTrue();
            assertThat(Integer.parseInt(query(outside, logins))).isEqualTo(before + 1);
        }
    }
}
