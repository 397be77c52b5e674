package io.bucketpool.jdbc.sessions;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.tools.Server;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class H2SessionTest extends SessionContract {
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID();

    /** The database calls this as the function ENTER. */
    public static String enter(Connection session, String tenant) throws SQLException {
        execute(session, "SET @tenant = '" + tenant + "'");
        return tenant;
    }

    @BeforeAll
    void createDatabase() throws SQLException {
        outside = DriverManager.getConnection(url, "sa", "h2-password");
        execute(outside, """
                CREATE TABLE item (id INT PRIMARY KEY);
                CREATE SCHEMA other;
                CREATE TABLE other.item (id INT, more INT);
                CREATE ALIAS enter FOR '%1$s.enter';
                CREATE ALIAS deadlock FOR '%1$s.deadlock';
                """.formatted(H2SessionTest.class.getName()));
    }

    @Override
    JdbcPool start(String... settings) {
        return pools.start(
                url,
                Stream.concat(Stream.of("user", "sa", "password", "h2-password"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Stream<List<String>> setUps() {
        return Stream.of(
                List.of(),
                List.of(
                        "url",
                        url + ";LOCK_TIMEOUT=777;NON_KEYWORDS=YEAR,DAY;TIME ZONE=Asia/Kolkata;INIT=SET @login = 1",
                        "transactionIsolation",
                        "SERIALIZABLE",
                        "connectSql",
                        "SET @tenant = 'none'; SET QUERY_TIMEOUT 70000"),
                List.of("xaDataSourceClass", "org.h2.jdbcx.JdbcDataSource", "connectionLimit", "2"));
    }

    @Override
    RandomBorrower.Vocabulary vocabulary() {
        return new RandomBorrower.Vocabulary(
                List.of(
                        "SET SCHEMA other",
                        "USE other",
                        "SET @tenant = 'alpha'",
                        "SET @login NULL",
                        "SET @\"odd\"\"name\" 1",
                        "SET TIME ZONE 'Asia/Tokyo'",
                        "SET LOCK_TIMEOUT 9",
                        "SET QUERY_TIMEOUT 90000",
                        "SET NON_KEYWORDS MONTH",
                        "SET VARIABLE_BINARY TRUE",
                        "SET TRUNCATE_LARGE_LENGTH TRUE",
                        "SET AUTOCOMMIT OFF",
                        "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                        "SET SCHEMA_SEARCH_PATH other , public",
                        "CREATE LOCAL TEMPORARY TABLE scratch (a INT)",
                        "PREPARE mine AS SELECT 1",
                        "EXECUTE IMMEDIATE 'SET~@tenant~=~2'",
                        "{call~enter('called')}"),
                List.of(
                        "@tenant := 'beta'",
                        "SET ( @tenant , 'gamma' )",
                        "ENTER ( 'delta' )",
                        "public . \"ENTER\" ( '\\' )"),
                List.of(
                        "MERGE INTO item ( id ) KEY ( id ) VALUES ( 1 )",
                        "UPDATE item SET id = id WHERE id IN ( 1 , 2 )",
                        "DELETE FROM item"),
                List.of(
                        "LOWER ( 'enter(1);SET~@a~1' )",
                        "COALESCE ( $$';@a$$ , NULL )",
                        "CAST ( RAND ( ) AS VARCHAR ( 30 ) )"),
                List.of(
                        "SELECT {}",
                        "CALL {}",
                        "VALUES ( '\\' , {} )",
                        "SELECT TOP ( 1 ) {}",
                        "WITH named ( a ) AS ( SELECT {} ) SELECT * FROM named",
                        "SELECT * FROM ( SELECT {} ) derived ( a )"),
                List.of("\n", "\t", "\r\n", "/**/", "/* ' */", "/* /* \" */ f( */", " -- it's @a\n", " // $$\r"));
    }

    @Override
    Map<String, String> state(Connection driver) throws SQLException {
        Map<String, String> state = new TreeMap<>();
        collect(driver, "SELECT * FROM INFORMATION_SCHEMA.SESSION_STATE", state);
        collect(driver, "SELECT * FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME NOT LIKE 'info.%'", state);
        state.put("lock timeout", query(driver, "CALL LOCK_TIMEOUT()"));
        try {
            state.put("prepared", query(driver, "EXECUTE mine"));
        } catch (SQLException none) {
            state.put("prepared", "error " + none.getErrorCode());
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
        assertThatThrownBy(() -> execute(handle, "CALL deadlock()")).hasFieldOrPropertyWithValue("SQLState", "40001");
        execute(handle, "INSERT INTO item VALUES (2)");
    }

    /** H2 rolls the whole transaction back at this code, wherever it comes from. */
    public static void deadlock() throws SQLException {
        throw DbException.get(ErrorCode.DEADLOCK_1, "staged").getSQLException();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatH2DoesNotListIsGoneThoughThePoolNeverSawItsSql(boolean overTcp) throws SQLException {
        assertThat(System.getProperty("h2.bindAddress")).isEqualTo("127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        String remote = url.replace(":mem:", ":tcp://127.0.0.1:" + server.getPort() + "/mem:");
        try (pools) {
            JdbcPool pool = start("url", overTcp ? remote : url);
            try (Connection handle = pool.getConnection()) {
                execute(handle.unwrap(JdbcConnection.class), "PREPARE mine AS SELECT 1");
            }
            try (Connection next = pool.getConnection()) {
                assertThatThrownBy(() -> execute(next, "EXECUTE mine")).hasMessageContaining("not found");
            }
        } finally {
            server.stop();
        }
    }

    @Test
    void aGlobalTemporaryTableOutlivesTheResetOfTheSessionThatMadeIt() throws SQLException {
        JdbcPool pool = start();
        try (Connection handle = pool.getConnection()) {
            execute(handle, "create global temporary table HT_item (id integer not null) TRANSACTIONAL");
        }
        try (Connection next = pool.getConnection()) {
            assertThat(query(next, "SELECT COUNT(*) FROM HT_item")).isEqualTo("0");
        }
        assertThat(resets(pool).count()).isOne();
        assertThat(pool.pool().statistics().connects()).isOne();
    }
}
