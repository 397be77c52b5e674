package io.bucketpool.jdbc.credentials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.testing.jdbc.FakeDriver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class PasswordSupplierTest {
    @AutoClose
    private final FakeDriver driver = new FakeDriver();

    /** Gives a new token each time. */
    public static final class Tokens implements Supplier<String> {
        private final AtomicInteger issued = new AtomicInteger();

        @Override
        public String get() {
            return "marker-" + issued.incrementAndGet();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsAskedAtEachConnect(boolean instance) throws SQLException {
        List<Object> passwords = new CopyOnWriteArrayList<>();
        driver.on("connect", arguments -> passwords.add(((Properties) arguments[1]).get("password")));

        try (BucketDataSource source = start(instance ? new Tokens() : Tokens.class.getName())) {
            source.getConnection().close();
            await().untilAsserted(() -> assertThat(passwords).containsExactly("marker-1", "marker-2"));
        }
    }

    @Test
    void aTokenIsASecret() {
        driver.on("connect", arguments -> {
            throw new SQLException("Refused: " + arguments[1]);
        });
        try (BucketDataSource source = start(new Tokens())) {
            assertThatThrownBy(source::getConnection).hasMessageContaining("password=****");
        }
    }

    @Test
    void oneThatCannotWorkIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start("no.Such"))
                .withMessageContainingAll("passwordSupplier", "no such class");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start("java.lang.String"))
                .withMessageContaining("must implement");
        try (BucketDataSource source = start((Supplier<String>) () -> null)) {
            assertThatThrownBy(source::getConnection).hasMessageContaining("passwordSupplier must give a String");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JdbcSettings.parse(
                        Map.of("poolName", "p", "url", "u", "password", "x", "passwordSupplier", "a.B")))
                .withMessageContaining("password and passwordSupplier are refused together");
    }

    private BucketDataSource start(Object supplier) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "poolName",
                "tokens",
                "url",
                driver.url,
                "passwordSupplier",
                supplier,
                "bucketSize",
                2,
                "failFast",
                true));
        return new BucketDataSource(settings);
    }
}
