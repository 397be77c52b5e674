package io.bucketpool.jdbc.credentials;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.CurrentCredentials;
import io.bucketpool.testing.jdbc.Pools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Of a rotation and the password's file, the newer is used. */
class RotationTest {
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID();

    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private Connection admin;

    private Path file;
    private JdbcPool pool;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        admin = DriverManager.getConnection(url, "sa", "");
        execute(admin, "CREATE USER blue PASSWORD 'first'; CREATE USER green PASSWORD 'green-1'");
        file = Files.writeString(folder.resolve("password"), "first");
        pool = pools.start(url, "user", "blue", "passwordFile", file.toString());
        assertLogsInAs("BLUE", false);
    }

    @Test
    void aLaterChangeOfTheFileTakesOverAndSoDoesAReturnToItsOldPassword() throws Exception {
        rotate("blue", "second");
        assertLogsInAs("BLUE", true);

        change("blue", "third");
        assertLogsInAs("BLUE", false);

        change("blue", "first");
        assertLogsInAs("BLUE", false);
    }

    @Test
    void aStoreThatIsTooSlowToWaitForStillTakesOver() throws Exception {
        Semaphore answers = new Semaphore(1);
        AtomicReference<String> stored = new AtomicReference<>("first");
        Callable<String> store = () -> {
            answers.acquire();
            return stored.get();
        };
        CurrentCredentials credentials = new CurrentCredentials(new Credentials("blue", null, store, false));
        credentials.rotate(new Credentials("blue", "second", null, true));
        stored.set("third");
        assertThat(credentials.areOnlyLive()).isTrue();

        answers.release();
        await().until(() -> !answers.hasQueuedThreads());

        assertThat(credentials.areOnlyLive()).isFalse();
    }

    @Test
    void aFileThatIsRewrittenEmptiedOrDeletedIsNoChange() throws Exception {
        rotate("blue", "second");
        Files.writeString(file, "");
        assertLogsInAs("BLUE", true);
        Files.delete(file);
        assertLogsInAs("BLUE", true);
        rotate("blue", "third");
        Files.writeString(file, "first\n");
        assertLogsInAs("BLUE", true);
    }

    @Test
    void credentialsAreNotOnlyLiveOnceTheFileHasThemWhicheverCameFirst() throws Exception {
        rotate("blue", "second");
        Files.writeString(file, "second");
        assertLogsInAs("BLUE", false);

        Files.writeString(file, "third");
        rotate("blue", "third");
        assertLogsInAs("BLUE", false);
    }

    @Test
    void aFileGoesWithTheConfiguredUserUntilItIsGivenTheRotatedUsersPassword() throws Exception {
        rotate("green", "green-2");
        change("blue", "second");
        assertLogsInAs("BLUE", false);

        rotate("green", "green-3");
        Files.writeString(file, "green-3");
        assertLogsInAs("GREEN", true);
        change("green", "green-4");
        assertLogsInAs("GREEN", true);
    }

    @Test
    void aRotationBackToTheConfiguredPasswordIsNotOnlyLive() throws Exception {
        pool = pools.start(url, "user", "blue", "password", "first");
        rotate("blue", "second");
        assertLogsInAs("BLUE", true);
        rotate("blue", "first");
        assertLogsInAs("BLUE", false);
    }

    private void rotate(String user, String password) throws Exception {
        execute(admin, "ALTER USER " + user + " SET PASSWORD '" + password + "'");
        Pools.rotateCredentials(pool, user, password);
        Pools.nextId(pool);
    }

    private void change(String user, String password) throws Exception {
        execute(admin, "ALTER USER " + user + " SET PASSWORD '" + password + "'");
        Files.writeString(file, password);
    }

    /** The report is read first, so it cannot rely on a connect to notice the file. */
    private void assertLogsInAs(String user, boolean onlyLive) throws SQLException {
        assertThat(Internals.engine(pool.pool()).pool.database.hasLiveCredentials())
                .isEqualTo(onlyLive);
        operations(pool.pool()).flush();
        try (Connection handle = pool.getConnection()) {
            assertThat(query(handle, "SELECT CURRENT_USER")).isEqualTo(user);
        }
    }
}
