package io.bucketpool.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Prerequisite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Prometheus's own tool runs the alert rules over minutes of made-up series. */
class AlertRulesTest {
    private static final Path CASES = Path.of("src/test/resources/alerts-test.yaml");

    @Test
    void eachAlertFiresForTroubleThatLastsAndForNothingElse() throws Exception {
        Path program = Prerequisite.program(
                List.of(Path.of("/usr/bin/promtool"), Path.of("/usr/local/bin/promtool")),
                "promtool is not installed (on Debian: apt-get install prometheus)");

        Process promtool = new ProcessBuilder(program.toString(), "test", "rules", CASES.toString())
                .redirectErrorStream(true)
                .start();

        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();
    }

    @Test
    void eachAlertHasItsCases() throws Exception {
        List<String> alerts = Files.readAllLines(Path.of("../../docs/alerts.yaml")).stream()
                .filter(line -> line.contains("- alert: "))
                .map(line -> line.split(": ", 2)[1])
                .toList();

        assertThat(CASES).content().contains(alerts);
    }
}
