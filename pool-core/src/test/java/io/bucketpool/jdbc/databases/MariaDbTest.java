package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MariaDbTest extends MySqlFamilyContract {
    @AutoClose
    private static MariaDb server;

    @BeforeAll
    static void launch() {
        server = MariaDb.launch("--max-password-errors=5");
    }

    @Override
    DatabaseServer server() {
        return server;
    }

    @Override
    Class<? extends Connection> driverConnection() {
        return org.mariadb.jdbc.Connection.class;
    }

    @Override
    String xaDataSourceClass() {
        return "org.mariadb.jdbc.MariaDbDataSource";
    }

    @Override
    String schemaTerm() {
        return "useCatalogTerm=Schema";
    }

    @Override
    String timeoutState() {
        return "70100";
    }

    @Test
    void anErrorThatTheDriverCallsAConnectionErrorKeepsTheConnection() throws SQLException {
        JdbcPool pool = start();
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            assertThatThrownBy(() -> execute(handle, "SIGNAL SQLSTATE '45000'"))
                    .isInstanceOf(SQLTransientConnectionException.class);
        }
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void aWrongPasswordCostsOneLoginAndAChangedOneIsTriedAtOnce(@TempDir Path folder) throws Exception {
        execute(outside, "GRANT SELECT ON item TO " + database + " IDENTIFIED BY 'right'");
        Path file = Files.writeString(folder.resolve("password"), "wrong");
        JdbcPool pool = pools.startAsShipped(
                server.url(database), "user", database, "passwordFile", file.toString(), "borrowTimeoutMillis", "3s");

        assertThatThrownBy(pool::getConnection).hasMessageContaining("Access denied");
        assertThat(pool.pool().statistics().connectFailures()).isOne();

        Files.writeString(file, "right");
        Pools.useFullCapacity(pool);
    }

    @Test
    void theUnreadRowsOfAStreamAreSkippedAndNotLoaded() throws SQLException {
        JdbcPool pool = start();
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        Statement stream = handle.createStatement();
        stream.setFetchSize(10);
        stream.executeQuery("SELECT REPEAT('x', 1000) FROM seq_1_to_50000").next();
        handle.createStatement();
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();

        handle.close();

        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                .as("bytes, of 50 MB")
                .isLessThan(5_000_000);
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    @Test
    void cancellingCostsOneLoginHoweverManyStatementsAreOpen() throws SQLException {
        String logins =
                "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'CONNECTIONS'";
        try (TestLease lease = TestLease.on(start())) {
            Connection handle = lease.newHandle();
            for (int i = 0; i < 10; i++) {
                handle.createStatement();
            }
            int before = Integer.parseInt(query(outside, logins));
            assertThat(lease.physical().cancelStatements(Duration.ofSeconds(30)))
                    .isTrue();
            assertThat(Integer.parseInt(query(outside, logins))).isEqualTo(before + 1);
        }
    }
}
