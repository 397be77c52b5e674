package io.bucketpool.jdbc.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.driver.Drivers;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pool sets a driver's timeouts only where the user has not. */
class GivenPropertiesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            jdbc:postgresql://db/orders?socketTimeout=5,        ssl,            socketTimeout,  true
            jdbc:postgresql://db/orders,                        SOCKET_TIMEOUT, socketTimeout,  true
            jdbc:mysql://db/orders?socksProxyHost=a,            ssl,            socksProxy,     true
            jdbc:sqlserver://db;loginTimeout = 5,               ssl,            loginTimeout,   true
            jdbc:postgresql://socket-timeout-test/orders?ssl=1, ssl,            socketTimeout,  false
            jdbc:postgresql://db/socket_timeout,                ssl,            socketTimeout,  false
            """)
    void aPropertyIsGivenOnlyWhereItHasAValue(String url, String beside, String property, boolean given) {
        var source = new JdbcSettings.Source(url, null, null, null, null, Map.of(beside, "1"));

        assertThat(Drivers.isGiven(source, property)).isEqualTo(given);
    }
}
