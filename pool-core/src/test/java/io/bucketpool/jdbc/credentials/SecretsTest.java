package io.bucketpool.jdbc.credentials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.util.Throwables.getStackTrace;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://db/orders?ssl=true&password=marker&x=1",
                "jdbc:postgresql://db/orders?sslpassword=mar;ker",
                "jdbc:postgresql://db/orders?password=mar%26ker%",
                "jdbc:h2:mem:orders;PASSWORD=mar&ker;MODE=DB2",
                "jdbc:sqlserver://db;databaseName=orders;password={mar;ker};a=b",
                "jdbc:db2://db:50000/orders:password=marker;",
                "jdbc:mysql://app:mar@ker@db:3306/orders",
                "jdbc:mysql://(host=db,password=marker)/orders",
                "jdbc:db2://db:50000/orders:user=app;apiKey=marker;sslConnection=true;",
                "jdbc:sqlserver://db;databaseName=orders;PassWord = {mar}}ker};keyStoreSecret=mar ker",
                "jdbc:oracle:thin:app[other]/\"mar@/;ker\"@//db:1521/orders",
                "jdbc:oracle:thin:@//db:1521/orders?oracle.net.wallet_password=marker",
                "jdbc:oracle:thin:app/marker@//db:1521/orders"
            })
    void aSecretInTheUrlIsMaskedAndTheRestIsKept(String url) {
        assertThat(JdbcSettings.parse(Map.of("poolName", "p", "url", url)).toString())
                .doesNotContain("mar", "ker")
                .contains("****", "orders");
    }

    @Test
    void whatOnlyLooksLikeASecretIsKept() {
        String url = "jdbc:mariadb://db:3306/orders?allowPublicKeyRetrieval=true&user=app@corp";
        assertThat(new Secrets(url, Map.of("passwordFile", "orders"), null).scrub(url))
                .isEqualTo(url);
    }

    @Test
    void aTimeoutCarriesTheLastConnectFailureWithoutItsSecrets() throws Exception {
        try (FakeDriver driver = new FakeDriver();
                Pools pools = new Pools()) {
            driver.on("connect", arguments -> {
                String echo = Arrays.toString(arguments);
                SQLException error = new SQLException("No entry: " + echo, "28P01", 7, new IOException(echo));
                error.setNextException(new SQLException(echo));
                error.addSuppressed(new IllegalStateException("decoded marker/2"));
                throw error;
            });
            JdbcPool pool = pools.start(
                    driver.url + "?password=marker%2F2",
                    "password",
                    "marker1",
                    "driverProperties",
                    "sslPassword=marker3",
                    "borrowTimeoutMillis",
                    "1000");

            Throwable timeout = catchThrowable(pool::getConnection);

            assertThat(timeout).isInstanceOf(SQLTransientConnectionException.class);
            SQLException cause = (SQLException) timeout.getCause();
            assertThat(cause.getSQLState()).isEqualTo("28P01");
            assertThat(cause.getErrorCode()).isEqualTo(7);
            assertThat(getStackTrace(timeout) + " " + cause.getNextException() + pool.settings()
                            + pool.pool().recentEvents() + pool.pool().snapshot())
                    .contains("No entry", "IOException", "decoded ****")
                    .doesNotContain("marker");
        }
    }

    @Test
    void noLogAttributeNotificationOrOperationShowsASecret() throws Exception {
        List<Object> shown = new CopyOnWriteArrayList<>();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try (FakeDriver driver = new FakeDriver();
                Pools pools = new Pools();
                LogTap log = new LogTap(shown)) {
            JdbcPool pool = pools.start(
                    driver.url + "?token=marker1",
                    "password",
                    "marker2",
                    "driverProperties",
                    "sslPassword=marker3",
                    "connectionLimit",
                    "0");
            server.addNotificationListener(
                    Pools.mbean(pool), (news, context) -> shown.add(news + " " + news.getUserData()), null, null);
            await().until(() -> pool.pool().snapshot().idle() == 2);
            try (Connection handle = pool.getConnection()) {
                handle.setAutoCommit(false);
                shown.add(handle.toString());
                driver.fail("Connection.rollback", new AssertionError("rollback as marker2"));
                driver.fail("Connection.isValid", new IllegalStateException("check as marker2"));
                driver.on("connect", arguments -> {
                    throw new SQLException("connect with " + Arrays.toString(arguments));
                });
            }
            await().until(() -> shown.toString().contains("io.bucketpool.outage")
                    && shown.toString().contains("check as"));

            shown.add(getStackTrace(catchThrowable(() -> Pools.rotateCredentials(pool, "app", "marker4"))));
            shown.add(server.invoke(Pools.mbean(pool), "testConnection", null, null));
            for (ObjectName name : server.queryNames(new ObjectName("io.bucketpool:*"), null)) {
                String[] attributes = Arrays.stream(server.getMBeanInfo(name).getAttributes())
                        .map(MBeanAttributeInfo::getName)
                        .toArray(String[]::new);
                server.getAttributes(name, attributes)
                        .asList()
                        .forEach(attribute -> shown.add(Arrays.deepToString(new Object[] {attribute.getValue()})));
            }
        }
        assertThat(shown.toString())
                .contains("rollback as ****", "check as ****", "password=****", "token=****")
                .doesNotContain("marker");
    }

    @ParameterizedTest
    @CsvSource({"driverClass,''", "driverClass,org.h2.Driver", "xaDataSourceClass,org.postgresql.xa.PGXADataSource"})
    void aRefusedUrlIsShownWithoutItsPassword(String setting, String className) {
        try (Pools pools = new Pools()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            pools.start("jdbc:typo:orders?password=marker", setting, className, "connectionLimit", "0"))
                    .withMessageContainingAll("url", "jdbc:typo:orders")
                    .withMessageNotContaining("marker")
                    .withNoCause();
        }
    }

    /** Collects all that the pool logs, at every level. */
    private static final class LogTap extends StreamHandler implements AutoCloseable {
        private final Logger logger = Logger.getLogger("io.bucketpool");
        private final Level before = logger.getLevel();
        private final List<Object> lines;

        LogTap(List<Object> lines) {
            this.lines = lines;
            logger.setLevel(Level.ALL);
            logger.addHandler(this);
        }

        @Override
        public void publish(LogRecord entry) {
            lines.add(getFormatter().format(entry));
        }

        @Override
        public void close() {
            logger.removeHandler(this);
            logger.setLevel(before);
        }
    }
}
