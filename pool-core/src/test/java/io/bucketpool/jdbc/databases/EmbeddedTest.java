package io.bucketpool.jdbc.databases;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import javax.xml.transform.Source;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that ends with its last connection outlives whatever the pool does to its connections. */
@Timeout(60)
class EmbeddedTest {
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID();

    @AutoClose
    private final Pools pools = new Pools();

    enum Replacing {
        FLUSH,
        LIFETIME,
        ROTATION,
        ON_RETURN,
        ABORT,
        EXCLUSIVE_MODE,
        SHRINKING,
        DRAIN
    }

    @Test
    void xmlCanBeReadAsTheDriversDefaultKindOfSource() throws SQLException {
        try (Connection connection = pools.start(url).getConnection();
                ResultSet row = connection.createStatement().executeQuery("SELECT '<a/>'")) {
            row.next();

            assertThat(row.getSQLXML(1).<Source>getSource(null)).isNotNull();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPoolOfOneKeepsItsDatabase(Replacing how) throws Exception {
        JdbcPool pool = pools.start(url, "user", "sa", "password", "first");
        long first = store(pool);

        replace(pool, how);

        await().until(() -> Pools.nextId(pool) != first);
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT SUM(id) FROM item")).isEqualTo("7");
            assertThat(query(handle, "SELECT COUNT(*) FROM INFORMATION_SCHEMA.SESSIONS"))
                    .isEqualTo("1");
        }
    }

    @Test
    void aDefaultPoolKeepsItThroughFlushesAndRegroupingAndLetsItGoAtItsClose() throws SQLException {
        JdbcPool pool = pools.startAsShipped(url, "user", "sa", "password", "first");
        store(pool);
        for (int round = 0; round < 30; round++) {
            operations(pool.pool()).flush();
            pool.pool().configure(Map.of("bucketSize", Integer.toString(2 + round % 7)));
            try (Connection handle = pool.getConnection()) {
                assertThat(query(handle, "SELECT SUM(id) FROM item")).isEqualTo("7");
            }
        }
        pool.close();
        await().untilAsserted(() -> assertThatThrownBy(
                        () -> DriverManager.getConnection(url + ";IFEXISTS=TRUE", "sa", "first")
                                .close())
                .hasMessageContaining("not found"));
    }

    @Test
    void aDatabaseInAFileStaysOpenThroughAFlushAndIsFreedByADrain(@TempDir Path folder) throws Exception {
        JdbcPool pool = pools.start("jdbc:h2:" + folder.resolve("shop") + ";FILE_LOCK=FILE", "user", "sa");
        try (Connection handle = pool.getConnection()) {
            execute(handle, "CREATE MEMORY TABLE item (id INT) NOT PERSISTENT; INSERT INTO item VALUES (7)");
        }
        operations(pool.pool()).flush();
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT SUM(id) FROM item")).isEqualTo("7");
        }
        assertThat(folder.resolve("shop.lock.db")).exists();

        operations(pool.pool()).drain();

        await().untilAsserted(() -> assertThat(folder.resolve("shop.lock.db")).doesNotExist());
        Internals.engine(pool.pool()).connectUnpooled().close();
        await().untilAsserted(() -> assertThat(folder.resolve("shop.lock.db")).doesNotExist());
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:h2:mem:", "jdbc:h2:mem:;MODE=MySQL"})
    void anUnnamedDatabaseIsOneForItsPoolAndAnotherForTheNext(String unnamed) throws SQLException {
        JdbcPool pool = pools.startAsShipped(unnamed);
        store(pool);
        store(pools.startAsShipped(unnamed));
        operations(pool.pool()).flush();
        try (Connection one = pool.getConnection();
                Connection other = pool.getConnection()) {
            assertThat(query(one, "SELECT SUM(id) FROM item")).isEqualTo("7");
            assertThat(query(other, "SELECT SUM(id) FROM item")).isEqualTo("7");
        }
    }

    private static long store(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            execute(handle, "CREATE TABLE item (id INT); INSERT INTO item VALUES (7)");
            return Pools.id(handle);
        }
    }

    private static void replace(JdbcPool pool, Replacing how) throws Exception {
        switch (how) {
            case FLUSH -> operations(pool.pool()).flush();
            case LIFETIME -> pool.pool().configure(Map.of("maxLifetimeMillis", "1s"));
            case SHRINKING -> {
                pool.pool().configure(Map.of("minBuckets", "0", "reclaimDelayMillis", "100"));
                await().until(() -> pool.pool().snapshot().buckets().isEmpty());
            }
            case DRAIN -> {
                operations(pool.pool()).drain();
                await().until(() -> pool.pool().snapshot().buckets().isEmpty());
                operations(pool.pool()).resume();
            }
            case ROTATION -> {
                borrowAnd(pool, "ALTER USER sa SET PASSWORD 'second'");
                Pools.rotateCredentials(pool, "sa", "second");
            }
            case ON_RETURN -> borrowAnd(pool, "CREATE LOCAL TEMPORARY TABLE scratch (id INT)");
            case EXCLUSIVE_MODE -> {
                borrowAnd(pool, "SET EXCLUSIVE 1");
                operations(pool.pool()).flush();
            }
            case ABORT -> {
                Connection handle = pool.getConnection();
                handle.setAutoCommit(false);
                execute(handle, "INSERT INTO item VALUES (100)");
                operations(pool.pool()).abort(BorrowId.bare(Pools.id(handle)));
            }
        }
    }

    private static void borrowAnd(JdbcPool pool, String sql) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            execute(handle, sql);
        }
    }
}
