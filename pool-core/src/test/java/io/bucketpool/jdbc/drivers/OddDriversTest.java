package io.bucketpool.jdbc.drivers;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.function.Action;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drivers that lack a part of JDBC, or ignore it. */
@Timeout(60)
class OddDriversTest {
    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private final FakeDriver driver = new FakeDriver();

    @Test
    void oneWithoutTransactionsIsPooled() throws SQLException {
        driver.on("DatabaseMetaData.supportsTransactions", arguments -> false);
        driver.fail("Connection.rollback", new SQLException("Method not supported"));
        JdbcPool pool = pools.start(driver.url, "returnSql", "RESET");

        assertThat(Stream.generate(() -> use(pool, handle -> execute(handle, "SELECT 1")))
                        .limit(3))
                .containsOnly(1L);
    }

    @ParameterizedTest
    @CsvSource({"schema, sales", "transactionIsolation, SERIALIZABLE"})
    void aSettingThatTheDriverIgnoresIsRefusedByName(String setting, String value) {
        JdbcPool pool = pools.start(driver.url, setting, value, "failFast", "true");

        assertThatThrownBy(pool::getConnection).hasMessageContainingAll(setting, "the driver ignores it");
    }

    @Test
    void oneThatWasNeverOutOfAutocommitIsNotMadeToBeginATransaction() {
        JdbcPool pool = pools.start(driver.url);

        use(pool, handle -> execute(handle, "SELECT 1"));
        assertThat(driver.calls).containsOnlyOnce("Statement.execute");
        use(pool, handle -> execute(handle, "CALL anything()"));
        pool.close();

        assertThat(driver.calls).doesNotContain("Connection.setAutoCommit", "Connection.rollback");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPDATE a SET x=1 BEGIN TRAN UPDATE b SET y=2", "SELECT 1 EXEC leavesOneOpen"})
    void aTransactionThatABatchWithoutSemicolonsMayHaveBegunIsRolledBack(String sql) {
        JdbcPool pool = pools.start(driver.url);

        use(pool, handle -> execute(handle, sql));

        assertThat(driver.calls).filteredOn("Statement.execute"::equals).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET IMPLICIT_TRANSACTIONS ON", "SELECT 1 SET CHAINED ON", "SET @@autocommit=0"})
    void autocommitThatSqlMayHaveTurnedOffIsTurnedOnAgain(String sql) {
        JdbcPool pool = pools.start(driver.url);

        use(pool, handle -> execute(handle, sql));

        assertThat(driver.calls)
                .containsSubsequence(
                        "Statement.execute",
                        "Connection.setAutoCommit",
                        "Connection.rollback",
                        "Connection.setAutoCommit");
    }

    @Test
    void anIgnoredReadOnlyIsWarnedOfOnce() throws SQLException {
        try (LogCapture log = new LogCapture()) {
            Pools.useFullCapacity(pools.startAsShipped(driver.url, "readOnly", "true"));

            assertThat(log.warnings()).singleElement().asString().contains("ignores readOnly");
        }
    }

    @Test
    void aValidationSqlThatCannotWorkIsNamedAtTheStart() {
        JdbcPool pool = pools.start("jdbc:h2:mem:", "validationSql", "SELEC 1", "failFast", "true");

        assertThatThrownBy(pool::getConnection).hasMessageContaining("validationSql failed");
    }

    @Test
    void aChangeThatKeepsCostingTheConnectionIsNamedUntilItStops() {
        driver.fail("Connection.getSchema", new SQLFeatureNotSupportedException());
        JdbcPool pool = pools.start(driver.url);
        use(pool, handle -> handle.setSchema("a"));
        assertThat(Internals.engine(pool.pool()).pool.lostReturns.cause()).isEmpty();

        for (int i = 0; i < 4; i++) {
            use(pool, handle -> handle.setSchema("a"));
            use(pool, Connection::commit);
        }
        assertThat(Internals.engine(pool.pool()).pool.lostReturns.cause()).contains("cannot restore", "SCHEMA");

        for (int i = 0; i < 4; i++) {
            use(pool, Connection::commit);
        }
        assertThat(Internals.engine(pool.pool()).pool.lostReturns.cause()).isEmpty();
    }

    private static long use(JdbcPool pool, Action<Connection, SQLException> work) {
        try (Connection handle = pool.getConnection()) {
            work.on(handle);
            return Pools.id(handle);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }
}
