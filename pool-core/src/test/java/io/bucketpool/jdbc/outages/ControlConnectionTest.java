package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Control connections to a real PostgreSQL. Each test has a database of its own, and a user of the same name. */
@Timeout(120)
class ControlConnectionTest {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final String PASSWORD = "pw-first";

    @AutoClose
    private static Postgres server;

    private final Pools pools = new Pools();
    private final LogCapture log = new LogCapture();
    private final String name = "shop" + NAMES.incrementAndGet();
    private Connection admin;
    private Relay relay;

    /** Why a pool has a control connection. */
    enum Kind {
        NODES,
        FLEET
    }

    @BeforeAll
    static void launch() {
        server = Postgres.launch();
    }

    @BeforeEach
    void prepare() throws SQLException {
        server.createDatabase(name);
        admin = server.connect(name);
        relay = Relay.to(server.port());
        Sql.execute(admin, "CREATE USER %s PASSWORD '%s'".formatted(name, PASSWORD));
    }

    @AfterEach
    void stop() throws Exception {
        log.close();
        admin.close();
        relay.close();
        pools.close();
    }

    @Test
    void loginsOfSixSecondsAreServedWithNoWarning() throws Exception {
        relay.delayNew(ofSeconds(6));
        List<JdbcPool> slow = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            slow.add(start(kind, relay.port()));
            slow.add(start(kind, server.port(), "driverProperties", "options=-c post_auth_delay=6"));
        }

        for (JdbcPool pool : slow) {
            use(pool);
        }

        assertThat(log.warnings()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void aControlConnectionThatIsSlowToComeBackIsNoSilence(Kind kind) throws Exception {
        JdbcPool pool = start(kind, relay.port());
        String control = controlOf(pool);

        relay.delayNew(ofSeconds(6));
        server.kill(control);

        await().during(ofSeconds(8)).atMost(ofSeconds(20)).until(() -> use(pool));
        await().until(() -> sessionsOf(name) == 3);
        assertThat(log.warnings()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void theEndOfASilenceIsNoticedLongBeforeAConnectTimesOut(Kind kind) throws Exception {
        JdbcPool pool = start(kind, relay.port(), "borrowTimeoutMillis", "14s", "connectTimeoutMillis", "60s");
        use(pool);
        int before = relay.accepted();

        relay.silence();
        await().atMost(ofSeconds(30)).until(() -> relay.accepted() >= before + 4);
        assertThat(log.warnings()).anyMatch(line -> line.matches(".*(is silent|has had no answer).*"));
        relay.heal();

        use(pool);
    }

    @ParameterizedTest
    @CsvSource({"NODES, transaction", "NODES, session", "FLEET, session"})
    @Tag("usual")
    @Tag("deep")
    void queriesThatFillAProxyFinish(Kind kind, String mode) throws Exception {
        boolean sessions = mode.equals("session");
        (sessions ? Depth.DEEP : Depth.USUAL).assume();
        try (PgBouncer proxy = new PgBouncer(server, mode, "default_pool_size = " + (sessions ? 4 : 2))) {
            JdbcPool pool = start(
                    kind,
                    proxy.port(),
                    "user",
                    server.user(),
                    "password",
                    server.password(),
                    "maxPoolSize",
                    "3",
                    "bucketSize",
                    "3",
                    "connectTimeoutMillis",
                    "5s");
            Pools.useFullCapacity(pool);
            String control = sessions ? controlOf(pool) : "";
            Sql.execute(admin, "SELECT pg_advisory_lock(1)");
            List<Future<String>> queries = Stream.generate(() -> Pools.inBackground(() -> waitForTheLock(pool)))
                    .limit(2)
                    .toList();
            await().until(() -> count("pg_locks WHERE NOT granted") == 2);
            Future<Connection> rival = Pools.inBackground(() -> sessions ? queueAt(proxy) : server.admin());
            if (sessions) {
                // The control connection's place goes to a client that was waiting, so its next login waits in turn.
                Thread.sleep(1_000);
                server.kill(control);
            }

            await().during(ofSeconds(13))
                    .atMost(ofSeconds(20))
                    .until(() -> queries.stream().noneMatch(Future::isDone) && (!sessions || use(pool)));
            Sql.execute(admin, "SELECT pg_advisory_unlock(1)");

            for (Future<String> query : queries) {
                assertThat(query.get(10, SECONDS)).isEqualTo("done");
            }
            rival.get().close();
            assertThat(log.warnings()).noneMatch(line -> line.matches(".*(aborted|is silent|is down).*"));
            use(pool);
            pool.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDatabaseTooFullForTheControlConnectionCostsNoOtherAndIsNamedAsTheReason(Kind kind) throws Exception {
        JdbcPool pool = start(kind, server.port());
        String control = controlOf(pool);

        Sql.execute(admin, "ALTER USER " + name + " CONNECTION LIMIT 2");
        server.kill(control);

        String warning = kind == Kind.NODES ? "is down" : "control connection";
        await().until(() -> log.warnings().stream()
                .anyMatch(line -> line.contains(warning) && line.contains("too many connections")));
        Pools.useFullCapacity(pool);
        assertThat(pool.pool().statistics().connects()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aRotationToAnotherUserLeavesNoSessionOfTheOldOne(Kind kind) throws Exception {
        String next = name + "_next";
        Sql.execute(admin, "CREATE USER %s PASSWORD 'pw-next'".formatted(next));
        JdbcPool pool = start(kind, server.port(), "connectionLimit", "3");

        try (Load load = new Load(pool, 3, 5, handle -> Sql.execute(handle, "SELECT 1"))) {
            load.awaitMore(10);
            Pools.rotateCredentials(pool, next, "pw-next");

            await().until(() -> sessionsOf(name) == 0 && sessionsOf(next) == 3);
            load.awaitMore(10);
            assertThat(load.failedBorrows.get() + load.failedWork.get()).isZero();
        }
        assertThat(log.warnings()).noneMatch(line -> line.matches(".*(Node|control|failing).*"));
    }

    @ParameterizedTest
    @EnumSource
    void theOldConnectionStaysWhileItsSuccessorIsRefusedAndGoesWhenThePasswordFileIsRight(
            Kind kind, @TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("password"), PASSWORD);
        JdbcPool pool = start(kind, server.port(), "password", "", "passwordFile", file.toString());
        String control = controlOf(pool);
        Sql.execute(admin, "ALTER USER " + name + " PASSWORD 'pw-second'");

        operations(pool.pool()).flush();

        await().during(ofSeconds(2)).until(() -> count("pg_stat_activity WHERE pid = " + control) == 1);
        assertThat(pool.pool().snapshot().nodes()).allMatch(node -> node.state() == State.SERVING);
        Files.writeString(file, "pw-second");
        use(pool);
        await().until(() -> count("pg_stat_activity WHERE pid = " + control) == 0);
    }

    @ParameterizedTest
    @EnumSource
    void aControlConnectionHasTheLifetimeOfAnyOther(Kind kind) throws Exception {
        JdbcPool pool = start(kind, server.port());
        String control = controlOf(pool);

        pool.pool().configure(Map.of("maxLifetimeMillis", "1s"));

        await().until(() -> count("pg_stat_activity WHERE pid = " + control) == 0);
        use(pool);
        assertThat(log.warnings()).isEmpty();
    }

    private JdbcPool start(Kind kind, int port, String... more) {
        String node = DatabaseServer.HOST + ":" + port;
        String url = server.url(port, name);
        Stream<String> own = kind == Kind.NODES ? Stream.of("nodes", node) : Stream.of("sharedLimit", "8");
        Stream<String> usual = Stream.of(
                "user", name, "password", PASSWORD, "bucketSize", "2", "maxPoolSize", "2", "closeGraceMillis", "0");
        return pools.startAsShipped(
                kind == Kind.NODES ? url.replace(node, "{node}") : url,
                Stream.of(own, usual, Stream.of(more)).flatMap(same -> same).toArray(String[]::new));
    }

    /** The one session that the pool has and does not lend. */
    private String controlOf(JdbcPool pool) throws SQLException {
        List<String> others = new ArrayList<>(List.of(Sql.query(admin, "SELECT pg_backend_pid()")));
        List<Connection> held = new ArrayList<>();
        while (held.size() < pool.pool().settings().effectiveMaxPoolSize()) {
            held.add(pool.getConnection());
            others.add(Sql.query(held.get(held.size() - 1), "SELECT pg_backend_pid()"));
        }
        for (Connection handle : held) {
            handle.close();
        }
        return await().until(
                        () -> server.sessionIds(name).stream()
                                .filter(id -> !others.contains(id))
                                .toList(),
                        ids -> ids.size() == 1)
                .get(0);
    }

    private Connection queueAt(PgBouncer proxy) throws SQLException {
        Connection client =
                DriverManager.getConnection(server.url(proxy.port(), name), server.user(), server.password());
        Sql.execute(client, "SELECT 1");
        return client;
    }

    private static String waitForTheLock(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            return Sql.query(handle, "SELECT 'done' FROM pg_advisory_xact_lock_shared(1)");
        }
    }

    private static boolean use(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            return Sql.query(handle, "SELECT 1").equals("1");
        }
    }

    private int sessionsOf(String user) throws SQLException {
        return count("pg_stat_activity WHERE usename = '" + user + "'");
    }

    private int count(String rows) throws SQLException {
        return Integer.parseInt(Sql.query(admin, "SELECT COUNT(*) FROM " + rows));
    }
}
