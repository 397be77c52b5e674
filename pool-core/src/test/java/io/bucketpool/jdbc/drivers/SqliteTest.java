package io.bucketpool.jdbc.drivers;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.items;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real driver that the pool does not know. Here each transaction takes the write lock as it begins, or fails. */
@Timeout(60)
class SqliteTest {
    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private Connection outside;

    private JdbcPool pool;

    @BeforeEach
    void start(@TempDir Path folder) throws SQLException {
        String url = "jdbc:sqlite:" + folder.resolve("shop.db") + "?transaction_mode=IMMEDIATE&busy_timeout=0";
        outside = DriverManager.getConnection(url);
        execute(outside, "CREATE TABLE item (id INT PRIMARY KEY)");
        pool = pools.start(url);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT * FROM item", "PRAGMA table_info(item)", "SELECT * FROM missing"})
    void aReturnUnderAutocommitDoesNotAskForTheWriteLock(String sql) throws SQLException {
        long first = Pools.nextId(pool);
        outside.setAutoCommit(false);
        execute(outside, "INSERT INTO item VALUES (1)");

        try (Connection handle = pool.getConnection()) {
            assertThat(catchThrowable(() -> execute(handle, sql)) != null).isEqualTo(sql.contains("missing"));
        }

        assertThat(Pools.nextId(pool)).isEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "BEGIN", "BEGIN IMMEDIATE", "SAVEPOINT a"})
    void workThatWasLeftOpenIsRolledBackHoweverItBegan(String begin) throws SQLException {
        long first = Pools.nextId(pool);
        try (Connection handle = pool.getConnection()) {
            if (begin.isEmpty()) {
                handle.setAutoCommit(false);
            } else {
                execute(handle, begin);
            }
            execute(handle, "INSERT INTO item VALUES (1)");
        }

        execute(outside, "INSERT INTO item VALUES (2)");
        try (Connection next = pool.getConnection()) {
            assertThat(items(next)).isOne();
            assertThat(Pools.id(next)).isEqualTo(first);
        }
    }
}
