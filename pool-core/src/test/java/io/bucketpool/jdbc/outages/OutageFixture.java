package io.bucketpool.jdbc.outages;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/**
 * A real database behind a relay. Settings are the defaults, except that a borrow timeout which a test has to wait out is
 * short unless the depth is exhaustive.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OutageFixture {
    static final boolean AT_DEFAULTS = Depth.EXHAUSTIVE.isChosen();
    static final Duration TIMEOUT = Duration.ofSeconds(AT_DEFAULTS ? 30 : 1);

    /** Three seconds: a tenth of the default timeout, and enough for a busy machine to schedule a thread. */
    static final Duration SLACK = Duration.ofSeconds(3);

    static final String PASSWORD = "first-password";
    static final int BUCKET = 8;

    private final AtomicInteger tests = new AtomicInteger();
    DatabaseServer server;
    Relay relay;
    Pools pools;

    /** Of the test's own database, and of a user who may write to it and has no special powers. */
    String name;

    abstract DatabaseServer launch();

    abstract String driverPackage();

    abstract String xaDataSourceClass();

    abstract String createUserSql(String user, String password);

    /** A negative number lifts the limit. */
    abstract String limitConnectionsSql(String user, int most);

    /** Takes effect for later sessions at least. */
    abstract String makeReadOnlySql(String database);

    /** The driver's properties that keep it from trying a login anew by itself, which would hide a stuck one. */
    String plainLogin() {
        return "";
    }

    /** What a URL must add for a silent host to be left, if the pool cannot see to that. */
    String forSeveralHosts() {
        return "";
    }

    @BeforeAll
    void launchServer() {
        server = launch();
    }

    @AfterAll
    void closeServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void createDatabase() throws SQLException {
        name = "test" + tests.incrementAndGet();
        relay = Relay.to(server.port());
        pools = new Pools();
        createDatabase(server);
    }

    @AfterEach
    void closeAll() throws IOException {
        relay.close();
        pools.close();
    }

    JdbcPool start(String... settings) {
        return pools.startAsShipped(
                server.url(relay.port(), name),
                Stream.concat(Stream.of("user", name, "password", PASSWORD), Stream.of(settings))
                        .toArray(String[]::new));
    }

    /** Drivers take their limits at the connect, so the sample starts with a short one. */
    JdbcPool startWarm(String... settings) {
        JdbcPool pool =
                start(Stream.concat(Stream.of("connectTimeoutMillis", AT_DEFAULTS ? "0" : "5000"), Stream.of(settings))
                        .toArray(String[]::new));
        await().until(() -> pool.pool().snapshot().idle() == BUCKET);
        return pool;
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(2));
    }

    long threadsInDriver() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith("bucketpool-"))
                .filter(thread -> Arrays.toString(thread.getValue()).contains(driverPackage()))
                .count();
    }

    static void shortenTimeout(JdbcPool pool) {
        pool.pool()
                .configure(
                        Map.of("borrowTimeoutMillis", Long.toString(TIMEOUT.toMillis()), "connectTimeoutMillis", "0"));
    }

    static void assertServes(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT 1")).isEqualTo("1");
        }
    }

    void assertFullCapacityAndEqualCounts(JdbcPool pool) throws SQLException {
        pool.pool().configure(Map.of("borrowTimeoutMillis", "30000"));
        Pools.useFullCapacity(pool);
        await().untilAsserted(() -> assertThat(server.sessions(name))
                .isEqualTo(pool.pool().snapshot().open())
                .isEqualTo(pool.pool().settings().effectiveMaxPoolSize()));
    }

    static SQLException causeOfTimeout(JdbcPool pool) {
        await().until(() -> !pool.pool().snapshot().connectFailure().isEmpty());
        pool.pool()
                .configure(Map.of(
                        "borrowTimeoutMillis", Long.toString(TIMEOUT.toMillis()), "connectTimeoutMillis", "30000"));
        Throwable timeout = catchThrowable(pool::getConnection);
        assertThat(timeout).isInstanceOf(SQLTransientConnectionException.class);
        return (SQLException) timeout.getCause();
    }

    static Duration timeToFail(JdbcPool pool) {
        long start = System.nanoTime();
        assertThatThrownBy(pool::getConnection).isInstanceOf(SQLTransientConnectionException.class);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    static <T> List<Future<T>> inParallel(Callable<T> work) {
        return Stream.generate(() -> Pools.inBackground(work)).limit(12).toList();
    }

    static String currentUser(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            return query(handle, "SELECT CURRENT_USER").replaceFirst("@.*", "");
        }
    }

    int items(DatabaseServer where) throws SQLException {
        try (Connection outside = where.connect(name)) {
            return Sql.items(outside);
        }
    }

    void createDatabase(DatabaseServer where) throws SQLException {
        where.createDatabase(name);
        administer(where, "CREATE TABLE item (id INT PRIMARY KEY)");
        createUser(where, name, PASSWORD);
    }

    void createUser(DatabaseServer where, String user, String password) throws SQLException {
        administer(where, createUserSql(user, password));
        administer(where, "GRANT SELECT, INSERT ON item TO " + user);
    }

    void administer(DatabaseServer where, String sql) throws SQLException {
        try (Connection owner = where.connect(name)) {
            execute(owner, sql);
        }
    }
}
