package io.bucketpool.jdbc.modes;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.io.InputStream;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Where deferring a switch would be wrong, and what happens when a deferred one fails. */
@Timeout(120)
class DeferralTest {
    @AutoClose
    private static final Servers SERVERS = new Servers();

    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private Connection outside;

    private DatabaseServer server;
    private String database;

    @ParameterizedTest
    @EnumSource
    void aSwitchThatCannotBeSentFailsEveryCallThatNeedsIt(Brand brand) throws Exception {
        create(brand);
        try (Relay relay = Relay.to(server.port())) {
            JdbcPool pool = pools.start(Brand.url(server, relay.port(), database));
            serializableTransaction(pool);
            try (Connection handle = pool.getConnection()) {
                relay.reset();
                handle.setTransactionIsolation(handle.getTransactionIsolation());
                assertThat(Inside.hasDeferred(handle)).isTrue();
                for (int i = 0; i < 2; i++) {
                    assertThatThrownBy(handle::createStatement).isInstanceOf(SQLException.class);
                }
                assertThatThrownBy(() -> handle.setReadOnly(false)).isInstanceOf(SQLException.class);
            }
            serializableTransaction(pool);
            assertThat(pool.pool().statistics().connects()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MARIADB, mariadb, &sessionVariables=completion_type=1",
        "MYSQL, mysql, &sessionVariables=completion_type=1",
        "MYSQL, mysql, &useLocalTransactionState=true",
        "MYSQL, mariadb, &allowPublicKeyRetrieval=true",
        "MYSQL, p6spy:mysql, ''",
        "MYSQL, mysql:loadbalance, ''"
    })
    void aSessionWhoseCommitMayLeaveSomethingIsSwitchedBackAtOnce(Brand brand, String scheme, String options)
            throws SQLException {
        create(brand);
        execute(outside, "CREATE TABLE plain (id INT) ENGINE = MyISAM");
        execute(outside, "SET lock_wait_timeout = 2");
        JdbcPool pool =
                pools.start(SERVERS.url(brand, database).replaceFirst("^jdbc:\\w+", "jdbc:" + scheme) + options);
        for (int i = 0; i < 3; i++) {
            try (Connection handle = pool.getConnection()) {
                assertThat(query(Inside.driver(handle), "SELECT @@autocommit")).isEqualTo("1");
                handle.setAutoCommit(false);
                query(handle, "SELECT COUNT(*) FROM plain");
                handle.commit();
                handle.setAutoCommit(true);
                execute(outside, "LOCK TABLES plain WRITE");
                execute(outside, "UNLOCK TABLES");
            }
        }
    }

    @Test
    void behindAProxyThatPoolsTransactionsAnotherClientNeverFindsTheIsolation() throws Exception {
        create(Brand.POSTGRESQL);
        try (PgBouncer proxy = new PgBouncer((Postgres) server, "transaction", "default_pool_size = 1")) {
            String url = Brand.url(server, proxy.port(), database) + "&prepareThreshold=0";
            serializableTransaction(pools.start(url));
            try (Connection other = pools.start(url).getConnection()) {
                assertThat(query(other, "SHOW transaction_isolation")).isEqualTo("read committed");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void withNoResetTheNextBorrowerIsToldTheIsolationThatSqlHasLeft(Brand brand) throws SQLException {
        create(brand);
        JdbcPool pool = pools.start(SERVERS.url(brand, database), "sessionReset", "never");
        serializableTransaction(pool);
        int usual;
        try (Connection handle = pool.getConnection()) {
            usual = handle.getTransactionIsolation();
            String set = brand == Brand.POSTGRESQL ? "SET SESSION CHARACTERISTICS AS" : "SET SESSION";
            execute(handle, set + " TRANSACTION ISOLATION LEVEL SERIALIZABLE");
        }
        try (Connection handle = pool.getConnection()) {
            assertThat(handle.getTransactionIsolation()).isEqualTo(TRANSACTION_SERIALIZABLE);
            handle.setTransactionIsolation(usual);
            assertThat(Inside.driver(handle).getTransactionIsolation()).isEqualTo(usual);
        }
    }

    @Test
    void aReloadOfTheServersConfigurationIsSeenAndCanBeOverruled() throws SQLException {
        create(Brand.POSTGRESQL);
        JdbcPool pool = pools.start(SERVERS.url(Brand.POSTGRESQL, database));
        serializableTransaction(pool);
        try (Connection handle = pool.getConnection()) {
            execute(handle, "SET app.tenant = 'so that the session is reset'");
        }
        try (Connection handle = pool.getConnection()) {
            reloadIsolation("'repeatable read'");
            await().until(() -> handle.getTransactionIsolation() == TRANSACTION_REPEATABLE_READ);
            handle.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            assertThat(query(handle, "SHOW transaction_isolation")).isEqualTo("read committed");
        } finally {
            reloadIsolation("DEFAULT");
        }
    }

    @Test
    void statementsThatWereCachedForASchemaChosenOnTheDriversConnectionDoNotFailTheNextBorrower() throws SQLException {
        create(Brand.POSTGRESQL);
        execute(outside, "CREATE SCHEMA other; CREATE TABLE other.item (id INT, more INT)");
        JdbcPool pool = pools.start(SERVERS.url(Brand.POSTGRESQL, database) + "&prepareThreshold=1");
        for (int columns : new int[] {2, 1, 2, 1}) {
            try (Connection handle = pool.getConnection()) {
                if (columns == 2) {
                    ((Connection) handle.unwrap(PGConnection.class)).setSchema("other");
                }
                // In a transaction, where the driver cannot quietly prepare it again.
                handle.setAutoCommit(false);
                execute(handle, "SELECT 1");
                try (PreparedStatement cached = handle.prepareStatement("SELECT * FROM item")) {
                    assertThat(cached.executeQuery().getMetaData().getColumnCount())
                            .isEqualTo(columns);
                }
            }
        }
        assertThat(pool.pool().statistics().connects()).isOne();
    }

    @Test
    void aCommitThatMariaDbsDriverTakesForNeedlessIsMadeByTheSwitchToAutocommit() throws SQLException {
        create(Brand.MARIADB);
        execute(outside, "INSERT INTO item VALUES (1), (2), (3)");
        JdbcPool pool = pools.start(SERVERS.url(Brand.MARIADB, database));
        serializableTransaction(pool);
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            try (Statement statement = handle.createStatement()) {
                statement.setFetchSize(1);
                statement.executeQuery("SELECT * FROM item FOR UPDATE").next();
                handle.commit();
            }
            handle.setAutoCommit(true);
            assertThat(query(outside, "SELECT id FROM item WHERE id = 1 FOR UPDATE NOWAIT"))
                    .isEqualTo("1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCheckKeepsItsTimeoutOnASilentNetworkThoughASwitchIsWaiting(Brand brand) throws Exception {
        create(brand);
        try (Relay relay = Relay.to(server.port())) {
            JdbcPool pool = pools.start(Brand.url(server, relay.port(), database));
            serializableTransaction(pool);
            try (Connection handle = pool.getConnection()) {
                relay.silence();
                handle.setNetworkTimeout(Runnable::run, 60_000);
                Future<Boolean> valid = Pools.inBackground(() -> handle.isValid(1));
                assertThat(valid.get(30, SECONDS)).isFalse();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lettingGoOfALargeObjectAfterItsTransactionOpensNoOther(boolean byItsStream) throws Exception {
        create(Brand.POSTGRESQL);
        String object = query(outside, "SELECT lo_from_bytea(0, 'text')");
        JdbcPool pool = pools.start(SERVERS.url(Brand.POSTGRESQL, database));
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                handle.setReadOnly(true);
                handle.setAutoCommit(false);
                Blob blob;
                InputStream stream;
                try (Statement statement = handle.createStatement()) {
                    ResultSet row = statement.executeQuery("SELECT " + object + "::oid");
                    row.next();
                    blob = row.getBlob(1);
                    stream = blob.getBinaryStream();
                }
                handle.commit();
                handle.setAutoCommit(true);
                handle.setReadOnly(false);
                assertThatThrownBy(byItsStream ? stream::close : blob::free)
                        .hasStackTraceContaining("large-object descriptor");
                execute(handle, "INSERT INTO item VALUES (" + i + ")");
            }
        }
        assertThat(Sql.items(outside)).isEqualTo(2);
    }

    /** Whichever comes first, the row is committed: by the switch, or by itself. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void aWriteThatRacesTheSwitchToAutocommitIsStored(Brand brand) throws Exception {
        create(brand);
        JdbcPool pool = pools.start(SERVERS.url(brand, database), "autoCommit", "false");
        int races = 500;
        for (int race = 0; race < races; race++) {
            String insert = "INSERT INTO item VALUES (" + race + ")";
            CyclicBarrier start = new CyclicBarrier(2);
            try (Connection handle = pool.getConnection()) {
                Future<?> writer = Pools.inBackground(() -> {
                    start.await();
                    execute(handle, insert);
                    return null;
                });
                start.await();
                for (int spins = race * 20; spins > 0; spins--) {
                    Thread.onSpinWait();
                }
                handle.setAutoCommit(true);
                writer.get();
            }
        }
        assertThat(Sql.items(outside)).isEqualTo(races);
    }

    private void create(Brand brand) throws SQLException {
        server = SERVERS.of(brand);
        database = SERVERS.newDatabase(brand);
        outside = server.connect(database);
        execute(outside, "CREATE TABLE item (id INT PRIMARY KEY)");
    }

    private void reloadIsolation(String level) throws SQLException {
        execute(outside, "ALTER SYSTEM SET default_transaction_isolation = " + level);
        execute(outside, "SELECT pg_reload_conf()");
    }

    /** Twice, since a session's first switch to each value is never deferred. */
    private static void serializableTransaction(JdbcPool pool) throws SQLException {
        for (int i = 0; i < 2; i++) {
            try (Connection handle = pool.getConnection()) {
                int before = handle.getTransactionIsolation();
                handle.setTransactionIsolation(TRANSACTION_SERIALIZABLE);
                handle.setAutoCommit(false);
                Sql.items(handle);
                handle.commit();
                handle.setAutoCommit(true);
                handle.setTransactionIsolation(before);
            }
        }
    }
}
