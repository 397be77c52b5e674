package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.items;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.GuardedWrapper;
import io.bucketpool.testing.DatabaseServer;
import java.io.InputStream;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds on both MariaDB and MySQL, each with its own driver. */
abstract class MySqlFamilyContract extends DatabaseContract {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    final String database = "test" + DATABASES.incrementAndGet();

    abstract DatabaseServer server();

    /** The driver's property that makes it call databases schemas. */
    abstract String schemaTerm();

    @Override
    Connection createDatabase() throws SQLException {
        server().createDatabase(database);
        return server().connect(database);
    }

    @Override
    JdbcPool start(String... settings) {
        return pools.start(
                server().url(database),
                Stream.concat(Stream.of("user", server().user(), "password", server().password()), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    String sessionIdSql() {
        return "SELECT CONNECTION_ID()";
    }

    /** A lone SLEEP takes a cancel for the end of its nap, and raises no error. */
    @Override
    String slowSql() {
        return "SELECT COUNT(*) FROM (SELECT 1 UNION SELECT 2 UNION SELECT 3) n WHERE SLEEP(200) = 0";
    }

    @Override
    String countRunningSlowSql() {
        return "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep' AND db = DATABASE()";
    }

    @Override
    void kill(String sessionId) throws SQLException {
        server().kill(sessionId);
        await().until(() -> !server().sessionIds(database).contains(sessionId));
    }

    @Override
    String createSchema() throws SQLException {
        server().createDatabase(database + "_other");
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
    @ValueSource(booleans = {false, true})
    void theSchemaSettingChoosesTheDatabaseAndSurvivesAReturnSql(boolean calledSchemas) throws SQLException {
        JdbcPool pool = start(
                "schema",
                otherSchema,
                "driverProperties",
                calledSchemas ? schemaTerm() : "",
                "returnSql",
                "USE " + database);
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, currentSchemaSql())).isEqualTo(otherSchema);
            }
        }
    }

    @Test
    void aReturnSendsNothingThatTheWorkDidNotCallFor() throws SQLException {
        JdbcPool automatic = start();
        JdbcPool manual = start("autoCommit", "false");
        long beforeReads = statementsSent(automatic);
        long beforeCommits = statementsSent(manual);

        for (int i = 0; i < 100; i++) {
            try (Connection reader = automatic.getConnection();
                    Connection committer = manual.getConnection()) {
                items(reader);
                items(committer);
                committer.commit();
            }
        }

        assertThat(statementsSent(automatic) - beforeReads).isBetween(100L, 102L);
        assertThat(statementsSent(manual) - beforeCommits).isBetween(200L, 202L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET autocommit = 0", "CALL open_one()", "/*! START TRANSACTION */"})
    void aTransactionThatSqlOpenedIsRolledBackWhateverItLookedLike(String sql) throws SQLException {
        execute(outside, "CREATE PROCEDURE open_one() START TRANSACTION");
        JdbcPool pool = start();
        try (Connection handle = pool.getConnection()) {
            execute(handle, sql);
            execute(handle, "INSERT INTO item VALUES (1)");
        }
        try (Connection next = pool.getConnection()) {
            execute(next, "INSERT INTO item VALUES (2)");
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item")).isEqualTo("2");
    }

    @Test
    void workAfterACommitIsRolledBack() throws SQLException {
        try (Connection handle = start().getConnection()) {
            handle.setAutoCommit(false);
            handle.commit();
            execute(handle, "INSERT INTO item VALUES (1)");
        }
        assertThat(items(outside)).isZero();
    }

    @Test
    void largeObjectsAreTheDriversOwnAndOutliveTheConnection() throws Exception {
        Blob blob;
        Clob clob;
        InputStream bytes;
        try (Connection handle = start().getConnection()) {
            ResultSet row = handle.createStatement().executeQuery("SELECT x'0102', 'text'");
            row.next();
            blob = row.getBlob(1);
            bytes = row.getBinaryStream(1);
            clob = row.getClob(2);
        }
        assertThat(blob).isNotInstanceOf(GuardedWrapper.class);
        assertThat(blob.getBytes(1, 2)).containsExactly(1, 2);
        assertThat(bytes).hasBinaryContent(new byte[] {1, 2});
        assertThat(clob.getSubString(1, 4)).isEqualTo("text");
    }

    private static long statementsSent(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            ResultSet row = handle.createStatement().executeQuery("SHOW SESSION STATUS LIKE 'Questions'");
            row.next();
            return row.getLong(2);
        }
    }
}
