package io.bucketpool.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.servers.Brand;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** WildFly's audit log of JMX writes down each operation's arguments. */
class AuditLogIT extends Outside {
    private static final String AUDIT = "/subsystem=jmx/configuration=audit-log";
    private static final String PASSWORD = "new-MARKER";

    @Test
    void aRotationIsRecordedWithoutItsPassword() throws Exception {
        assumeTrue(server.brand == Brand.WILDFLY, "only WildFly has this log");
        try (Connection admin = stage.postgres().admin();
                Statement statement = admin.createStatement()) {
            statement.execute("CREATE ROLE rotated SUPERUSER LOGIN PASSWORD '" + PASSWORD + "'");
        }
        server.administer(AUDIT + ":add(enabled=true, log-read-only=true)", AUDIT + "/handler=file:add")
                .requireSuccess();
        try {
            // The console and the tab share their call.
            stage.console(
                            Map.of("BUCKETPOOL_NEW_PASSWORD", PASSWORD),
                            List.of("--url=" + server.jmxUrl(), "rotate-credentials", "witness", "rotated"))
                    .requireSuccess();
            assertThat(pool("witness").get("LiveCredentials")).isEqualTo(true);
            // As a plain JConsole calls it.
            pool("witness").call("rotateCredentials", "rotated", PASSWORD);
            assertThatThrownBy(() -> pool("witness").call("rotateCredentials", "nobody", PASSWORD))
                    .hasStackTraceContaining("nobody");
            assertThatThrownBy(() -> pool("witness").call("configure", "password=" + PASSWORD))
                    .hasStackTraceContaining("not a live setting");
        } finally {
            pool("witness")
                    .call(
                            "rotateCredentials",
                            stage.postgres().user(),
                            stage.postgres().password());
            server.administer(AUDIT + ":remove").requireSuccess();
        }

        assertThat(Files.readString(server.folder.resolve("data/audit-log.log")))
                .contains("rotateCredentialsSealed", "rotated", "nobody", "(hidden)")
                .doesNotContain(PASSWORD);
        assertThat(server.log()).doesNotContain(PASSWORD);
    }
}
