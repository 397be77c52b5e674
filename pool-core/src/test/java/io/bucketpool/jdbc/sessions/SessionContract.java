package io.bucketpool.jdbc.sessions;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.SessionResets;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On each real database, a borrower gets a session as new, and is told the truth by its commit. */
@Timeout(600)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SessionContract {
    private static final int USUAL_SEEDS = 300;

    final Pools pools = new Pools();

    /** A connection outside any pool, to a database with the table {@code item (id INT PRIMARY KEY)}. */
    @AutoClose
    Connection outside;

    abstract JdbcPool start(String... settings);

    /** Each is the settings of a pool: plain, with statement caches, with a set-up to keep, and XA. */
    abstract Stream<List<String>> setUps();

    abstract RandomBorrower.Vocabulary vocabulary();

    /** All that a borrower can see of its session, but for the last inserted id and whether a setting was ever set. */
    abstract Map<String, String> state(Connection driver) throws SQLException;

    abstract String setTenantSql(String tenant);

    abstract String tenantSql();

    /** Has the database roll back or abort the handle's transaction, and catches the error. */
    abstract void loseTransaction(Connection handle) throws Exception;

    @BeforeEach
    void emptyTable() throws SQLException {
        execute(outside, "DELETE FROM item");
    }

    @AfterEach
    void closePools() {
        pools.close();
    }

    static SessionResets resets(JdbcPool pool) {
        return Internals.engine(pool.pool()).sessionResets();
    }

    static void collect(Connection driver, String namesAndValues, Map<String, String> state) throws SQLException {
        try (Statement statement = driver.createStatement();
                ResultSet rows = statement.executeQuery(namesAndValues)) {
            while (rows.next()) {
                state.put(rows.getString(1), rows.getString(2));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("setUps")
    @AtEveryDepth
    void whateverSqlABorrowerSendsTheNextHasASessionAsNew(List<String> settings) throws SQLException {
        JdbcPool pool = start(settings.toArray(String[]::new));
        Map<String, String> asNew = nextState(pool);
        int[] seeds = Depth.seeds(USUAL_SEEDS, 2 * USUAL_SEEDS, 3_000).toArray();
        int reallyChanged = 0;
        for (int seed : seeds) {
            RandomBorrower borrower = new RandomBorrower(seed, vocabulary());
            boolean changes = seed % 3 > 0;
            long before = resets(pool).count();
            try (Connection handle = pool.getConnection()) {
                borrower.work(handle, changes);
                reallyChanged += seed % 2 == 0 && differs(handle, asNew) ? 1 : 0;
            }
            String what = "seed " + seed + ", " + borrower.log;
            Map<String, String> next = nextState(pool);
            assertThat(without(next, asNew)).as(what).isEqualTo(without(asNew, next));
            if (!changes) {
                assertThat(resets(pool).count()).as(what).isEqualTo(before);
            }
        }
        // A few seeds that are run again say nothing of shares.
        if (seeds.length >= USUAL_SEEDS) {
            assertThat(reallyChanged)
                    .as("of the third that changed and was looked at")
                    .isGreaterThan(seeds.length / 5);
            assertThat(pool.pool().statistics().connects())
                    .as("most are reset in place")
                    .isLessThan(seeds.length / 6);
        }
    }

    @Test
    void whatHibernateWritesNeedsNoReset() {
        JdbcPool pool = start("connectionLimit", "2");
        try (HibernateShop shop = new HibernateShop(pool)) {
            SessionResets afterSchema = resets(pool);
            shop.trade();
            assertThat(resets(pool)).isEqualTo(afterSchema);
        }
    }

    @Test
    void operatorsSeeHowManyReturnsNeededAResetAndForWhichSql() throws SQLException {
        JdbcPool pool = start();
        for (String sql : List.of(setTenantSql("alpha"), "SELECT 1", setTenantSql("beta"), setTenantSql("gamma"))) {
            try (Connection handle = pool.getConnection()) {
                execute(handle, sql);
                execute(handle, sql);
            }
        }
        try (Connection handle = pool.getConnection()) {
            handle.unwrap(Inside.driver(handle).getClass());
        }

        assertThat(resets(pool).count()).isEqualTo(4);
        assertThat(resets(pool).causes()).map(SessionResets.Cause::count).containsExactly(3L, 1L);
        assertThat(resets(pool).causes().toString()).contains("?", "(unwrap)").doesNotContain("alpha");
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always", "never"})
    void onlyAlwaysUndoesWhatThePoolCannotSeeAndOnlyNeverLeavesWhatItCan(String mode) throws SQLException {
        JdbcPool pool = start("sessionReset", mode, "connectSql", setTenantSql("none"));
        try (Connection handle = pool.getConnection()) {
            execute(handle, "SELECT 1");
            execute(Inside.driver(handle), setTenantSql("unseen"));
        }
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, tenantSql())).isEqualTo(mode.equals("always") ? "none" : "unseen");
            execute(handle, setTenantSql("seen"));
        }
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, tenantSql())).isEqualTo(mode.equals("never") ? "seen" : "none");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "never"})
    void connectSqlHasTheLastWordAfterReturnSql(String mode) throws SQLException {
        JdbcPool pool =
                start("sessionReset", mode, "connectSql", setTenantSql("none"), "returnSql", setTenantSql("returned"));
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, tenantSql())).isEqualTo("none");
            }
        }
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void rowsInATemporaryTableThatConnectSqlMadeDoNotReachTheNextBorrower(String readOnly) throws SQLException {
        String local = outside.getMetaData().getDatabaseProductName().equals("H2") ? "LOCAL " : "";
        JdbcPool pool =
                start("connectSql", "CREATE " + local + "TEMPORARY TABLE context (id INT)", "readOnly", readOnly);
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, "SELECT COUNT(*) FROM context")).isEqualTo("0");
                handle.setReadOnly(false);
                execute(handle, "INSERT INTO context VALUES (1)");
            }
        }
        // H2 needs a new connection for each.
        assertThat(pool.pool().statistics().connects()).isLessThanOrEqualTo(local.isEmpty() ? 1 : 3);
    }

    @Test
    void handlesThatShareALeaseShareItsSessionWhichIsResetOnce() throws SQLException {
        JdbcPool pool = start("connectSql", setTenantSql("none"));
        try (TestLease lease = TestLease.on(pool)) {
            try (Connection first = lease.newHandle()) {
                execute(first, setTenantSql("alpha"));
            }
            assertThat(query(lease.newHandle(), tenantSql())).isEqualTo("alpha");
            assertThat(resets(pool).count()).isZero();
        }
        assertThat(resets(pool).count()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"commit()", "setAutoCommit(true)", "/* mine */ COMMIT", "COMMIT; SELECT 1"})
    void aCommitIsRefusedWhenEarlierWorkIsGoneAndTheNextTransactionIsWhole(String how) throws Exception {
        try (Connection handle = start("autoCommit", "false").getConnection()) {
            execute(handle, "INSERT INTO item VALUES (1)");
            loseTransaction(handle);

            assertThatThrownBy(() -> {
                        switch (how) {
                            case "commit()" -> handle.commit();
                            case "setAutoCommit(true)" -> handle.setAutoCommit(true);
                            default -> execute(handle, how);
                        }
                    })
                    .isInstanceOf(SQLTransactionRollbackException.class);
            assertThat(handle.getAutoCommit()).isEqualTo(how.equals("setAutoCommit(true)"));
            handle.setAutoCommit(false);
            execute(handle, "INSERT INTO item VALUES (3)");
            handle.commit();
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item WHERE id < 100")).isEqualTo("3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rollback()", "ROLLBACK", "close()"})
    void aLostTransactionThatWasRolledBackIsForgotten(String how) throws Exception {
        JdbcPool pool = start("autoCommit", "false");
        Connection handle = pool.getConnection();
        execute(handle, "INSERT INTO item VALUES (1)");
        loseTransaction(handle);
        switch (how) {
            case "rollback()" -> handle.rollback();
            case "ROLLBACK" -> execute(handle, how);
            default -> {
                handle.close();
                handle = pool.getConnection();
            }
        }
        execute(handle, "INSERT INTO item VALUES (3)");
        handle.commit();
        handle.close();

        assertThat(query(outside, "SELECT SUM(id) FROM item WHERE id < 100")).isEqualTo("3");
    }

    @Test
    void aCommitStandsAfterAnErrorThatUndidNothingElse() throws SQLException {
        try (Connection handle = start("autoCommit", "false").getConnection()) {
            execute(handle, "SELECT * FROM item");
            assertThatThrownBy(() -> execute(handle, "DELETE FROM missing")).isInstanceOf(SQLException.class);
            handle.commit();

            execute(handle, "INSERT INTO item VALUES (1)");
            var before = handle.setSavepoint();
            assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                    .isInstanceOf(SQLException.class);
            handle.rollback(before);
            handle.commit();
        }
        assertThat(query(outside, "SELECT COUNT(*) FROM item")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void aReadOnlyPoolRefusesAWriteUnlessItsBorrowerSaysOtherwise(String autoCommit) throws SQLException {
        JdbcPool pool = start("readOnly", "true", "autoCommit", autoCommit);
        for (String before : List.of("SELECT 1", setTenantSql("alpha"), "write", "SELECT 1")) {
            try (Connection handle = pool.getConnection()) {
                if (before.equals("write")) {
                    handle.setReadOnly(false);
                    handle.setAutoCommit(false);
                    handle.getSchema();
                    execute(handle, "INSERT INTO item VALUES (1)");
                    handle.rollback();
                    handle.setAutoCommit(true);
                    execute(handle, "INSERT INTO item VALUES (2)");
                } else {
                    execute(handle, before);
                }
            }
            try (Connection handle = pool.getConnection()) {
                assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (3)"))
                        .isInstanceOf(SQLException.class)
                        .hasMessageMatching("(?is).*read.only.*");
            }
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item")).isEqualTo("2");
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    private Map<String, String> nextState(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            // In a transaction, where no driver can quietly prepare it again.
            handle.setAutoCommit(false);
            try (PreparedStatement cached = handle.prepareStatement("SELECT * FROM item WHERE id > ?")) {
                cached.setInt(1, 0);
                assertThat(cached.executeQuery().getMetaData().getColumnCount()).isOne();
            }
            handle.rollback();
        }
        try (Connection handle = pool.getConnection()) {
            return stateAndProperties(handle);
        }
    }

    private Map<String, String> stateAndProperties(Connection handle) throws SQLException {
        String properties = List.of(
                        handle.getAutoCommit(),
                        handle.isReadOnly(),
                        handle.getTransactionIsolation(),
                        handle.getClientInfo())
                + handle.getCatalog()
                + handle.getSchema();
        Map<String, String> state = state(Inside.driver(handle));
        state.put("JDBC", properties);
        return state;
    }

    private static Map<String, String> without(Map<String, String> state, Map<String, String> other) {
        Map<String, String> rest = new TreeMap<>(state);
        rest.entrySet().removeAll(other.entrySet());
        return rest;
    }

    private boolean differs(Connection handle, Map<String, String> asNew) {
        try {
            Map<String, String> changed = without(state(Inside.driver(handle)), asNew);
            return !Set.of("autocommit").containsAll(changed.keySet());
        } catch (SQLException cannotEvenAsk) {
            return true;
        }
    }
}
