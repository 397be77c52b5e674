package io.bucketpool.jdbc.outages;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Control connections to MariaDB and MySQL, where logins take turns. */
@Tag("deep")
@Timeout(300)
class MySqlFamilyControlTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theyOutlastSlowLoginsARotationAndAShortSilence(boolean mariaDb) throws Exception {
        try (DatabaseServer server = mariaDb ? MariaDb.launch() : MySql.launch();
                Connection admin = server.admin();
                Relay relay = Relay.to(server.port());
                LogCapture log = new LogCapture();
                Pools pools = new Pools()) {
            server.createDatabase("shop");
            for (String user : List.of("first", "second")) {
                Sql.execute(admin, "CREATE USER %1$s IDENTIFIED BY 'pw-%1$s'".formatted(user));
                Sql.execute(admin, "GRANT ALL ON shop.* TO " + user);
            }
            String node = DatabaseServer.HOST + ":" + relay.port();
            String url = server.url(relay.port(), "shop");
            relay.delayNew(ofSeconds(6));
            List<JdbcPool> both = List.of(
                    start(pools, url.replace(node, "{node}"), "nodes", node), start(pools, url, "sharedLimit", "4"));

            for (JdbcPool pool : both) {
                Pools.useFullCapacity(pool);
            }
            relay.heal();
            for (JdbcPool pool : both) {
                Pools.rotateCredentials(pool, "second", "pw-second");
            }

            String sessions =
                    "SELECT GROUP_CONCAT(DISTINCT user) FROM information_schema.processlist WHERE db = 'shop'";
            await().atMost(ofSeconds(20)).until(() -> Sql.query(admin, sessions).equals("second"));
            assertThat(log.warnings()).noneMatch(line -> line.matches(".*(Node|control|failing).*"));

            relay.silence();
            await().until(() -> log.warnings().stream().anyMatch(line -> line.contains("is silent")));
            relay.heal();
            for (JdbcPool pool : both) {
                Pools.useFullCapacity(pool);
            }
        }
    }

    private static JdbcPool start(Pools pools, String url, String name, String value) {
        return pools.startAsShipped(
                url,
                name,
                value,
                "user",
                "first",
                "password",
                "pw-first",
                "maxPoolSize",
                "2",
                "validateAfterIdleMillis",
                "0",
                "closeGraceMillis",
                "0");
    }
}
