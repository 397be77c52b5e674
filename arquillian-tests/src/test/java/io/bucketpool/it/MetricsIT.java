package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The pools on the server's own metrics page, and in its flight recordings. */
class MetricsIT extends Outside {
    private static final String ORDERS = "db_client_connection_pool_name=\"orders\"";

    @Test
    void theServersPageCountsAPoolsConnectionsAndTimesItsBorrows() throws Exception {
        deployApplication();
        double before = metric("db_client_connection_use_time_seconds_count", ORDERS);

        call("injected");

        assertThat(metric("db_client_connection_max", ORDERS)).isEqualTo(48);
        assertThat(metric("db_client_connection_count", ORDERS, "\"idle\"")).isPositive();
        assertThat(metric("bucketpool_buckets", ORDERS, "\"active\"")).isPositive();
        assertThat(metric("db_client_connection_timeouts_total", ORDERS)).isNotNegative();
        assertThat(metric("db_client_connection_use_time_seconds_count", ORDERS))
                .isEqualTo(before + 1)
                .isEqualTo(metric("db_client_connection_use_time_seconds_bucket", ORDERS, "le=\"+Inf\""));
        assertThat(metric("db_client_connection_use_time_seconds_sum", ORDERS)).isPositive();
        assertThat(metric("db_client_connection_wait_time_seconds_bucket", ORDERS, "le=\"30.0\""))
                .isGreaterThanOrEqualTo(before + 1);
    }

    @Test
    @Tag("deep")
    void aPoolsNameStaysTextAndItsSeriesLeaveWithIt() throws Exception {
        String name = "odd \"one\" \\ {x}";
        server.install(List.of(stage.poolFile("orders", Map.of("poolName", name, "jndiName", "jdbc/odd"))))
                .requireSuccess();
        try {
            assertThat(metric("db_client_connection_max", "=\"odd \\\"one\\\" \\\\ {x}\""))
                    .isEqualTo(32);
        } finally {
            server.remove(name).requireSuccess();
        }
        eventually()
                .untilAsserted(
                        () -> assertThat(metricsPage()).doesNotContain("odd \\").contains(ORDERS));
    }

    @Test
    void aFlightRecordingHasThePoolsConnects() throws Exception {
        Path file = server.folder.resolve("pools.jfr");
        diagnose("jfrStart", "name=pools", "settings=none", "+io.bucketpool.Connect#enabled=true");
        long connects = pool("witness").count("Connects");
        pool("witness").call("flush");
        eventually().until(() -> pool("witness").count("Connects") > connects);
        diagnose("jfrStop", "name=pools", "filename=" + file);

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().equals("io.bucketpool.Connect"))
                .anyMatch(event -> event.getString("pool").equals("witness"));
    }

    private double metric(String name, String... labels) throws Exception {
        List<String> lines = metricsPage()
                .lines()
                .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
                .toList();
        assertThat(lines).as(name).hasSize(1);
        return Double.parseDouble(lines.get(0).replaceFirst(".* ", ""));
    }
}
