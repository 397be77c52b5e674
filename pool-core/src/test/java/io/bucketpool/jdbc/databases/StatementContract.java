package io.bucketpool.jdbc.databases;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.items;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** What the pool sees of statements and does to them, on every real database. */
abstract class StatementContract extends DatabaseFixture {
    @Test
    void aHolderShowsItsSqlAndWhetherItIsInATransaction() throws SQLException {
        JdbcPool pool = start();
        try (Connection handle = pool.getConnection();
                PreparedStatement insert = handle.prepareStatement("INSERT INTO item VALUES (? + 40)")) {
            assertThat(Pools.holder(pool))
                    .returns(Activity.IDLE, SlotSnapshot::activity)
                    .returns("", SlotSnapshot::sql);
            insert.setInt(1, 7_654_321);
            insert.execute();
            assertThat(Pools.holder(pool))
                    .returns(Activity.IDLE, SlotSnapshot::activity)
                    .returns("INSERT INTO item VALUES (? + ?)", SlotSnapshot::sql);

            handle.setAutoCommit(false);
            execute(handle, "DELETE FROM item");
            assertThat(Pools.holder(pool).activity()).isEqualTo(Activity.IN_TRANSACTION);
            handle.commit();
            assertThat(Pools.holder(pool).activity()).isEqualTo(Activity.IDLE);

            handle.setAutoCommit(true);
            execute(handle, "begin");
            query(handle, "SELECT 'Ann'");
            assertThat(Pools.holder(pool))
                    .returns(Activity.IN_TRANSACTION, SlotSnapshot::activity)
                    .returns("SELECT ?", SlotSnapshot::sql);
        }
        try (Connection next = pool.getConnection()) {
            next.getAutoCommit();
            assertThat(Pools.holder(pool))
                    .returns(Activity.IDLE, SlotSnapshot::activity)
                    .returns("", SlotSnapshot::sql);
        }
    }

    @Test
    void anOperatorSeesARunningStatementAndCancelsItAndTheBorrowerCarriesOn() throws Exception {
        JdbcPool pool = start();
        try (Connection handle = pool.getConnection()) {
            long id = Pools.id(handle);
            Future<String> slow = runSlowSql(handle);
            assertThat(Pools.holder(pool).activity()).isEqualTo(Activity.RUNNING);
            assertThat(operations(pool.pool()).stack(id)).contains("Queries.query");

            operations(pool.pool()).cancel(BorrowId.bare(id));

            assertThatThrownBy(slow::get).hasCauseInstanceOf(SQLException.class);
            assertThat(items(handle)).isZero();
            assertThat(operations(pool.pool()).stack(id)).isEmpty();
            assertThatThrownBy(() -> operations(pool.pool()).cancel(BorrowId.bare(id)))
                    .hasMessageContaining("not running");
        }
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @Test
    void closingFromAnotherThreadCancelsTheStatementAndKeepsTheConnection() throws Exception {
        JdbcPool pool = start();
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        Future<Integer> insert =
                Pools.inBackground(() -> handle.createStatement().executeUpdate(slowInsertSql()));
        await().until(() -> query(outside, countRunningSlowSql()).equals("1"));

        handle.close();

        assertThatThrownBy(insert::get).hasCauseInstanceOf(SQLException.class);
        assertThat(Pools.nextId(pool)).isEqualTo(id);
        assertThat(items(outside)).isZero();
    }

    @Test
    void thePoolsQueryTimeoutIsForStatementsThatSetNone() throws SQLException {
        JdbcPool pool = start("queryTimeoutMillis", "1s");
        try (Connection handle = pool.getConnection();
                Statement plain = handle.createStatement();
                Statement patient = handle.createStatement()) {
            patient.setQueryTimeout(0);
            assertThat(plain.getQueryTimeout()).isOne();
            assertThat(patient.getQueryTimeout()).isZero();
            assertThatThrownBy(() -> plain.execute(slowSql())).hasFieldOrPropertyWithValue("SQLState", timeoutState());

            pool.pool().configure(Map.of("queryTimeoutMillis", "0"));
            assertThat(plain.getQueryTimeout()).isZero();
        }
    }

    @Test
    void validationSqlChecksAConnectionAndLeavesNoTransaction() throws SQLException {
        execute(outside, "INSERT INTO item VALUES (0)");
        JdbcPool pool = start(
                "validationSql", "UPDATE item SET id = id + 1", "validateAfterIdleMillis", "0", "autoCommit", "false");
        String session;
        try (Connection handle = pool.getConnection()) {
            assertThat(query(outside, "SELECT id FROM item"))
                    .as("one at the connect, and one check")
                    .isEqualTo("2");
            assertThat(handle.getAutoCommit()).isFalse();
            session = query(handle, sessionIdSql());
        }
        kill(session);
        try (Connection next = pool.getConnection()) {
            assertThat(query(next, sessionIdSql())).isNotEqualTo(session);
        }
    }

    @Test
    void anArrayIsStillItselfAfterItsConnectionIsClosed() throws SQLException {
        assumeTrue(hasArrays());
        JdbcPool pool = start();
        Array array;
        String text;
        try (Connection handle = pool.getConnection()) {
            ResultSet row = handle.createStatement().executeQuery("SELECT ARRAY['a', 'b']");
            row.next();
            array = (Array) row.getObject(1);
            text = Inside.driversOwn(array).toString();
        }
        try (Connection next = pool.getConnection();
                PreparedStatement count =
                        next.prepareStatement("SELECT COUNT(*) FROM (VALUES ('b')) v(x) WHERE x = ANY(?)")) {
            assertThat(array).hasToString(text);
            assertThat((Object[]) array.getArray()).containsExactly("a", "b");
            assertThat((Object[]) array.getArray(2, 1)).containsExactly("b");
            assertThatThrownBy(() -> array.getArray(2, 2)).isInstanceOf(SQLException.class);
            assertThatThrownBy(array::getResultSet).hasMessage("The connection is closed");
            count.setArray(1, array);
            ResultSet row = count.executeQuery();
            row.next();
            assertThat(row.getInt(1)).isOne();
        }
    }

    @Test
    void theRowsOfArraysAreNotKeptUntilTheReturn() throws SQLException {
        assumeTrue(hasArrays());
        try (Connection handle = start().getConnection()) {
            for (int i = 0; i < 1_000; i++) {
                Array array = handle.createArrayOf("integer", new Integer[] {i});
                assertThat(array.getResultSet().next()).isTrue();
                array.free();
            }
            assertThat(Inside.openResources(handle)).isZero();
        }
    }
}
