package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.SessionResets;
import io.bucketpool.console.RunningPool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What {@code status} says of session resets. */
class SessionsTest {
    @AutoClose
    final RunningPool orders = new RunningPool("orders");

    @Test
    void theResetsAreCountedWithTheSqlThatCausedThem() throws Exception {
        assertThat(StatusReport.lines(read())).noneMatch(line -> line.contains("reset"));
        for (String sql : List.of("SET @tenant = 'MARKER'", "SELECT 1", "SET @tenant = 'other'")) {
            try (Connection connection = orders.dataSource.getConnection()) {
                connection.createStatement().execute(sql);
            }
        }

        assertThat(StatusReport.lines(read()))
                .containsSequence(
                        "  2 returns needed a reset of the session, mostly for:", "    2 times: SET @tenant = ?");
        assertThat(Json.print(Map.of("pools", List.of(Json.status(read())))))
                .containsIgnoringWhitespaces("\"causes\":[{\"count\":2,\"sql\":\"SET @tenant = ?\"}]")
                .doesNotContain("MARKER");
    }

    @Test
    void aProblemIsOnTheFirstLine() {
        Reading real = read();
        Reading behindAProxy = new Reading(
                real.snapshot(),
                real.settings(),
                "",
                real.statistics(),
                List.of(),
                "",
                List.of(),
                new SessionResets(0, List.of(), "A proxy shares the sessions."),
                false,
                true);

        assertThat(StatusReport.lines(behindAProxy)).first().isEqualTo("orders: Lending. A proxy shares the sessions.");
    }

    private static Reading read() {
        return new Server(ManagementFactory.getPlatformMBeanServer())
                .pool("orders")
                .read();
    }
}
