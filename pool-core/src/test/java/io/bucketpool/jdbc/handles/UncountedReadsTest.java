package io.bucketpool.jdbc.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.GuardedLease;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The values of an embedded database's row are read past the gate, and still no read reaches the next borrower's connection. */
@Timeout(60)
class UncountedReadsTest {
    private final FakeDriver driver = new FakeDriver();
    private final Pools pools = new Pools();
    private JdbcPool pool;

    @BeforeEach
    void start() throws SQLException {
        driver.on("ResultSet.next", arguments -> true);
        pool = pools.start(driver.url + ":sqlite:");
    }

    @AfterEach
    void closeAll() throws SQLException {
        pools.close();
        driver.close();
    }

    @Test
    void aReadAfterTheOwnersCloseIsRefusedAndTheConnectionIsKept() throws SQLException {
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        ResultSet rows = halfRead(handle);

        handle.close();

        assertThatThrownBy(() -> rows.getInt(1)).hasMessage("The connection is closed");
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void aConnectionThatAnotherThreadClosesUnderItsReaderIsNeverLentAgain() throws Exception {
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        ResultSet rows = halfRead(handle);
        driver.on("ResultSet.getInt", arguments -> closeElsewhere(handle));

        rows.getInt(1);

        assertThat(Pools.nextId(pool)).isNotEqualTo(id);
    }

    @Test
    void anApplicationThatHandsConnectionsOverLosesOnlyOne() throws Exception {
        Connection first = pool.getConnection();
        halfRead(first);
        closeElsewhere(first);
        Connection second = pool.getConnection();
        long id = Pools.id(second);

        halfRead(second);
        closeElsewhere(second);

        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void rowsThatAnEarlierBorrowerLeftOpenDoNotHideAReader() throws Exception {
        try (Connection earlier = pool.getConnection()) {
            halfRead(earlier);
        }
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        halfRead(handle);

        closeElsewhere(handle);

        assertThat(Pools.nextId(pool)).isNotEqualTo(id);
    }

    @Test
    void resultsThatEndedWithTheirStatementLetAnotherThreadReturnTheConnection() throws Exception {
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        try (Statement statement = handle.createStatement()) {
            statement.executeQuery("SELECT 1").next();
            statement.executeQuery("SELECT 2").next();
        }

        closeElsewhere(handle);

        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void theRowsOfAnArrayNeedNoCloseForAnotherThreadToReturnTheConnection() throws Exception {
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        handle.createArrayOf("INT", new Object[] {1}).getResultSet().next();

        closeElsewhere(handle);

        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void aReadThatMayWaitForTheNetworkCountsAsACall() throws Exception {
        Connection handle = pools.start(driver.url, "poolName", "remote").getConnection();
        ResultSet rows = halfRead(handle);
        driver.on("ResultSet.getInt", arguments -> ((GuardedLease) handle).callsInFlight());

        assertThat(rows.getInt(1)).isEqualTo(1);
    }

    @Test
    void aFatalErrorInAReadStillEndsTheConnection() throws SQLException {
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            ResultSet rows = halfRead(handle);
            driver.fail("ResultSet.getString", new SQLException("gone", "08006"));

            assertThatThrownBy(() -> rows.getString(1)).hasMessage("gone");
        }

        assertThat(Pools.nextId(pool)).isNotEqualTo(id);
    }

    private static ResultSet halfRead(Connection handle) throws SQLException {
        ResultSet rows = handle.createStatement().executeQuery("SELECT n FROM many");
        rows.next();
        return rows;
    }

    private static int closeElsewhere(Connection handle) throws Exception {
        return Pools.inBackground(() -> {
                    handle.close();
                    return 0;
                })
                .get();
    }
}
