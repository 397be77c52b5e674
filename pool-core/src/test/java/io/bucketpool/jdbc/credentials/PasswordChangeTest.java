package io.bucketpool.jdbc.credentials;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.jdbc.Pools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A password is changed under a running pool, on a MariaDB that locks an account at the fifth refusal. */
@Timeout(120)
class PasswordChangeTest {
    private static final AtomicInteger USERS = new AtomicInteger();

    @AutoClose
    private static MariaDb server;

    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private Connection admin;

    private final String user = "shop" + USERS.incrementAndGet();
    private Path file;
    private int refusalsBefore;

    @BeforeAll
    static void launch() {
        server = MariaDb.launch("--max-password-errors=5");
    }

    @BeforeEach
    void createUser(@TempDir Path folder) throws Exception {
        server.createDatabase(user);
        admin = server.admin();
        execute(admin, "GRANT ALL ON " + user + ".* TO " + user + " IDENTIFIED BY 'old-password'");
        file = Files.writeString(folder.resolve("password"), "old-password");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void nineBorrowersCostOneRefusalAndAreServedOnceThePoolHasTheNewPassword(String driver) throws Exception {
        JdbcPool pool = start(driver);
        changePassword();
        List<Connection> held = hold(pool, 8);
        pool.pool().configure(Map.of("borrowTimeoutMillis", "2s"));

        for (Future<Throwable> borrow : Stream.generate(
                        () -> Pools.inBackground(() -> catchThrowable(pool::getConnection)))
                .limit(9)
                .toList()) {
            assertThat(borrow.get()).hasMessageContaining("Access denied");
        }
        assertThat(refusals()).isOne();

        pool.pool().configure(Map.of("borrowTimeoutMillis", "30s"));
        Files.writeString(file, "new-password");
        assertThat(hold(pool, 9)).hasSize(held.size() + 1);
    }

    @Test
    void controlConnectionsRecoveryAndLooksForSilenceShareThatOneRefusal() throws Exception {
        JdbcPool pool = start("mariadb", "sharedLimit", "20", "silenceTimeoutMillis", "2s");
        Connection slow = pool.getConnection();
        String own = query(slow, "SELECT CONNECTION_ID()");
        changePassword();
        for (String session : server.sessionIds(user)) {
            if (!session.equals(own)) {
                server.kill(session);
            }
        }

        for (int scan = 0; scan < 6; scan++) {
            assertThatThrownBy(() -> pool.connectUnpooled("")).matches(pool::isRefusal);
        }
        assertThat(query(slow, "SELECT SLEEP(4)")).isEqualTo("0");
        assertThat(refusals()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void cancelsAndAbortsShareItToo(String driver) throws Exception {
        JdbcPool pool = start(driver);
        List<Connection> held = hold(pool, 8);
        List<Future<String>> slow = held.stream()
                .map(handle -> Pools.inBackground(() -> query(handle, "SELECT SLEEP(20)")))
                .toList();
        await().until(() -> query(
                        admin,
                        "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep' AND db = '"
                                + user + "'")
                .equals("8"));
        changePassword();

        for (int i = 0; i < 4; i++) {
            operations(pool.pool()).abort(BorrowId.bare(Pools.id(held.get(i))));
            held.get(4 + i).close();
        }

        for (Future<String> each : slow) {
            assertThatThrownBy(each::get).hasCauseInstanceOf(SQLException.class);
        }
        assertThat(refusals()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void anAbortStillStopsAStatementOnAConnectionWithTheOldPassword(String driver) throws Exception {
        execute(admin, "CREATE TABLE " + user + ".item AS SELECT 0 AS id");
        JdbcPool pool = start(driver);
        Connection handle = pool.getConnection();
        try (Connection rival = server.connect(user)) {
            rival.setAutoCommit(false);
            query(rival, "SELECT id FROM item FOR UPDATE");
            Pools.inBackground(() -> handle.createStatement().execute("UPDATE item SET id = 42"));
            String updates = "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE 'UPDATE item%'";
            await().until(() -> query(admin, updates).equals("1"));
            changePassword();
            Files.writeString(file, "new-password");

            operations(pool.pool()).abort(BorrowId.bare(Pools.id(handle)));

            await().until(() -> query(admin, updates).equals("0"));
        }
        assertThat(query(admin, "SELECT id FROM " + user + ".item")).isEqualTo("0");
    }

    @Test
    void aPasswordThatCameTooEarlyIsTriedAtOnceWhenItsTimeHasCome() throws Exception {
        JdbcPool pool = start("mariadb", "bucketSize", "8");
        hold(pool, 8);
        pool.pool().configure(Map.of("borrowTimeoutMillis", "4s"));
        Files.writeString(file, "new-password");
        assertThatThrownBy(pool::getConnection).hasMessageContaining("Access denied");
        Files.writeString(file, "old-password");
        hold(pool, 8);

        changePassword();
        Files.writeString(file, "new-password");

        assertThat(hold(pool, 1)).hasSize(1);
    }

    @Test
    void aTestOfTheConnectionEndsThePauseOfEachNode() throws Exception {
        execute(admin, "ALTER USER " + user + " ACCOUNT LOCK");
        JdbcPool pool = pools.startAsShipped(
                "jdbc:mariadb://{node}/" + user,
                "nodes",
                "127.0.0.1:" + server.port(),
                "user",
                user,
                "passwordFile",
                file.toString(),
                "borrowTimeoutMillis",
                "4s");
        assertThatThrownBy(pool::getConnection).hasMessageContaining("locked");
        execute(admin, "ALTER USER " + user + " ACCOUNT UNLOCK");

        Internals.engine(pool.pool()).connectUnpooled().close();

        pool.getConnection().close();
        assertThat(pool.pool().snapshot().connectFailure()).isEmpty();
    }

    @Test
    void aFlushTriesAtOnceSoARepairedAccountServesAgain() throws Exception {
        JdbcPool pool = start("mariadb");
        changePassword();
        operations(pool.pool()).flush();
        await().until(() -> !pool.pool().snapshot().connectFailure().isEmpty());
        await().until(() -> pool.pool().snapshot().open() == 0);
        assertThat(refusals()).isOne();

        execute(admin, "ALTER USER " + user + " IDENTIFIED BY 'old-password'");
        operations(pool.pool()).flush();

        await().atMost(Duration.ofSeconds(10))
                .until(() -> pool.pool().snapshot().idle() == 8);
    }

    private JdbcPool start(String driver, String... settings) {
        JdbcPool pool = pools.startAsShipped(
                server.url(user).replace(":mariadb:", ":" + driver + ":"),
                Stream.concat(
                                Stream.of("user", user, "passwordFile", file.toString(), "closeGraceMillis", "0"),
                                Stream.of(settings))
                        .toArray(String[]::new));
        await().atMost(Duration.ofMinutes(1)).until(() -> pool.pool().snapshot().idle() == 8);
        return pool;
    }

    private static List<Connection> hold(JdbcPool pool, int count) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(pool.getConnection());
        }
        return held;
    }

    private void changePassword() throws SQLException {
        refusalsBefore = refusals();
        execute(admin, "ALTER USER " + user + " IDENTIFIED BY 'new-password'");
    }

    private int refusals() throws SQLException {
        String sql =
                "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'ACCESS_DENIED_ERRORS'";
        return Integer.parseInt(query(admin, sql)) - refusalsBefore;
    }
}
