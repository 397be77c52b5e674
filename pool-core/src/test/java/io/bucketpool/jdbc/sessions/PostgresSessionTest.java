package io.bucketpool.jdbc.sessions;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class PostgresSessionTest extends SessionContract {
    private static final String DATABASE = "sessions";

    @AutoClose
    private static Postgres postgres;

    @BeforeAll
    void launch() throws SQLException {
        postgres = Postgres.launch();
        postgres.createDatabase(DATABASE);
        outside = postgres.connect(DATABASE);
        execute(outside, """
                CREATE TABLE item (id INT PRIMARY KEY);
                CREATE SCHEMA other;
                CREATE TABLE other.item (id INT, more INT);
                CREATE ROLE restricted;
                CREATE ROLE tenant;
                GRANT ALL ON item, other.item TO PUBLIC;
                GRANT ALL ON SCHEMA other TO PUBLIC;
                CREATE FUNCTION enter(text) RETURNS text RETURN set_config('app.tenant', $1, false);
                CREATE FUNCTION other.lower(text) RETURNS text RETURN set_config('role', 'tenant', false);
                CREATE FUNCTION run(sql text) RETURNS text LANGUAGE plpgsql AS 'BEGIN EXECUTE sql; RETURN 1; END';
                CREATE FUNCTION take_lock() RETURNS text RETURN pg_advisory_lock(5)::text;
                CREATE FUNCTION store() RETURNS int LANGUAGE sql AS 'INSERT INTO item VALUES (9) RETURNING id';
                CREATE PROCEDURE entering() LANGUAGE sql AS 'SET app.tenant = ''called''';
                """);
    }

    @Override
    JdbcPool start(String... settings) {
        return startAt(postgres.port(), settings);
    }

    private JdbcPool startAt(int port, String... settings) {
        return pools.start(
                postgres.url(port, DATABASE),
                Stream.concat(Stream.of("user", postgres.user(), "password", postgres.password()), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Stream<List<String>> setUps() {
        return Stream.of(
                List.of(),
                List.of("driverProperties", "preparedStatementCacheQueries=0;preferQueryMode=simple"),
                List.of(
                        "driverProperties",
                        "prepareThreshold=1;ApplicationName=it's é;options=-c work_mem=7MB -c app.tenant=login",
                        "schema",
                        "public",
                        "transactionIsolation",
                        "REPEATABLE_READ",
                        "connectSql",
                        "SET ROLE restricted; SET lock_timeout = 7000; PREPARE own AS SELECT 1; LISTEN mine"),
                List.of("xaDataSourceClass", "org.postgresql.xa.PGXADataSource", "connectionLimit", "2"));
    }

    @Override
    RandomBorrower.Vocabulary vocabulary() {
        return new RandomBorrower.Vocabulary(
                List.of(
                        "SET ROLE tenant",
                        "SET SESSION AUTHORIZATION tenant",
                        "SET search_path TO other && SELECT * FROM item WHERE id > 0",
                        "SET SCHEMA 'other'",
                        "SET app.tenant = 'alpha'",
                        "SET SESSION statement_timeout = 9000",
                        "SET TIME ZONE 'Asia/Tokyo'",
                        "SET application_name = 'mine'",
                        "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE",
                        "SET default_transaction_read_only = on",
                        "SET standard_conforming_strings = off",
                        "EXPLAIN ANALYZE CREATE TEMP TABLE scratch AS SELECT 1",
                        "RESET ALL",
                        "DISCARD ALL",
                        "DEALLOCATE ALL",
                        "UPDATE pg_settings SET setting = '9999' WHERE name = 'work_mem'",
                        "CREATE TEMP TABLE item (a TEXT, b TEXT)",
                        "CREATE TABLE pg_temp.scratch (a INT)",
                        "SELECT 1 AS a INTO TEMPORARY scratch",
                        "CREATE FUNCTION pg_temp.f() RETURNS INT RETURN 1",
                        "DECLARE rest CURSOR WITH HOLD FOR SELECT 1",
                        "PREPARE mine AS SELECT 1",
                        "LISTEN news && NOTIFY news",
                        "CALL entering()",
                        "DO $$BEGIN~PERFORM~enter('done');END$$",
                        "EXPLAIN ANALYZE SELECT enter ( 'explained' )"),
                List.of(
                        "SET_CONFIG ( 'app.tenant' , 'beta' , FALSE )",
                        "pg_catalog . SET_CONFIG ( 'role' , 'tenant' , NOT TRUE )",
                        "\"set_config\" ( 'work_mem' , '9MB' , 'f' )",
                        "ENTER ( 'gamma' )",
                        "U&\"\\0065nter\" ( 'delta' )",
                        "public . enter ( '\\' )",
                        "other . LOWER ( 'a' )",
                        "RUN ( 'PREPARE~hidden~AS~SELECT~1' )",
                        "PG_ADVISORY_LOCK ( 1 ) :: text",
                        "PG_TRY_ADVISORY_LOCK_SHARED ( 1 , 2 ) :: text",
                        "QUERY_TO_XML ( 'SELECT~enter(''xml'')' , TRUE , TRUE , '' ) :: text"),
                List.of(
                        "INSERT INTO item ( id ) VALUES ( 1 ) ON CONFLICT ( id ) DO NOTHING",
                        "UPDATE item SET id = id WHERE id IN ( 1 , 2 )",
                        "DELETE FROM public . item",
                        "SET LOCAL work_mem = '5MB'",
                        "SHOW work_mem",
                        "NOTIFY nobody"),
                List.of(
                        "LOWER ( 'enter(1);SET~ROLE~x' )",
                        "COALESCE ( $q$~';~SET~ROLE~x;~--$q$ , NULL )",
                        "CAST ( NOW ( ) AS VARCHAR ( 30 ) )",
                        "SET_CONFIG ( 'app.tenant' , 'local' , TRUE )",
                        "PG_TRY_ADVISORY_XACT_LOCK ( 3 ) :: text"),
                List.of(
                        "SELECT {}",
                        "VALUES ( {} )",
                        "( SELECT E'\\'' , {} AS \"a'\"\"\" )",
                        "SELECT DISTINCT ON ( 1 ) {}",
                        "WITH named ( a ) AS ( SELECT {} ) SELECT * FROM named",
                        "SELECT * FROM ( SELECT {} ) derived ( a )",
                        "INSERT INTO item SELECT 7 WHERE LENGTH ( {} ) < 0"),
                List.of("\n", "\t", "\r\n", "/**/", "/* ' */", "/* /* \" */ f( */", " -- it's; $$\n", " --\r"));
    }

    @Override
    Map<String, String> state(Connection driver) throws SQLException {
        Map<String, String> state = new TreeMap<>();
        collect(driver, """
                SELECT name, setting FROM pg_settings WHERE context IN ('user', 'superuser') AND name !~ '^(transaction_|plpgsql)'
                UNION ALL SELECT 'who', current_user || session_user
                UNION ALL SELECT 'tenant', coalesce(current_setting('app.tenant', true), '')
                UNION ALL SELECT 'table ' || relname, '' FROM pg_class WHERE relnamespace = pg_my_temp_schema()
                UNION ALL SELECT 'function ' || proname, '' FROM pg_proc WHERE proname = 'f'
                UNION ALL SELECT 'lock ' || objid, '' FROM pg_locks WHERE locktype = 'advisory' AND objid <> 3
                UNION ALL SELECT 'cursor ' || name, '' FROM pg_cursors WHERE is_holdable
                UNION ALL SELECT 'prepared ' || name, '' FROM pg_prepared_statements WHERE from_sql
                UNION ALL SELECT 'listens ' || pg_listening_channels(), ''
                """, state);
        state.put("heard", String.valueOf(driver.unwrap(PGConnection.class).getNotifications().length));
        return state;
    }

    @Override
    String setTenantSql(String tenant) {
        return "SELECT set_config('app.tenant', '" + tenant + "', false)";
    }

    @Override
    String tenantSql() {
        return "SELECT current_setting('app.tenant', true)";
    }

    @Override
    void loseTransaction(Connection handle) {
        assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)")).hasMessageContaining("duplicate key");
    }

    @Test
    void aTransactionThatSqlBeganCannotBeCommittedOnceItIsLost() throws SQLException {
        try (Connection handle = start().getConnection()) {
            Statement batch = handle.createStatement();
            batch.addBatch("BEGIN");
            batch.addBatch("INSERT INTO item VALUES (1)");
            batch.executeBatch();
            loseTransaction(handle);
            assertThatThrownBy(() -> execute(handle, "END")).hasFieldOrPropertyWithValue("SQLState", "40000");
            execute(handle, "INSERT INTO item VALUES (2)");
        }
        assertThat(query(outside, "SELECT SUM(id) FROM item")).isEqualTo("2");
    }

    @Test
    void aResetKeepsTheDriversCachedStatements() throws SQLException {
        JdbcPool pool = start();
        for (int i = 0; i < 20; i++) {
            try (Connection handle = pool.getConnection();
                    PreparedStatement cached = handle.prepareStatement("SELECT COUNT(*) FROM item")) {
                execute(handle, setTenantSql("alpha"));
                cached.execute();
            }
        }
        try (Connection handle = pool.getConnection()) {
            String runs =
                    "SELECT generic_plans FROM pg_prepared_statements WHERE statement = 'SELECT COUNT(*) FROM item'";
            assertThat(query(handle, runs)).as("all from the fifth on").isEqualTo("16");
        }
    }

    @Test
    void aCachedStatementOutlivesATableThatHidItsOwn() throws SQLException {
        JdbcPool pool = start("driverProperties", "prepareThreshold=1", "autoCommit", "false");
        for (String first : List.of("CREATE TEMP TABLE item (a TEXT, b TEXT)", "SELECT 1", "other", "SELECT 1")) {
            try (Connection handle = pool.getConnection()) {
                if (first.equals("other")) {
                    handle.setSchema(first);
                } else {
                    execute(handle, first);
                }
                int columns = handle.prepareStatement("SELECT * FROM item")
                        .executeQuery()
                        .getMetaData()
                        .getColumnCount();
                assertThat(columns).isEqualTo(first.equals("SELECT 1") ? 1 : 2);
                handle.commit();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT pg_advisory_lock(5)", "SELECT take_lock()"})
    void aLockEndsWithItsBorrowAndTheLogSaysSoOnce(String sql) throws SQLException {
        JdbcPool pool = start();
        try (LogCapture log = new LogCapture()) {
            try (Connection handle = pool.getConnection()) {
                execute(handle, sql);
                execute(handle, "SELECT pg_advisory_unlock(5)");
            }
            assertThat(log.warnings()).isEmpty();
            for (int i = 0; i < 4; i++) {
                try (Connection handle = pool.getConnection()) {
                    execute(handle, sql);
                }
                assertThat(query(outside, "SELECT pg_try_advisory_xact_lock(5)"))
                        .isEqualTo("t");
            }
            assertThat(log.warnings()).singleElement().asString().contains("held a lock", sql.replace('5', '?'));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "never"})
    void aReturnSqlThatResetsTheRoleLeavesTheOneThatConnectSqlChose(String mode) throws SQLException {
        JdbcPool pool =
                start("sessionReset", mode, "connectSql", "SET ROLE restricted", "returnSql", "RESET ROLE; RESET ALL");
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, "SELECT current_user")).isEqualTo("restricted");
            }
        }
    }

    @Test
    void aMigrationsTimeoutDoesNotStayInThePool(@TempDir Path scripts) throws Exception {
        Files.writeString(scripts.resolve("V1__slow.sql"), "SET statement_timeout = '9s'; CREATE TABLE made (a INT);");
        try (BucketDataSource source = new BucketDataSource()) {
            source.setUrl(postgres.createDatabase("migrated"));
            source.setUser(postgres.user());
            source.setPassword(postgres.password());
            source.setMaxPoolSize(2);
            Flyway.configure()
                    .dataSource(source)
                    .locations("filesystem:" + scripts)
                    .load()
                    .migrate();

            try (Connection one = source.getConnection();
                    Connection other = source.getConnection()) {
                assertThat(query(one, "SELECT COUNT(*) FROM made")).isEqualTo("0");
                assertThat(List.of(query(one, "SHOW statement_timeout"), query(other, "SHOW statement_timeout")))
                        .containsOnly("0");
            }
        }
    }

    @Test
    void readOnlyRefusesAWriteUnderAutocommitHoweverItIsAskedFor() throws SQLException {
        try (Connection configured = start("readOnly", "true").getConnection();
                Connection byDriver = start("driverProperties", "readOnly=true").getConnection();
                Connection asked = start().getConnection()) {
            asked.setReadOnly(true);
            configured.setReadOnly(false);
            configured.setReadOnly(true);
            assertThatThrownBy(() -> execute(configured, "SELECT store()")).hasMessageContaining("read-only");
            for (Connection handle : List.of(byDriver, asked)) {
                assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                        .hasMessageContaining("read-only");
            }
        }
        assertThat(query(outside, "SELECT COUNT(*) FROM item")).isEqualTo("0");
    }

    @Test
    void behindAProxyThatPoolsSessionsTheyAreReset() throws Exception {
        try (PgBouncer proxy = new PgBouncer(postgres, "session")) {
            JdbcPool pool = startAt(proxy.port(), "driverProperties", "ApplicationName=shop");
            try (Connection handle = pool.getConnection()) {
                execute(handle, setTenantSql("alpha"));
            }
            try (Connection next = pool.getConnection()) {
                assertThat(query(next, tenantSql())).isEmpty();
                assertThat(query(next, "SHOW application_name")).isEqualTo("shop");
            }
            assertThat(resets(pool).problem()).isEmpty();
            assertThat(pool.pool().statistics().connects()).isOne();
        }
    }

    /** After a control connection's login, a whole bucket connects at once. The delay keeps any further login behind the bucket. */
    @Test
    void soTheyAreWhereTheFirstBucketFillsTheProxy() throws Exception {
        try (PgBouncer proxy = new PgBouncer(postgres, "session", "default_pool_size = 5");
                Relay relay = Relay.to(proxy.port())) {
            relay.delayNew(Duration.ofSeconds(1));
            JdbcPool pool = startAt(
                    relay.port(),
                    "borrowTimeoutMillis",
                    "30s",
                    "sharedLimit",
                    "4",
                    "bucketSize",
                    "4",
                    "maxPoolSize",
                    "4",
                    "connectionLimit",
                    "5");
            List<Connection> held = new ArrayList<>();
            while (held.size() < 4) {
                held.add(pool.getConnection());
            }
            for (Connection handle : held) {
                execute(handle, setTenantSql("alpha"));
                handle.close();
            }

            Pools.useFullCapacity(pool);

            assertThat(pool.pool().statistics().connects()).isEqualTo(4);
        }
    }

    @Test
    void aConnectThatTakesTheProxysLastSessionServesItsBorrower() throws Exception {
        try (PgBouncer proxy = new PgBouncer(postgres, "session", "default_pool_size = 1")) {
            JdbcPool pool = startAt(proxy.port(), "borrowTimeoutMillis", "30s");
            try (Connection handle = pool.getConnection()) {
                execute(handle, setTenantSql("alpha"));
            }
            try (Connection next = pool.getConnection()) {
                assertThat(query(next, tenantSql())).isNullOrEmpty();
            }
        }
    }

    /** Such a proxy never gives two users the same session, so they would seem to have one each. */
    @Test
    void aRotationDuringTheFirstConnectDoesNotHideAProxyThatPoolsTransactions() throws Exception {
        execute(outside, "CREATE USER rotated PASSWORD 'pw-next'");
        try (PgBouncer proxy = new PgBouncer(postgres, "transaction", "auth_user = " + postgres.user());
                Relay relay = Relay.to(proxy.port())) {
            relay.delayNew(Duration.ofSeconds(1));
            JdbcPool pool = startAt(relay.port(), "connectionLimit", "4");

            Pools.rotateCredentials(pool, "rotated", "pw-next");

            try (Connection handle = pool.getConnection()) {
                execute(handle, "SET app.tenant = 'alpha'");
            }
            assertThat(resets(pool).problem()).contains("SET LOCAL");
        }
    }

    /** The proxy takes seven sessions in turn, so that no two transactions running reach the same one. */
    @Test
    void behindAProxyThatPoolsTransactionsAChangeOfSchemaOrIsolationCostsNoConnection() throws Exception {
        try (PgBouncer proxy = new PgBouncer(postgres, "transaction", "server_round_robin = 1")) {
            JdbcPool pool = startAt(
                    proxy.port(), "driverProperties", "prepareThreshold=0", "connectionLimit", "8", "maxPoolSize", "8");
            List<Connection> held = new ArrayList<>();
            while (held.size() < 7) {
                Connection handle = pool.getConnection();
                held.add(handle);
                handle.setAutoCommit(false);
                handle.setSchema("first");
                execute(handle, "SELECT 1");
            }
            for (Connection handle : held) {
                handle.commit();
            }
            for (Connection handle : held) {
                handle.close();
            }

            for (int i = 0; i < 400; i++) {
                try (Connection handle = pool.getConnection()) {
                    handle.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                    handle.setAutoCommit(false);
                    handle.setSchema("tenant" + i % 3);
                    assertThat(query(handle, "SHOW search_path")).isEqualTo("tenant" + i % 3);
                    handle.commit();
                }
            }

            assertThat(pool.pool().statistics().connects()).isBetween(7L, 8L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void behindAProxyThatPoolsTransactionsNothingReachesAnotherClientsSession(String mode) throws Exception {
        try (PgBouncer proxy = new PgBouncer(postgres, "transaction");
                LogCapture log = new LogCapture();
                Connection client = DriverManager.getConnection(
                        postgres.url(proxy.port(), DATABASE), postgres.user(), postgres.password())) {
            execute(client, "SET work_mem = '9MB'");
            JdbcPool pool = startAt(proxy.port(), "sessionReset", mode, "readOnly", "true");
            try (Connection handle = pool.getConnection()) {
                execute(handle, "SELECT set_config('app.tenant', 'alpha', true)");
                assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                        .hasMessageContaining("read-only");
            }
            assertThat(resets(pool).problem()).isEmpty();
            for (int i = 0; i < 2; i++) {
                try (Connection handle = pool.getConnection()) {
                    execute(handle, "SET app.tenant = 'alpha'");
                }
            }

            assertThat(query(client, "SHOW work_mem")).isEqualTo("9MB");
            execute(client, "INSERT INTO item VALUES (2)");
            assertThat(resets(pool).count()).isZero();
            assertThat(resets(pool).problem()).contains("SET LOCAL", "SET app.tenant = ?");
            assertThat(log.warnings()).singleElement().asString().contains("SET LOCAL");
        }
    }
}
