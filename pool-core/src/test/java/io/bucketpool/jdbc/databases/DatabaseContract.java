package io.bucketpool.jdbc.databases;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.items;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What one borrower may expect after another, on every real database. */
abstract class DatabaseContract extends StatementContract {
    @ParameterizedTest
    @ValueSource(strings = {"setAutoCommit", "BEGIN", "unwrap", "poolDefault"})
    void uncommittedWorkIsRolledBackHoweverItWasBegun(String how) throws SQLException {
        boolean autoCommit = !how.equals("poolDefault");
        JdbcPool pool = start("autoCommit", String.valueOf(autoCommit));
        long id;
        try (Connection first = pool.getConnection()) {
            id = Pools.id(first);
            Connection used = how.equals("unwrap") ? first.unwrap(driverConnection()) : first;
            if (how.equals("BEGIN")) {
                execute(used, "BEGIN");
            } else {
                used.setAutoCommit(false);
            }
            execute(used, "INSERT INTO item VALUES (1)");
        }
        try (Connection next = pool.getConnection()) {
            assertThat(Pools.id(next)).isEqualTo(id);
            assertThat(next.getAutoCommit()).isEqualTo(autoCommit);
            assertThat(items(next)).isZero();
        }
        assertThat(items(outside)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"false,true", "true,true", "false,false", "true,false"})
    void theNextBorrowerSeesTheOriginalState(boolean unwrapped, String autoCommit) throws SQLException {
        JdbcPool pool = start("autoCommit", autoCommit);
        List<Object> original;
        try (Connection first = pool.getConnection()) {
            original = state(first);
        }
        try (Connection handle = pool.getConnection()) {
            Connection used = unwrapped ? handle.unwrap(driverConnection()) : handle;
            used.setAutoCommit(true);
            used.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            used.setSchema(otherSchema);
            used.setCatalog(otherSchema);
            used.setHoldability(
                    ResultSet.HOLD_CURSORS_OVER_COMMIT + ResultSet.CLOSE_CURSORS_AT_COMMIT - used.getHoldability());
            used.setNetworkTimeout(Runnable::run, 54_321);
            used.setClientInfo("ApplicationName", "changed");
            used.createStatement().setQueryTimeout(7);
            used.setReadOnly(true);
            used.setAutoCommit(false);
            assertThat(state(handle)).isNotEqualTo(original);
        }
        try (Connection next = pool.getConnection()) {
            assertThat(state(next)).isEqualTo(original);
        }
    }

    @Test
    void metadataThatNeedsNoConnectionAnswersAfterClose() throws SQLException {
        DatabaseMetaData kept;
        ResultSetMetaData columns;
        try (Connection handle = start().getConnection()) {
            kept = handle.getMetaData();
            columns = handle.createStatement()
                    .executeQuery("SELECT id AS n FROM item")
                    .getMetaData();
        }

        DatabaseMetaData drivers = outside.getMetaData();
        assertThat(kept.getDatabaseProductName()).isEqualTo(drivers.getDatabaseProductName());
        assertThat(kept.getDatabaseMajorVersion()).isEqualTo(drivers.getDatabaseMajorVersion());
        assertThat(kept.getIdentifierQuoteString()).isEqualTo(drivers.getIdentifierQuoteString());
        assertThat(kept.getUserName()).isEqualTo(drivers.getUserName());
        assertThat(kept.getURL()).startsWith("jdbc:");
        assertThat(kept.supportsBatchUpdates()).isTrue();
        assertThatThrownBy(kept::getSchemas).hasMessage("The connection is closed");
        assertThatThrownBy(() -> columns.getColumnTypeName(1)).hasMessage("The connection is closed");
        // H2 itself refuses this once the result is closed.
        if (!kept.getDatabaseProductName().equals("H2")) {
            assertThat(columns.getColumnCount()).isOne();
            assertThat(columns.getColumnLabel(1)).isEqualTo("n");
        }
    }

    @Test
    void changingAMapThatAHandleGaveOutChangesNothing() throws SQLException {
        try (Connection handle = start().getConnection()) {
            handle.getTypeMap().put("point", String.class);
            handle.getClientInfo().setProperty("colour", "red");
            assertThat(handle.getTypeMap()).isEmpty();
            assertThat(handle.getClientInfo()).doesNotContainKey("colour");
        }
    }

    @Test
    void configuredDefaultsReachEveryBorrower() throws SQLException {
        JdbcPool pool = start("autoCommit", "false", "schema", otherSchema, "transactionIsolation", "repeatable read");
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(handle.getAutoCommit()).isFalse();
                assertThat(query(handle, currentSchemaSql())).isEqualTo(otherSchema);
                assertThat(handle.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);
                handle.rollback();
                handle.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
        }
    }

    @Test
    void connectSqlRunsOnceAndReturnSqlAfterEachUseAndBothAreCommitted() throws SQLException {
        JdbcPool pool = start(
                "autoCommit", "false",
                "connectSql", "INSERT INTO item VALUES (100)",
                "returnSql", "UPDATE item SET id = id + 1");
        for (int i = 0; i < 3; i++) {
            try (Connection handle = pool.getConnection()) {
                execute(handle, "DELETE FROM item");
            }
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item")).isEqualTo("103");
    }

    @Test
    void everyWayBackLeadsToTheHandle() throws SQLException {
        try (Connection handle = start().getConnection();
                PreparedStatement statement =
                        handle.prepareStatement(hasArrays() ? "SELECT ARRAY[1, 2]" : "SELECT 1")) {
            ResultSet row = statement.executeQuery();
            row.next();
            assertThat(statement.getResultSet()).isSameAs(row);
            assertThat(row.getStatement()).isSameAs(statement);
            assertThat(statement.getConnection()).isSameAs(handle);
            assertThat(handle.getMetaData().getConnection()).isSameAs(handle);
            assertThat(handle.unwrap(Connection.class)).isSameAs(handle);
            List<ResultSet> others =
                    new ArrayList<>(List.of(handle.getMetaData().getTables(null, null, "%", null)));
            if (hasArrays()) {
                others.add(((Array) row.getObject(1)).getResultSet());
                others.add(row.getObject(1, Array.class).getResultSet());
            }
            for (ResultSet ownerless : others) {
                Statement drivers = ownerless.getStatement();
                assertThat(drivers == null ? handle : drivers.getConnection()).isSameAs(handle);
                assertThat(ownerless).isInstanceOf(Inside.RESULT_SET_HANDLE);
            }
        }
    }

    @Test
    void arraysAndSavepointsWorkThroughTheirWrappers() throws SQLException {
        try (Connection handle = start("autoCommit", "false").getConnection()) {
            execute(handle, "INSERT INTO item VALUES (1)");
            Savepoint savepoint = handle.setSavepoint();
            execute(handle, "INSERT INTO item VALUES (2)");
            handle.rollback(savepoint);
            assertThat(items(handle)).isEqualTo(1);
            if (hasArrays()) {
                PreparedStatement count = handle.prepareStatement("SELECT COUNT(*) FROM item WHERE id = ANY(?)");
                count.setArray(1, handle.createArrayOf("integer", new Integer[] {1, 2}));
                ResultSet row = count.executeQuery();
                row.next();
                assertThat(row.getInt(1)).isEqualTo(1);
            }
        }
    }

    @Test
    void statementsAndMetadataLeftOpenAreClosedOnReturn() throws SQLException {
        Statement statement;
        ResultSet tables;
        try (Connection handle = start().getConnection()) {
            statement = (Statement) Inside.driversOwn(handle.createStatement());
            tables = (ResultSet) Inside.driversOwn(handle.getMetaData().getTables(null, null, "%", null));
            assertThat(statement.isClosed() || tables.isClosed()).isFalse();
        }
        assertThat(statement.isClosed()).isTrue();
        assertThat(tables.isClosed()).isTrue();
    }

    @Test
    void closedStatementsAreForgotten() throws SQLException {
        try (Connection handle = start().getConnection()) {
            for (int i = 0; i < 1_000_000; i++) {
                handle.createStatement().close();
            }
            assertThat(Inside.openResources(handle)).isZero();
            for (int i = 0; i < 1_000; i++) {
                Statement statement = handle.createStatement();
                statement.closeOnCompletion();
                statement.executeQuery("SELECT 1").close();
            }
            assertThat(Inside.openResources(handle)).isLessThan(100);
        }
    }

    @Test
    void aTimeoutOrAConstraintErrorKeepsTheConnection() throws SQLException {
        JdbcPool pool = start();
        long id;
        try (Connection handle = pool.getConnection();
                Statement statement = handle.createStatement()) {
            id = Pools.id(handle);
            handle.setAutoCommit(false);
            assertThatThrownBy(() -> statement.execute("INSERT INTO item VALUES (1), (1)"))
                    .extracting("SQLState", STRING)
                    .startsWith("23");
            handle.rollback();
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute(slowSql()))
                    .hasFieldOrPropertyWithValue("SQLState", timeoutState());
            handle.rollback();
        }
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void aKilledConnectionIsReplaced() throws SQLException {
        JdbcPool pool = start();
        try (Connection handle = pool.getConnection()) {
            String lease = query(handle, sessionIdSql());
            assertThat(((Handle) handle).lease().physical().remoteId()).isEqualTo(lease);
            kill(lease);
            SQLException error = (SQLException) catchThrowable(() -> items(handle));
            assertThat(Dialects.of(outside).isFatal(error))
                    .as("%s is fatal", error)
                    .isTrue();
            assertThat(handle.isClosed()).isFalse();
        }
        try (Connection next = pool.getConnection()) {
            assertThat(items(next)).isZero();
        }
    }

    @Test
    void abortStopsARunningQueryAndRollsBack() throws Exception {
        JdbcPool pool = start();
        Connection handle = pool.getConnection();
        handle.setAutoCommit(false);
        execute(handle, "INSERT INTO item VALUES (1)");
        Future<String> slow = runSlowSql(handle);

        operations(pool.pool()).abort(BorrowId.bare(Pools.id(handle)));

        assertThatThrownBy(slow::get).hasCauseInstanceOf(SQLException.class);
        assertThatThrownBy(handle::commit).hasMessageContaining("aborted");
        try (Connection next = pool.getConnection()) {
            execute(next, "INSERT INTO item VALUES (1)");
        }
        assertThat(items(outside)).isEqualTo(1);
    }

    @Test
    void aTransactionMayFinishWhileThePoolClosesAndOneThatOutlastsTheGraceIsRolledBack() throws Exception {
        JdbcPool pool = start("autoCommit", "false", "connectionLimit", "2", "closeGraceMillis", "2000");
        Connection prompt = pool.getConnection();
        Connection late = pool.getConnection();
        execute(prompt, "INSERT INTO item VALUES (1)");
        execute(late, "INSERT INTO item VALUES (2)");
        Future<Connection> waiter = Pools.inBackground(pool::getConnection);
        Future<?> closing = Pools.inBackground(Executors.callable(pool::close));

        assertThatThrownBy(waiter::get).hasMessageContaining("closed");
        prompt.commit();
        closing.get();

        assertThatThrownBy(late::commit).hasMessageContaining("aborted");
        execute(outside, "INSERT INTO item VALUES (2)");
        assertThat(items(outside)).isEqualTo(2);
    }

    @Test
    void aFenceCancelsARunningQueryAndLetsNothingInBehindTheRollback() throws Exception {
        try (TestLease lease = TestLease.on(start())) {
            Connection handle = lease.newHandle();
            handle.setAutoCommit(false);
            PreparedStatement insert = handle.prepareStatement("INSERT INTO item VALUES (1)");
            Future<String> slow = runSlowSql(handle);

            assertThat(lease.fence("Timed out", Duration.ofSeconds(30))).isTrue();
            lease.physical().connection().rollback();
            lease.physical().connection().setAutoCommit(true);

            assertThatThrownBy(slow::get).hasCauseInstanceOf(SQLException.class);
            assertThatThrownBy(insert::execute).hasMessage("Timed out");
            assertThat(items(outside)).isZero();
            lease.liftFence();
            assertThat(insert.executeUpdate()).isEqualTo(1);
        }
    }

    @Test
    void anXaPoolCommitsInTwoPhasesAndThenLendsTheSameConnection() throws Exception {
        JdbcPool pool = start("xaDataSourceClass", xaDataSourceClass(), "connectionLimit", "2");
        long id;
        try (TestLease lease = TestLease.on(pool)) {
            id = lease.connectionId();
            Xid xid = prepareInsert(lease);
            assertThat(items(outside)).isZero();
            lease.physical().xaResource().commit(xid, false);
            lease.physical().setPrepared(false);
        }
        try (Connection next = pool.getConnection()) {
            assertThat(Pools.id(next)).isEqualTo(id);
            assertThat(next.getAutoCommit()).isTrue();
            assertThat(items(next)).isEqualTo(1);
        }
    }

    @Test
    void aPreparedBranchOutlivesItsConnection() throws Exception {
        JdbcPool pool = start("xaDataSourceClass", xaDataSourceClass(), "connectionLimit", "2");
        Xid xid;
        long id;
        try (TestLease lease = TestLease.on(pool)) {
            id = lease.connectionId();
            xid = prepareInsert(lease);
        }
        try (TestLease recovery = TestLease.on(pool)) {
            assertThat(recovery.connectionId()).isNotEqualTo(id);
            XAResource resource = recovery.physical().xaResource();
            assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(1);
            // MariaDB lets nobody else finish a branch until it has noticed that the owner is gone.
            await().ignoreException(XAException.class).untilAsserted(() -> resource.commit(xid, false));
        }
        assertThat(items(outside)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_SERIALIZABLE})
    void settingTheIsolationWhileEnlistedCommitsNothing(int level) throws SQLException {
        try (TestLease lease = TestLease.on(start("autoCommit", "false"))) {
            Connection handle = lease.newHandle();
            lease.setEnlisted(true);
            handle.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            execute(handle, "INSERT INTO item VALUES (1)");
            // Whether this is refused is the driver's affair.
            catchThrowable(() -> handle.setTransactionIsolation(level));
            assertThat(items(handle)).isEqualTo(1);
        }
        assertThat(items(outside)).isZero();
    }

    @Test
    void aBatchOnAKilledConnectionCountsAsFatal() throws SQLException {
        try (Connection handle = start().getConnection();
                PreparedStatement insert = handle.prepareStatement("INSERT INTO item VALUES (?)")) {
            for (int id = 1; id <= 2; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            kill(query(handle, sessionIdSql()));
            Throwable error = catchThrowable(insert::executeBatch);
            assertThat(Errors.anyMatch(error, Dialects.of(outside)::isFatal))
                    .as("%s is fatal", error)
                    .isTrue();
        }
    }

    static Xid prepareInsert(TestLease lease) throws Exception {
        Xid xid = new TestXid(1, UUID.randomUUID().toString().getBytes(), new byte[] {1});
        XAResource resource = lease.physical().xaResource();
        resource.start(xid, XAResource.TMNOFLAGS);
        execute(lease.newHandle(), "INSERT INTO item VALUES (1)");
        resource.end(xid, XAResource.TMSUCCESS);
        lease.physical().setPrepared(true);
        resource.prepare(xid);
        return xid;
    }

    private static List<Object> state(Connection handle) throws SQLException {
        return Arrays.asList(
                Pools.id(handle),
                handle.getWarnings(),
                handle.getAutoCommit(),
                handle.isReadOnly(),
                handle.getTransactionIsolation(),
                handle.getCatalog(),
                handle.getSchema(),
                handle.getHoldability(),
                handle.getNetworkTimeout(),
                handle.getTypeMap(),
                handle.getClientInfo(),
                handle.createStatement().getQueryTimeout());
    }

    private record TestXid(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}
}
