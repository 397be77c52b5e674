package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.stage.Login;
import io.bucketpool.servers.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The console's jar from the release zip, with nothing else on its class path. */
class ConsoleIT extends Outside {
    private static final String POOL = "tuned v1.2+$x";

    @Test
    void anOperatorLogsInSeesThePoolsAndChangesOne() throws Exception {
        try (Login login = new Login(server)) {
            assertThat(as(Login.PASSWORD, 0, "status")).contains("orders: Lending.", "stock: Lending.");
            assertThat(as("mistaken", 4, "set", "stock", "keepaliveMillis=1"))
                    .hasLineCount(1)
                    .contains("wrong user or password");
            assertThat(as(Login.PASSWORD, 1, "set", "stock", "keepaliveMillis=2", "bucketSize=1"))
                    .hasLineCount(1)
                    .startsWith("bucketSize=1 is refused");
            as(Login.PASSWORD, 0, "set", "stock", "closeGraceMillis=9000");
        }

        assertThat(pool("stock").get("KeepaliveMillis")).isEqualTo(120_000L);
        assertThat(pool("stock").get("CloseGraceMillis")).isEqualTo(9_000L);
        String signed = "closeGraceMillis changed from 10000 to 9000 (by " + Login.USER + ")";
        assertThat((String[]) pool("stock").get("Changes")).anyMatch(change -> change.endsWith(signed));
        eventually().untilAsserted(() -> assertThat(server.log()).contains(signed));
        pool("stock").set("CloseGraceMillis", 10_000L);
    }

    @Test
    @Tag("exhaustive")
    void exportedLinesReplaceAStoredCountCanRunTwiceAndSurviveARestart() throws Exception {
        stage.createDatabase("tuned");
        Path file = stage.poolFile("tuned", Map.of("poolName", POOL, "jndiName", "jdbc/tuned", "bucketCount", "3"));
        server.install(List.of(file)).requireSuccess();
        try {
            pool(POOL).call("configure", "bucketSize=5 maxPoolSize=22 autoPromote=false callerLimits=a.B$C:4;a.d:2");

            String lines = console(Map.of(), 0, "export", POOL);

            assertThat(lines).doesNotContain(stage.postgres().password());
            server.administer(lines, lines).requireSuccess();
            reboot();
            eventually().ignoreExceptions().untilAsserted(() -> {
                CompositeData configured = (CompositeData) pool(POOL).get("ConfiguredSettings");
                assertThat(configured.getAll(new String[] {"bucketSize", "bucketCount", "maxPoolSize", "autoPromote"}))
                        .containsExactly(5, 5, 22, false);
                assertThat(configured.get("callerLimits")).isEqualTo("a.B.C:4;a.d:2");
            });
        } finally {
            server.remove(POOL).requireSuccess();
        }
    }

    private String as(String password, int exitCode, String... command) {
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.add("--user=" + Login.USER);
        return console(Map.of("BUCKETPOOL_JMX_PASSWORD", password), exitCode, arguments.toArray(String[]::new));
    }

    private String console(Map<String, String> environment, int exitCode, String... arguments) {
        List<String> command = new ArrayList<>(List.of("--url=" + server.jmxUrl()));
        command.addAll(List.of(arguments));
        Result result = stage.console(environment, command);
        assertThat(result.exitCode()).as(result.output()).isEqualTo(exitCode);
        return result.output();
    }
}
