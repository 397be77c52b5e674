package io.bucketpool.jdbc.drivers;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.ibm.db2.jcc.DB2Connection;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.opening.Database;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real drivers of Oracle, SQL Server and Db2, as far as they go without a database. */
@Timeout(60)
class OtherDriversTest {
    private static final String ORACLE = "jdbc:oracle:thin:@//127.0.0.1:%d/orders";
    private static final String SQL_SERVER = "jdbc:sqlserver://127.0.0.1:%d;databaseName=orders";
    private static final String DB2 = "jdbc:db2://127.0.0.1:%d/orders:currentSchema=SHOP;securityMechanism=3;";

    @AutoClose
    private final Pools pools = new Pools();

    /** All at once, since each takes the five seconds that a login gets at the least. */
    @Test
    void eachStartsWithItsCacheOnAndGivesUpALoginThatGetsNoReply() throws Exception {
        Map<String, String> xaClasses = Map.of(
                ORACLE, "oracle.jdbc.xa.client.OracleXADataSource",
                SQL_SERVER, "com.microsoft.sqlserver.jdbc.SQLServerXADataSource",
                DB2, "com.ibm.db2.jcc.DB2XADataSource");
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
            List<Future<Throwable>> logins = new ArrayList<>();
            xaClasses.forEach((pattern, xaClass) -> Stream.of("", xaClass)
                    .map(chosen -> settings(pattern.formatted(silent.getLocalPort()), chosen))
                    .forEach(settings -> logins.add(Pools.inBackground(() -> logIn(settings)))));

            for (Future<Throwable> login : logins) {
                assertThat(login.get(20, SECONDS))
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e -> assertThat(e.getSQLState()).as("%s", e).startsWith("08"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:db2://db:port/orders:password=marker;",
                "jdbc:db2://db/orders:password=marker;colour=red;",
                "jdbc:db2://db/orders:marker"
            })
    void aDb2UrlThatItsDataSourceCannotTakeIsRefusedWithoutItsSecret(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pools.startAsShipped(
                        url, "xaDataSourceClass", "com.ibm.db2.jcc.DB2XADataSource", "minBuckets", "0"))
                .withMessageContainingAll("url", "refused")
                .withMessageNotContaining("marker");
    }

    /** The names are those that the drivers give, and the codes are from their manuals. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Oracle JDBC driver                        | 600 1012 1014 1035 1094 2396 2399 3106 3111 3135 17447 | 16000 | 1     | 1017
            Microsoft JDBC Driver 13.6 for SQL Server | 596                                                    | 3906  | 2627  | 18456
            IBM Data Server Driver for JDBC and SQLJ  | -4499 -30108 -1224                                     | -1773 | -4470 | -30082
            """)
    void errorsAreJudgedByTheirCodes(String name, String fatal, int readOnly, int harmless, int refusedLogin)
            throws SQLException {
        try (FakeDriver driver = new FakeDriver()) {
            driver.on("DatabaseMetaData.getDriverName", arguments -> name);
            JdbcPool pool = pools.start(driver.url);

            for (String code : fatal.split(" ")) {
                assertThat(survives(pool, driver, Integer.parseInt(code)))
                        .as(code)
                        .isFalse();
            }
            assertThat(survives(pool, driver, readOnly)).isFalse();
            assertThat(survives(pool, driver, harmless)).isTrue();
            Dialect dialect = Dialects.of(driver.make(Connection.class));
            assertThat(dialect.isLoginRefusal(new SQLException("", "72000", refusedLogin)))
                    .isTrue();
            assertThat(dialect.isLoginRefusal(new SQLException("", "72000", harmless)))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT 1                       | false
            /* tag */ UPDATE t SET a = 1;  | false
            SELECT 1 BEGIN TRAN            | true
            INSERT INTO t EXEC fill        | true
            my_procedure 1                 | true
            """)
    void sqlServerIsSentARollbackOnlyIfATransactionMayBeOpen(String sql, boolean rolledBack) throws SQLException {
        try (FakeDriver driver = new FakeDriver()) {
            driver.on("DatabaseMetaData.getDriverName", arguments -> "Microsoft JDBC Driver 13.6 for SQL Server");
            try (Connection handle = pools.start(driver.url).getConnection()) {
                driver.calls.clear();
                Sql.execute(handle, sql);
            }
            assertThat(driver.calls.contains("Connection.rollback")).isEqualTo(rolledBack);
            assertThat(driver.calls.contains("Connection.setAutoCommit")).isEqualTo(rolledBack);
        }
    }

    @Test
    void db2sDriverHasTheCallThatShowsAnOpenTransaction() throws SQLException {
        try (FakeDriver driver = new FakeDriver()) {
            driver.on("DB2Connection.isInDB2UnitOfWork", arguments -> true);
            driver.on("DB2Connection.getAutoCommit", arguments -> false);
            driver.on("DB2Connection.unwrap", arguments -> driver.make(DB2Connection.class));

            assertThat(TransactionRules.DB2.isOpen(driver.make(DB2Connection.class)))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Oracle JDBC driver                        | auto   | ALTER SESSION SET CURRENT_SCHEMA = a | true
            Oracle JDBC driver                        | never  | ALTER SESSION SET CURRENT_SCHEMA = a | false
            Oracle JDBC driver                        | auto   | SELECT total(1) FROM DUAL            | false
            Microsoft JDBC Driver 13.6 for SQL Server | auto   | USE other                            | true
            IBM Data Server Driver for JDBC and SQLJ  | auto   | SET SCHEMA other                     | true
            IBM Data Server Driver for JDBC and SQLJ  | always | VALUES 1                             | true
            Some other driver                         | auto   | SET ROLE admin                       | false
            """)
    void aSessionThatCannotBeResetIsReplacedAfterSqlThatPlainlyChangesIt(
            String name, String mode, String sql, boolean replaced) throws SQLException {
        try (FakeDriver driver = new FakeDriver()) {
            driver.on("DatabaseMetaData.getDriverName", arguments -> name);
            JdbcPool pool = pools.start(driver.url, "sessionReset", mode);
            long id;
            try (Connection handle = pool.getConnection()) {
                id = Pools.id(handle);
                Sql.execute(handle, sql);
            }
            assertThat(Pools.nextId(pool) != id).isEqualTo(replaced);
        }
    }

    private static boolean survives(JdbcPool pool, FakeDriver driver, int code) throws SQLException {
        driver.fail("Statement.execute", new SQLException("", "72000", code));
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            assertThatThrownBy(() -> Sql.execute(handle, "")).isInstanceOf(SQLException.class);
        }
        return Pools.nextId(pool) == id;
    }

    private static JdbcSettings settings(String url, String xaClass) {
        String properties = Dialects.ofUrl(url).statementCache(50).entrySet().stream()
                .map(Object::toString)
                .collect(joining(";"));
        return JdbcSettings.parse(Map.of(
                "poolName",
                "other",
                "url",
                url,
                "user",
                "app",
                "password",
                "pw-1",
                "xaDataSourceClass",
                xaClass,
                "driverProperties",
                properties + (url.contains("oracle") ? ";oracle.jdbc.ReadTimeout=60000" : "")));
    }

    private static Throwable logIn(JdbcSettings settings) {
        try (Database database = new Database(settings, ApplicationServer.NO_SERVER, settings.newSecrets())) {
            return catchThrowable(() -> database.connect("", database.credentials(), Duration.ofSeconds(1)));
        }
    }
}
