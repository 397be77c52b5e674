package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MySqlTest extends MySqlFamilyContract {
    @AutoClose
    private static MySql server;

    @BeforeAll
    static void launch() {
        server = MySql.launch();
    }

    @Override
    DatabaseServer server() {
        return server;
    }

    @Override
    Class<? extends Connection> driverConnection() {
        return com.mysql.cj.jdbc.JdbcConnection.class;
    }

    @Override
    String xaDataSourceClass() {
        return "com.mysql.cj.jdbc.MysqlXADataSource";
    }

    @Override
    String schemaTerm() {
        return "databaseTerm=SCHEMA";
    }

    @Override
    String timeoutState() {
        return null;
    }

    @Test
    void aRollbackUnderAutocommitKeepsTheConnectionThoughItsStateIsOfClass08() throws SQLException {
        JdbcPool pool = start();
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            assertThatThrownBy(handle::rollback).hasFieldOrPropertyWithValue("SQLState", "08003");
        }
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void aConnectionThatIsRefusedAWriteAsReadOnlyIsReplaced() throws SQLException {
        JdbcPool pool = start();
        long id;
        execute(outside, "SET GLOBAL super_read_only = 1");
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            assertThatThrownBy(() -> execute(handle, "INSERT INTO item VALUES (1)"))
                    .hasFieldOrPropertyWithValue("errorCode", 1290);
        } finally {
            execute(outside, "SET GLOBAL read_only = 0");
        }
        assertThat(Pools.nextId(pool)).isNotEqualTo(id);
    }

    @Test
    void noLimitOfTheLoginStaysOnAReplicasSocket() throws SQLException {
        String host = DatabaseServer.HOST + ":" + server.port();
        String url = "jdbc:mysql:replication://" + host + "," + host + "/" + database;
        try (Connection handle = pools.start(url, "user", server.user(), "password", server.password())
                .getConnection()) {
            handle.setReadOnly(true);
            assertThat(handle.getNetworkTimeout()).isZero();
        }
    }

    @Test
    void aMissingGrantForRecoveryIsNamedAtTheStart() throws SQLException {
        execute(outside, "CREATE USER " + database + " IDENTIFIED BY 'pw-1'");
        execute(outside, "GRANT ALL ON " + database + ".* TO " + database);
        try (LogCapture log = new LogCapture()) {
            Pools.nextId(start("xaDataSourceClass", xaDataSourceClass(), "connectionLimit", "2"));
            assertThat(log.warnings()).isEmpty();
            Pools.nextId(start(
                    "xaDataSourceClass",
                    xaDataSourceClass(),
                    "connectionLimit",
                    "2",
                    "user",
                    database,
                    "password",
                    "pw-1"));
            assertThat(log.warnings()).singleElement().asString().contains("XA_RECOVER_ADMIN");
        }
    }

    @Test
    void aDriverFromDriverPathLeavesNoThreadAndNoLoader() throws Exception {
        Path jar = Path.of(driverConnection()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        WeakReference<ClassLoader> loader = useAndClose(jar);
        await().atMost(Duration.ofSeconds(30)).until(() -> {
            System.gc();
            return loader.get() == null;
        });
    }

    private WeakReference<ClassLoader> useAndClose(Path jar) throws SQLException {
        try (Pools own = new Pools();
                TestLease lease = TestLease.on(own.start(
                        server.url(database),
                        "user",
                        server.user(),
                        "password",
                        server.password(),
                        "driverPath",
                        jar.toString()))) {
            return new WeakReference<>(lease.physical().connection().getClass().getClassLoader());
        }
    }
}
