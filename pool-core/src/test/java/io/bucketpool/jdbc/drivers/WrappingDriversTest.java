package io.bucketpool.jdbc.drivers;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.opening.Database;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real wrappers, and one that hides all it can, before each driver. MySQL's driver reaches MariaDB here. */
@Timeout(120)
class WrappingDriversTest {
    private static final String DATABASE = "wrapped";

    @AutoClose
    private static Postgres postgres;

    @AutoClose
    private static MariaDb mariaDb;

    @AutoClose
    private final Pools pools = new Pools();

    record Route(String wrapper, String driver) {
        boolean isPostgres() {
            return driver.equals("postgresql");
        }

        DatabaseServer server() {
            return isPostgres() ? postgres : mariaDb;
        }

        String address() {
            return DatabaseServer.HOST + ":" + server().port();
        }

        /** With no plugins and a given dialect, the AWS wrapper talks to no host but those in its URL. */
        String url(String hosts) {
            String rest = driver + "://" + hosts + "/" + DATABASE
                    + (isPostgres() ? "?sslmode=disable" : "?tcpKeepAlive=true");
            return switch (wrapper) {
                case "alias" -> AliasDriver.urlFor("jdbc:" + rest);
                case "aws-wrapper" ->
                    "jdbc:aws-wrapper:" + rest + "&wrapperDialect=" + (isPostgres() ? "pg" : driver)
                            + "&wrapperPlugins=";
                default -> "jdbc:" + wrapper + ":" + rest;
            };
        }

        Map<String, String> login() {
            return Map.of(
                    "user", server().user(),
                    "password", server().password(),
                    "driverClass", wrapper.equals("alias") ? AliasDriver.class.getName() : "");
        }

        String setTenantSql() {
            return isPostgres() ? "SET app.tenant = 'alpha'" : "SET @tenant = 'alpha'";
        }

        String tenantSql() {
            return isPostgres()
                    ? "SELECT COALESCE(current_setting('app.tenant', true), '')"
                    : "SELECT COALESCE(@tenant, '')";
        }

        String sessionIdSql() {
            return isPostgres() ? "SELECT pg_backend_pid()" : "SELECT CONNECTION_ID()";
        }
    }

    static Stream<Route> routes() {
        return Stream.of("p6spy", "otel", "aws-wrapper", "alias")
                .flatMap(wrapper ->
                        Stream.of("postgresql", "mariadb", "mysql").map(driver -> new Route(wrapper, driver)));
    }

    static Stream<Route> postgresRoutes() {
        return routes().filter(Route::isPostgres);
    }

    static Stream<Route> realRoutes() {
        return routes().filter(route -> !route.wrapper().equals("alias"));
    }

    static Stream<Route> awsRoutes() {
        return routes().filter(route -> route.wrapper().equals("aws-wrapper"));
    }

    @BeforeAll
    static void launch() throws SQLException {
        postgres = Postgres.launch();
        postgres.createDatabase(DATABASE);
        mariaDb = MariaDb.launch();
        mariaDb.createDatabase(DATABASE);
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aSessionIsResetInPlace(Route route) throws SQLException {
        JdbcPool pool = start(route, route.url(route.address()));
        String session;
        try (Connection handle = pool.getConnection()) {
            session = query(handle, route.sessionIdSql());
            execute(handle, route.setTenantSql());
        }
        try (Connection next = pool.getConnection()) {
            assertThat(query(next, route.tenantSql())).isEmpty();
            assertThat(query(next, route.sessionIdSql())).isEqualTo(session);
        }
    }

    @ParameterizedTest
    @MethodSource("postgresRoutes")
    void theWholeSearchPathComesBack(Route route) throws SQLException {
        JdbcPool pool = start(route, route.url(route.address()));
        try (Connection handle = pool.getConnection()) {
            handle.setSchema("pg_catalog");
        }
        try (Connection next = pool.getConnection()) {
            assertThat(query(next, "SHOW search_path")).isEqualTo("\"$user\", public");
        }
    }

    /** MariaDB's driver gives an error of an unfamiliar state the class of a lost connection. */
    @ParameterizedTest
    @MethodSource("routes")
    void onlyAFatalErrorCostsTheConnection(Route route) throws SQLException {
        JdbcPool pool = start(route, route.url(route.address()));
        long first = Pools.nextId(pool);
        try (Connection handle = pool.getConnection()) {
            assertThatThrownBy(() -> execute(handle, "SIGNAL SQLSTATE '45000'")).isInstanceOf(SQLException.class);
        }
        try (Connection handle = pool.getConnection()) {
            assertThat(Pools.id(handle)).isEqualTo(first);
            route.server().kill(query(handle, route.sessionIdSql()));
            await().until(() -> catchThrowable(() -> execute(handle, "SELECT 1")) != null);
        }
        assertThat(Pools.nextId(pool)).isNotEqualTo(first);
    }

    /** Without these, a call on a silent network is never ended. */
    @ParameterizedTest
    @MethodSource("realRoutes")
    void theSocketAndItsSessionAreKnown(Route route) throws SQLException {
        try (TestLease lease = TestLease.on(start(route, route.url(route.address())))) {
            assertThat(lease.physical().link().serverSession())
                    .extracting(known -> Long.toString(known.session()))
                    .isEqualTo(query(lease.newHandle(), route.sessionIdSql()));
        }
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aNodeIsAskedForItsRoleAndKeepsASharedLimit(Route route) throws SQLException {
        JdbcPool pool = start(
                route,
                route.url("{node}"),
                "nodes",
                route.address(),
                "nodeRole",
                "primary",
                "sharedLimit",
                "4",
                "connectionLimit",
                "0");

        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT 1")).isEqualTo("1");
        }
        assertThat(pool.pool().snapshot().nodes())
                .extracting(NodeSnapshot::role)
                .containsExactly(NodeSnapshot.Role.PRIMARY);
    }

    @Test
    void aRoleIsRefusedByNameOnceALoginHasShownThatTheDatabaseHasNone() {
        JdbcPool pool = pools.start(
                AliasDriver.urlFor("jdbc:h2:mem:{node}"),
                "driverClass",
                AliasDriver.class.getName(),
                "nodes",
                "a",
                "nodeRole",
                "primary",
                "connectionLimit",
                "0",
                "borrowTimeoutMillis",
                "100");

        await().untilAsserted(() -> assertThatThrownBy(pool::getConnection)
                .hasStackTraceContaining("only PostgreSQL, MariaDB and MySQL can be asked for their role"));
    }

    /** All at once, since each takes five seconds. */
    @Test
    void aSilentLoginIsGivenUpAndQueriesHaveNoLimit() throws Exception {
        List<Future<Throwable>> logins = routes().map(route -> Pools.inBackground(() -> logInToSilence(route)))
                .toList();

        for (Future<Throwable> login : logins) {
            assertThat(login.get()).isInstanceOf(SQLException.class).hasStackTraceContaining("timed out");
        }
    }

    /** The relay is a second address of the one server, which the wrapper takes for a reader. */
    @ParameterizedTest
    @MethodSource("awsRoutes")
    void nothingStaysInASessionThatTheWrapperHasLeft(Route route) throws Exception {
        try (Relay reader = Relay.to(route.server().port())) {
            String hosts = route.address() + "," + DatabaseServer.HOST + ":" + reader.port();
            JdbcPool pool = start(route, route.url(hosts) + "readWriteSplitting&singleWriterConnectionString=true");
            try (TestLease lease = TestLease.on(pool)) {
                Connection handle = lease.newHandle();
                String writer = query(handle, route.sessionIdSql());
                handle.setReadOnly(true);
                assertThat(query(handle, route.sessionIdSql())).isNotEqualTo(writer);
                assertThat(handle.getNetworkTimeout()).isZero();
                // Or else the idle writer would pass for a session that has lost this call.
                assertThat(lease.physical().link().serverSession()).isNull();
                execute(handle, route.setTenantSql());
            }
            try (Connection next = pool.getConnection()) {
                next.setReadOnly(true);
                assertThat(query(next, route.tenantSql())).isEmpty();
            }
        }
    }

    @Test
    void credentialsInAWrappersUrlCanBeRotated() throws Exception {
        try (Connection admin = postgres.admin()) {
            execute(admin, "CREATE USER heir PASSWORD 'new'");
        }
        Route route = new Route("otel", "postgresql");
        JdbcPool pool = pools.start(
                route.url(route.address()) + "&user=" + postgres.user() + "&password=" + postgres.password());

        Pools.rotateCredentials(pool, "heir", "new");

        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT current_user")).isEqualTo("heir");
        }
    }

    @Test
    void aWrapperFindsItsDriverInTheDriverPath(@TempDir Path folder) throws Exception {
        Files.copy(jarOf(com.p6spy.engine.spy.P6SpyDriver.class), folder.resolve("a.jar"));
        Files.copy(jarOf(org.mariadb.jdbc.Driver.class), folder.resolve("b.jar"));
        Files.copy(jarOf(org.slf4j.Logger.class), folder.resolve("c.jar"));
        Route route = new Route("p6spy", "mariadb");
        // While it knows the class path's copy, DriverManager loads the folder's by accident.
        Driver onClassPath = DriverManager.getDriver(mariaDb.url(DATABASE));
        DriverManager.deregisterDriver(onClassPath);
        // Nor may p6spy find the class path's copy of itself.
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());

        try (Connection handle = start(route, route.url(route.address()), "driverPath", folder.toString())
                .getConnection()) {
            assertThat(query(handle, "SELECT 1")).isEqualTo("1");
        } finally {
            Thread.currentThread().setContextClassLoader(context);
            DriverManager.registerDriver(onClassPath);
        }
    }

    private static Path jarOf(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static Throwable logInToSilence(Route route) throws Exception {
        try (Relay relay = Relay.to(route.server().port())) {
            Map<String, String> given = new HashMap<>(route.login());
            given.putAll(Map.of("poolName", "silent", "url", route.url(DatabaseServer.HOST + ":" + relay.port())));
            JdbcSettings settings = JdbcSettings.parse(given);
            try (Database database = new Database(settings, ApplicationServer.NO_SERVER, settings.newSecrets())) {
                try (DriverConnection first = database.connect("", database.credentials(), Duration.ofMinutes(1))) {
                    assertThat(first.connection().getNetworkTimeout())
                            .as("%s", route)
                            .isZero();
                }
                relay.ignoreNew();
                return catchThrowable(() -> database.connect("", database.credentials(), Duration.ofSeconds(1)));
            }
        }
    }

    private JdbcPool start(Route route, String url, String... settings) {
        Stream<String> login =
                route.login().entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()));
        return pools.start(url, Stream.concat(login, Stream.of(settings)).toArray(String[]::new));
    }
}
