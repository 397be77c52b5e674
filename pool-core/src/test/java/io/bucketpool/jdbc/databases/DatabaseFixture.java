package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A new database for each test, and what differs between the kinds of database. */
@Timeout(60)
abstract class DatabaseFixture {
    final Pools pools = new Pools();

    /** A connection outside any pool, to the test's own database. */
    Connection outside;

    String otherSchema;

    abstract Connection createDatabase() throws SQLException;

    abstract JdbcPool start(String... settings);

    abstract Class<? extends Connection> driverConnection();

    abstract String xaDataSourceClass();

    abstract String sessionIdSql();

    /** Runs for minutes unless cancelled. */
    abstract String slowSql();

    abstract String countRunningSlowSql();

    /** As slow, and would then store a row. */
    String slowInsertSql() {
        return "INSERT INTO item SELECT COUNT(*) FROM (" + slowSql() + ") slow";
    }

    abstract void kill(String sessionId) throws SQLException;

    /** The SQL state of a query that timed out. */
    String timeoutState() {
        return "57014";
    }

    /** Creates a schema that the test does not otherwise use, and returns its name. */
    String createSchema() throws SQLException {
        execute(outside, "CREATE SCHEMA \"other\"");
        return "other";
    }

    String currentSchemaSql() {
        return "SELECT CURRENT_SCHEMA";
    }

    boolean hasArrays() {
        return true;
    }

    @BeforeEach
    void createTables() throws SQLException {
        outside = createDatabase();
        execute(outside, "CREATE TABLE item (id INT PRIMARY KEY)");
        otherSchema = createSchema();
    }

    @AfterEach
    void closeAll() throws SQLException {
        pools.close();
        outside.close();
    }

    Future<String> runSlowSql(Connection handle) {
        Future<String> slow = Pools.inBackground(() -> query(handle, slowSql()));
        await().until(() -> query(outside, countRunningSlowSql()).equals("1"));
        return slow;
    }
}
