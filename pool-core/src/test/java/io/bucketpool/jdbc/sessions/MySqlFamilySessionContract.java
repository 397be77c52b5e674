package io.bucketpool.jdbc.sessions;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.LogCapture;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions on MariaDB and on MySQL, each with its own driver. */
abstract class MySqlFamilySessionContract extends SessionContract {
    private static final String DATABASE = "sessions";

    /** These differ between any two sessions, or from one statement to the next. */
    private static final Set<String> UNSTEADY = Set.of(
            "timestamp",
            "pseudo_thread_id",
            "rand_seed1",
            "rand_seed2",
            "statement_id",
            "in_transaction",
            "last_gtid",
            "warning_count",
            "error_count",
            "identity",
            "last_insert_id",
            "gtid_executed");

    private DatabaseServer server;

    abstract DatabaseServer launch(String... options);

    abstract String xaDataSourceClass();

    /** The driver's properties that have the server prepare statements, and keep them. */
    abstract String statementCache();

    /** A property of the driver's that makes it depend on the session. */
    abstract String ownOption();

    @BeforeAll
    void createDatabases() throws SQLException {
        // A character set that no driver asks for shows whether a reset keeps theirs.
        server = launch(
                "--character-set-server=latin1",
                "--collation-server=latin1_swedish_ci",
                "--innodb-rollback-on-timeout",
                "--innodb-lock-wait-timeout=1",
                "--log-bin-trust-function-creators");
        server.createDatabase(DATABASE);
        server.createDatabase("other");
        outside = server.connect(DATABASE);
        for (String sql : List.of(
                "CREATE TABLE item (id INT PRIMARY KEY)",
                "CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM",
                "CREATE TABLE other.item (id INT, more INT)",
                "CREATE ROLE tenant",
                "GRANT tenant TO CURRENT_USER",
                "CREATE FUNCTION enter(t TEXT) RETURNS TEXT BEGIN SET @tenant = t; RETURN t; END",
                "CREATE PROCEDURE entering() BEGIN SET @tenant = 'called'; SET foreign_key_checks = 0; END")) {
            execute(outside, sql);
        }
    }

    @AfterAll
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    @Override
    JdbcPool start(String... settings) {
        return startOn(DATABASE, settings);
    }

    private JdbcPool startOn(String database, String... settings) {
        return pools.start(
                server.url(database) + "?allowMultiQueries=true",
                Stream.concat(Stream.of("user", server.user(), "password", server.password()), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Stream<List<String>> setUps() {
        return Stream.of(
                List.of(),
                List.of("driverProperties", statementCache()),
                List.of(
                        "driverProperties",
                        "sessionVariables=group_concat_max_len=777,lc_time_names='de_DE';useLocalSessionState=true;"
                                + "connectionCollation=utf8mb4_bin;connectionTimeZone=+02:00;forceConnectionTimeZoneToSession=true",
                        "transactionIsolation",
                        "READ_COMMITTED",
                        "connectSql",
                        "SET ROLE tenant; SET @tenant = 'none', div_precision_increment = 7"),
                List.of("xaDataSourceClass", xaDataSourceClass(), "connectionLimit", "2"));
    }

    @Override
    RandomBorrower.Vocabulary vocabulary() {
        return new RandomBorrower.Vocabulary(
                List.of(
                        "USE other",
                        "SET ROLE tenant",
                        "SET ROLE NONE",
                        "SET @tenant = 'alpha'",
                        "SET foreign_key_checks = 0",
                        "SET LOCAL group_concat_max_len = 99",
                        "SET @@session.sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'",
                        "SET NAMES utf8mb4 COLLATE utf8mb4_czech_ci",
                        "SET time_zone = '+09:00'",
                        "SET autocommit = 0",
                        "SET sql_select_limit = 1",
                        "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE",
                        "SET SESSION TRANSACTION READ ONLY",
                        "SET TRANSACTION READ ONLY",
                        "/*!40101~SET~unique_checks~=~0~*/",
                        "SELECT 'beta' INTO @tenant",
                        "CREATE TEMPORARY TABLE scratch (a INT)",
                        "CREATE TEMPORARY TABLE item (id INT, b INT)",
                        "LOCK TABLES item WRITE",
                        "HANDLER plain OPEN",
                        "PREPARE mine FROM 'SELECT~1'",
                        "CALL entering()",
                        "{call~entering()}"),
                List.of(
                        "@tenant := 'gamma'",
                        "@`tenant` := '\\\\'",
                        "GET_LOCK ( 'mine' , 0 )",
                        "ENTER ( 'delta' )",
                        "`sessions`.`enter` ( \"it's\" )",
                        "1~--enter('1')",
                        "1 /*!~+~enter('2')~*/"),
                List.of(
                        "INSERT IGNORE INTO item ( id ) VALUES ( 1 )",
                        "REPLACE INTO item SET id = 2",
                        "UPDATE item SET id = id WHERE id IN ( 1 , 2 )",
                        "DELETE FROM item",
                        "SHOW TABLES"),
                List.of(
                        "LOWER ( 'enter(1);SET~@a~=~1' )",
                        "IFNULL ( \"a@b\" , NULL )",
                        "@@session.time_zone",
                        "CAST( NOW() AS CHAR ( 30 ) )"),
                List.of(
                        "SELECT {}",
                        "( SELECT 'a''b' , {} AS `a'``` )",
                        "WITH named ( a ) AS ( SELECT {} ) SELECT * FROM named",
                        "SELECT * FROM ( SELECT {} AS a ) derived",
                        "INSERT INTO item SELECT 7 FROM DUAL WHERE LENGTH ( ( {} ) ) < 0"),
                List.of("\n", "\t", "\r\n", "/**/", "/* ' */", "/* \" f( */", " -- it's @a\n", " # `\n"));
    }

    @Override
    Map<String, String> state(Connection driver) throws SQLException {
        Map<String, String> state = new TreeMap<>();
        collect(driver, "SHOW SESSION VARIABLES", state);
        state.keySet().removeAll(UNSTEADY);
        for (String probe : List.of(
                "SELECT CONCAT_WS('|', @tenant, DATABASE(), CURRENT_ROLE(), IS_USED_LOCK('mine'), HEX('é'))",
                "SELECT COUNT(*) FROM scratch",
                "EXECUTE mine",
                "HANDLER plain READ FIRST",
                "SELECT COUNT(*) FROM plain",
                "SELECT id FROM item WHERE id < 0 FOR UPDATE")) {
            try {
                state.put(probe, query(driver, probe));
            } catch (SQLException e) {
                state.put(probe, "error " + e.getErrorCode());
            }
        }
        return state;
    }

    @Override
    String setTenantSql(String tenant) {
        return "SET @tenant = '" + tenant + "'";
    }

    @Override
    String tenantSql() {
        return "SELECT @tenant";
    }

    @Override
    void loseTransaction(Connection handle) throws SQLException {
        try (Connection rival = server.connect(DATABASE)) {
            rival.setAutoCommit(false);
            execute(rival, "INSERT INTO item VALUES (100)");
            assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (100)"))
                    .hasMessageContaining("Lock wait timeout");
        }
        execute(handle, "INSERT INTO item VALUES (2)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitAfterAFailedBatchIsRefusedOnlyIfAnEntryLostTheTransaction(boolean lost) throws SQLException {
        try (Connection handle = start("autoCommit", "false").getConnection();
                Connection rival = server.connect(DATABASE);
                Statement batch = handle.createStatement()) {
            execute(outside, "INSERT INTO item VALUES (50)");
            rival.setAutoCommit(false);
            execute(rival, "INSERT INTO item VALUES (100)");
            execute(handle, "INSERT INTO item VALUES (1)");
            for (int id : new int[] {50, lost ? 100 : 50, 2, 50}) {
                batch.addBatch("INSERT INTO item VALUES (" + id + ")");
            }
            assertThatThrownBy(batch::executeBatch).isInstanceOf(BatchUpdateException.class);
            if (lost) {
                assertThatThrownBy(handle::commit).isInstanceOf(SQLTransactionRollbackException.class);
            }
            handle.commit();
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item")).isEqualTo(lost ? "50" : "53");
    }

    @ParameterizedTest
    @ValueSource(strings = {"COMMIT AND CHAIN", "SET autocommit = 1", "CREATE TABLE half (a INT)", "START TRANSACTION"})
    void noSqlCommitsTheSecondHalfOfALostTransaction(String sql) throws SQLException {
        try (Connection handle = start().getConnection()) {
            execute(handle, "SET autocommit = 0");
            execute(handle, "DROP TABLE IF EXISTS half; INSERT INTO item VALUES (1)");
            loseTransaction(handle);
            assertThatThrownBy(() -> execute(handle, sql)).isInstanceOf(SQLTransactionRollbackException.class);
        }
        assertThat(query(outside, "SELECT COUNT(*) FROM item")).isEqualTo("0");
    }

    @Test
    void theDriverStillKnowsItsKeysAndItsCharacterSetAfterAReset() throws SQLException {
        JdbcPool pool = start("driverProperties", ownOption());
        execute(outside, "CREATE TABLE keyed (id INT AUTO_INCREMENT PRIMARY KEY)");
        String characterSet;
        try (Connection handle = pool.getConnection()) {
            characterSet = query(handle, "SELECT @@character_set_results");
            execute(handle, "SET auto_increment_increment = 5");
        }
        try (Connection handle = pool.getConnection();
                Statement insert = handle.createStatement()) {
            assertThat(query(handle, "SELECT @@character_set_results")).isEqualTo(characterSet);
            insert.executeUpdate("INSERT INTO keyed VALUES (), ()", Statement.RETURN_GENERATED_KEYS);
            var keys = insert.getGeneratedKeys();
            assertThat(keys.next() && keys.next() ? keys.getInt(1) : 0).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"CREATE DATABASE other", "INSERT INTO plain VALUES (1), (1)", "INSERT INTO plain VALUES (1, 2)"})
    void aCommitStandsWhenNoTransactionIsOpenBecauseNoneWasNeeded(String failing) throws SQLException {
        try (Connection handle = start("autoCommit", "false").getConnection()) {
            execute(handle, failing.startsWith("CREATE") ? "INSERT INTO item VALUES (1)" : "DELETE FROM plain");
            assertThatThrownBy(() -> execute(handle, failing)).isInstanceOf(SQLException.class);
            execute(handle, "INSERT IGNORE INTO item VALUES (1)");
            handle.commit();
        }
        execute(outside, "DELETE FROM plain");
        assertThat(query(outside, "SELECT COUNT(*) FROM item")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT GET_LOCK('mine', 0)", "LOCK TABLES item WRITE"})
    void aLockEndsWithItsBorrowAndTheLogSaysSoOnce(String sql) throws SQLException {
        JdbcPool pool = start();
        try (LogCapture log = new LogCapture()) {
            try (Connection handle = pool.getConnection()) {
                execute(handle, sql);
                execute(handle, "UNLOCK TABLES");
                execute(handle, "DO RELEASE_LOCK('mine')");
            }
            assertThat(log.warnings()).isEmpty();
            for (int i = 0; i < 3; i++) {
                try (Connection handle = pool.getConnection()) {
                    execute(handle, sql);
                }
                assertThat(query(outside, "SELECT IS_FREE_LOCK('mine') + COUNT(*) FROM item"))
                        .isEqualTo("1");
            }
            assertThat(log.warnings()).singleElement().asString().contains("held a lock", sql.substring(0, 11));
        }
    }

    @Test
    void aResetLeavesNoStatementBehindOnEitherSide() throws SQLException {
        JdbcPool pool = start("driverProperties", statementCache());
        for (int i = 0; i < 20; i++) {
            try (Connection handle = pool.getConnection();
                    PreparedStatement cached = handle.prepareStatement("SELECT ? UNION SELECT 0")) {
                execute(handle, setTenantSql("alpha"));
                cached.setInt(1, 1);
                cached.setMaxRows(1);
                var rows = cached.executeQuery();
                assertThat(List.of(rows.next(), rows.next())).containsExactly(true, false);
            }
        }
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "sessionVariables=@tenant='login'"})
    void aSessionThatCannotBePutBackIsReplaced(String properties) throws SQLException {
        boolean hasNoDatabase = properties.isEmpty();
        JdbcPool pool = startOn(hasNoDatabase ? "" : DATABASE, "driverProperties", properties);
        try (Connection handle = pool.getConnection()) {
            execute(handle, "USE other; SET @tenant = 'alpha'");
        }
        try (Connection next = pool.getConnection()) {
            assertThat(query(next, "SELECT CONCAT_WS(' ', DATABASE(), @tenant)"))
                    .isEqualTo(hasNoDatabase ? "" : DATABASE + " login");
        }
    }

    @Test
    void whatTheServerRunsAtEachLoginIsBackAfterAReset() throws SQLException {
        execute(outside, "CREATE USER ordinary IDENTIFIED BY 'pw-1'");
        execute(outside, "GRANT ALL ON " + DATABASE + ".* TO ordinary");
        execute(outside, "SET GLOBAL init_connect = 'SET div_precision_increment = 9'");
        try {
            JdbcPool pool = start("user", "ordinary", "password", "pw-1");
            for (int i = 0; i < 2; i++) {
                try (Connection handle = pool.getConnection()) {
                    assertThat(query(handle, "SELECT @@div_precision_increment"))
                            .isEqualTo("9");
                    execute(handle, "SET div_precision_increment = 1");
                }
            }
            assertThat(pool.pool().statistics().connects()).isOne();
        } finally {
            execute(outside, "SET GLOBAL init_connect = ''");
        }
    }
}
