package io.bucketpool.jdbc.drivers;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class DriverPathTest {
    private final Pools pools = new Pools();
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID();

    @TempDir
    Path folder;

    @AfterEach
    void closeAll() {
        pools.close();
    }

    @Test
    void poolsWithOnePathShareADriverThatIsNotTheClassPaths() throws Exception {
        copyH2();
        JdbcPool first = pools.start(url, "driverPath", folder.toString());
        JdbcPool second = pools.start(url, "driverPath", folder + "/.", "driverClass", "org.h2.Driver");
        try (Connection one = first.getConnection();
                Connection other = second.getConnection()) {
            assertThat(one.isWrapperFor(org.h2.jdbc.JdbcConnection.class)).isFalse();
            execute(one, "CREATE TABLE shared AS SELECT 7");
            first.close();
            assertThat(query(other, "SELECT * FROM shared")).isEqualTo("7");
        }
    }

    @Test
    void closingTheLastPoolLetsTheDriverBeCollected() throws Exception {
        // Or else H2 adds a shutdown hook of its own, which holds its classes.
        JdbcPool pool = JdbcPool.start(JdbcSettings.parse(Map.of(
                "poolName", "unloading", "url", url + ";DB_CLOSE_ON_EXIT=FALSE", "driverPath", copyH2().toString())));
        WeakReference<ClassLoader> loader = loaderOf(pool);
        pool.close();
        pool = null;
        await().atMost(Duration.ofSeconds(30)).until(() -> {
            System.gc();
            return loader.get() == null;
        });
        assertThat(DriverManager.getDriver(url)).isInstanceOf(org.h2.Driver.class);
    }

    @Test
    void aPathWithoutTheDriverIsRefusedWithTheReason() throws Exception {
        assertRefused("no such jar or folder", "driverPath", folder + "/missing.jar");
        assertRefused("holds no jar", "driverPath", folder.toString());
        Path damaged = Files.writeString(folder.resolve("damaged.jar"), "<html>");
        assertRefused("must be a readable jar", "driverPath", damaged.toString());
        String jar = copyH2().toString();
        assertRefused("no such class in " + jar, "driverPath", jar, "driverClass", "org.postgresql.Driver");
    }

    @Test
    void aWrongClassOrPropertyIsRefusedByName() {
        String xaClass = "org.h2.jdbcx.JdbcDataSource";
        assertRefused("must implement java.sql.Driver", "driverClass", xaClass);
        assertRefused("must implement javax.sql.XADataSource", "xaDataSourceClass", "org.h2.Driver");
        assertRefused("entry colour is refused", "xaDataSourceClass", xaClass, "driverProperties", "colour=red");
        assertRefused("must be of type int", "xaDataSourceClass", xaClass, "driverProperties", "loginTimeout=soon");
    }

    private void assertRefused(String message, String... settings) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pools.start(url, settings))
                .withMessageContaining(message);
    }

    private Path copyH2() throws Exception {
        Path jar = Path.of(org.h2.Driver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        return Files.copy(jar, folder.resolve("h2 driver.jar"));
    }

    private static WeakReference<ClassLoader> loaderOf(JdbcPool pool) throws SQLException {
        try (TestLease lease = TestLease.on(pool)) {
            return new WeakReference<>(lease.physical().connection().getClass().getClassLoader());
        }
    }
}
