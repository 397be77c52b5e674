package io.bucketpool.rar.xa;

import static io.bucketpool.rar.xa.Side.execute;
import static io.bucketpool.rar.xa.Side.increment;
import static io.bucketpool.rar.xa.Side.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import jakarta.resource.spi.ManagedConnection;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A local transaction on MariaDB or MySQL in which the application catches an error, carries on and commits. */
@ParameterizedClass
@EnumSource(names = {"MARIADB", "CONNECTOR_J", "MYSQL"})
class LocalOutcomeTest extends RealDatabases {
    private static final String SNAPSHOTS = "Only MariaDB has snapshot conflicts";

    private final Vendor vendor;

    @AutoClose
    private DatabaseServer rollsBackOnTimeout;

    private Side side;
    private ManagedConnection managed;
    private Connection connection;
    private int counter;

    LocalOutcomeTest(Vendor vendor) {
        this.vendor = vendor;
    }

    @Test
    void aSnapshotConflictUndidEverythingSoTheCommitIsRefused() throws Exception {
        assumeTrue(vendor != Vendor.MYSQL, SNAPSHOTS);
        begin(vendor.server());
        insert(connection, 1);
        outdateSnapshot();

        assertFails(increment(counter), 1020);
        insert(connection, 2);

        assertCommitIsRefused();
    }

    @Test
    void aRollbackInTheMiddleOfABatchIsSeenBehindAHarmlessError() throws Exception {
        assumeTrue(vendor != Vendor.MYSQL, SNAPSHOTS);
        begin(vendor.server());
        insert(connection, 1);
        outdateSnapshot();

        assertBatchFails("INSERT INTO item VALUES (1)", increment(counter), "INSERT INTO item VALUES (2)");

        assertCommitIsRefused();
    }

    @Test
    void aBatchThatOnlyMetDuplicatesCommitsTheRest() throws Exception {
        begin(vendor.server());
        insert(connection, 1);

        assertBatchFails("INSERT INTO item VALUES (1)", "INSERT INTO item VALUES (1)", "INSERT INTO item VALUES (2)");

        assertCommitStores(1, 2);
    }

    @Test
    void aLockTimeoutUndidOnlyItsStatementSoTheRetryCommits() throws Exception {
        begin(vendor.server());

        timeOutAndRetry();

        assertCommitStores(1, 2);
    }

    @Test
    void aLockTimeoutIsRefusedWhereTheServerRollsBackOnIt() throws Exception {
        String option = "--innodb-rollback-on-timeout";
        rollsBackOnTimeout = vendor == Vendor.MYSQL ? MySql.launch(option) : MariaDb.launch(option);
        begin(rollsBackOnTimeout);

        timeOutAndRetry();

        assertCommitIsRefused();
    }

    @ParameterizedTest
    @CsvSource({"23000, 1062", "42S02, 1146"})
    void aProcedureThatRollsBackAndReportsAHarmlessErrorIsRefused(String state, int code) throws Exception {
        begin(vendor.server());
        side.run("CREATE PROCEDURE tidy() BEGIN ROLLBACK; SIGNAL SQLSTATE '%s' SET MYSQL_ERRNO = %d; END"
                .formatted(state, code));
        insert(connection, 1);
        assertFails("CALL tidy()", code);
        insert(connection, 2);

        assertCommitIsRefused();
    }

    @Test
    void errorsBeforeTheDatabaseHadBegunATransactionLoseNothing() throws Exception {
        begin(vendor.server());

        assertFails("SIGNAL SQLSTATE '45000'", 1644);
        execute(connection, "SELECT 1");
        assertFails("DROP TABLE missing", 1051);
        insert(connection, 1);

        assertCommitStores(1);
    }

    private void begin(DatabaseServer server) throws Exception {
        side = side(vendor, server).local();
        counter = side.newCounter();
        managed = side.managed();
        managed.getLocalTransaction().begin();
        connection = (Connection) managed.getConnection(null, null);
    }

    private void outdateSnapshot() throws SQLException {
        execute(connection, "SELECT n FROM counter");
        side.run(increment(counter));
    }

    private void timeOutAndRetry() throws SQLException {
        insert(connection, 1);
        try (Connection rival = side.connect()) {
            rival.setAutoCommit(false);
            execute(rival, increment(counter));
            // MySQL takes this for its least, a second.
            execute(connection, "SET innodb_lock_wait_timeout = 0");
            assertFails(increment(counter), 1205);
            rival.rollback();
        }
        execute(connection, increment(counter));
        insert(connection, 2);
    }

    private void assertFails(String sql, int code) {
        assertThatThrownBy(() -> execute(connection, sql))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(code));
    }

    private void assertBatchFails(String... entries) throws SQLException {
        try (Statement batch = connection.createStatement()) {
            for (String entry : entries) {
                batch.addBatch(entry);
            }
            assertThatThrownBy(batch::executeBatch).isInstanceOf(BatchUpdateException.class);
        }
    }

    private void assertCommitIsRefused() throws Exception {
        connection.close();
        assertThatThrownBy(managed.getLocalTransaction()::commit).hasMessageContaining("gave up the transaction");
        assertThat(side.stored()).isEmpty();
    }

    private void assertCommitStores(Integer... ids) throws Exception {
        connection.close();
        managed.getLocalTransaction().commit();
        assertThat(side.stored()).containsExactly(ids);
    }
}
