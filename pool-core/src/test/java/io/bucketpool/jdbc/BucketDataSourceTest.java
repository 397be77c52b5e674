package io.bucketpool.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.bucketpool.testing.jdbc.FakeDriver;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class BucketDataSourceTest {
    private final FakeDriver driver = new FakeDriver();
    private final String name = "test-" + UUID.randomUUID();
    private final Properties settings = new Properties();

    @BeforeEach
    void describePool() {
        settings.putAll(
                Map.of("poolName", name, "url", driver.url, "bucketSize", 2, "bucketCount", 1, "closeGraceMillis", 0L));
    }

    @AfterEach
    void closeDriver() throws SQLException {
        driver.close();
    }

    @Test
    void defaultsAndValuesThatAreNoStringsCount() throws Exception {
        Properties defaults = new Properties();
        defaults.setProperty("bucketCount", "3");
        defaults.setProperty("bucketSize", "9");
        Properties layered = new Properties(defaults);
        layered.putAll(Map.of("poolName", name, "url", driver.url, "bucketSize", 5));
        try (BucketDataSource dataSource = new BucketDataSource(layered)) {
            assertThat(attribute("EffectiveMaxPoolSize")).isEqualTo(15);
            assertThat(dataSource.unwrap(BucketDataSource.class)).isSameAs(dataSource);
        }
    }

    @Test
    void aDefaultThatPropertiesCannotReadIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new BucketDataSource(new Properties(settings)))
                .withMessageContaining("not a String");
    }

    @Test
    void aFullPoolTimesOutAndAClosedOneSaysSo() throws Exception {
        BucketDataSource dataSource = new BucketDataSource(settings);
        dataSource.getConnection();
        dataSource.getConnection();
        dataSource.setLoginTimeout(1);
        assertThat(attribute("BorrowTimeoutMillis")).isEqualTo(1_000L);
        assertThatThrownBy(dataSource::getConnection)
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining(name);
        dataSource.setLoginTimeout(0);
        assertThat(dataSource.getLoginTimeout()).isEqualTo(30);

        dataSource.close();
        dataSource.close();
        assertThatThrownBy(dataSource::getConnection)
                .isInstanceOf(SQLNonTransientConnectionException.class)
                .hasMessageContaining("closed");
        assertThat(ManagementFactory.getPlatformMBeanServer().isRegistered(mbean()))
                .isFalse();
    }

    @Test
    void anInterruptedBorrowerKeepsItsFlag() throws Exception {
        try (BucketDataSource dataSource = new BucketDataSource(settings)) {
            dataSource.getConnection();
            dataSource.getConnection();
            Thread.currentThread().interrupt();
            Throwable thrown = catchThrowable(dataSource::getConnection);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(thrown).isInstanceOf(SQLException.class).hasCauseInstanceOf(InterruptedException.class);
        }
    }

    @Test
    void aSecondPoolOfOneNameIsRefusedAndTheFirstCarriesOn() throws Exception {
        try (BucketDataSource first = new BucketDataSource(settings)) {
            settings.put("bucketSize", 4);
            assertThatThrownBy(() -> new BucketDataSource(settings))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining(name);
            assertThat(attribute("BucketSize")).isEqualTo(2);
            assertThat(first.getConnection().isValid(1)).isTrue();
        }
    }

    @Test
    void onlyThePoolsOwnCredentialsGetAConnection() throws Exception {
        settings.putAll(Map.of("user", "app", "password", "right".toCharArray()));
        try (BucketDataSource dataSource = new BucketDataSource(settings)) {
            assertThat(dataSource.getConnection("app", "right").isValid(1)).isTrue();
            assertThatThrownBy(() -> dataSource.getConnection("app", "wrong"))
                    .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
            assertThatThrownBy(() -> dataSource.getConnection("admin", "right"))
                    .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
        }
    }

    @Test
    void thePasswordFileIsReadAtEachConnect(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("password"), "first\n");
        List<Object> passwords = new CopyOnWriteArrayList<>();
        driver.on("connect", arguments -> passwords.add(((Properties) arguments[1]).get("password")));
        settings.put("passwordFile", file);
        try (BucketDataSource dataSource = new BucketDataSource(settings)) {
            await().until(() -> passwords.size() == 2);
            Files.writeString(file, "second\r\n");
            dataSource.getConnection().abort(Runnable::run);
            await().untilAsserted(() -> assertThat(passwords).containsExactly("first", "first", "second"));
        }
    }

    @Test
    void credentialsInAnUnknownDriversUrlAreNotRotated() throws Exception {
        settings.put("url", driver.url + "?user=app&password=old");
        try (BucketDataSource dataSource = new BucketDataSource(settings)) {
            String[] types = {String.class.getName(), String.class.getName()};
            assertThatThrownBy(() -> ManagementFactory.getPlatformMBeanServer()
                            .invoke(mbean(), "rotateCredentials", new Object[] {"app", "new"}, types))
                    .hasMessageContaining("part of the url");
            assertThat(dataSource.getConnection().isValid(1)).isTrue();
        }
    }

    private Object attribute(String attribute) throws Exception {
        return ManagementFactory.getPlatformMBeanServer().getAttribute(mbean(), attribute);
    }

    private ObjectName mbean() throws Exception {
        return new ObjectName("io.bucketpool:type=Pool,name=" + name);
    }
}
