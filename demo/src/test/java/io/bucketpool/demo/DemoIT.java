package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Ports;
import io.bucketpool.servers.Programs;
import io.bucketpool.servers.Server;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the demo as {@code demo/run} does once it has built it. */
class DemoIT {
    @TempDir
    private Path folder;

    private Process demo;

    @AfterEach
    void stop() throws InterruptedException {
        demo.destroy();
        demo.waitFor();
    }

    @Test
    @Tag("deep")
    void aTimedRunServesEveryRequestAndLeavesNothingListening() throws Exception {
        Ports ports = Brand.WILDFLY.freePorts();

        assertThat(run("--port=" + ports.http(), "--seconds=4")).as(output()).isZero();

        assertThat(output()).contains("jconsole", "GROWING", "succeeded, 0 failed");
        assertThat(ports.firstInUse()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("exhaustive")
    void thePoolGrowsFragmentsDefragmentsAndShrinksAndASignalStopsItAll(Brand server) throws Exception {
        start(
                "--server=" + server.name().toLowerCase(Locale.ROOT),
                "--port=" + server.freePorts().http());
        await().atMost(3, MINUTES)
                .untilAsserted(() -> assertThat(output())
                        .containsSubsequence("GROWING", "FRAGMENTED", "DEFRAGMENTING", "SHRINKING"));
        List<ProcessHandle> programs = demo.descendants().toList();

        stop();

        assertThat(programs).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(output()).contains("succeeded, 0 failed");
    }

    @ParameterizedTest
    @EnumSource
    @Tag("exhaustive")
    void oneStatusExplainsAnIncidentDownToTheSql(Brand server) throws Exception {
        start("--incident", "--server=" + server, "--port=" + server.freePorts().http());
        List<String> status = awaitStatusCommand();

        await().atMost(1, MINUTES)
                .untilAsserted(
                        () -> assertThat(new Programs().run(status, Map.of()).output())
                                .containsSubsequence(
                                        "Full: maxPoolSize allows 25",
                                        "24 of 25 are running this",
                                        "FROM SYSTEM_RANGE(?, ?)",
                                        "1 of 25 is idle in a transaction",
                                        "INSERT INTO customer VALUES (?, ?)"));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void ordersHaveConnectionsWhileASlowReportWaitsAndStatusNamesItsMethod(Brand server) throws Exception {
        int port = server.freePorts().http();
        start("--slow-report", "--server=" + server, "--port=" + port);
        List<String> status = awaitStatusCommand();

        // A pool that served in arrival order would have no idle connection, drawn as a dot, while any request waits.
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(output().substring(output().indexOf("The report turns slow")))
                        .containsPattern("(?m)(^.* [1-9]\\d* orders, .*\\[[L#]*\\..* \\d+ waiting\\R){2}"));
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(
                                new Programs().run(status, Map.of()).output().replaceAll("\\R +", " "))
                        .contains("io.bucketpool.demo.app.ReportResource.monthly holds"));
        stop();

        assertThat(output()).contains("succeeded, 0 failed");
        assertThat(Path.of("target/run-" + port, "console.log"))
                .content()
                .contains("Pool demo: ")
                .doesNotContain("borrows while its thread is using another");
    }

    @ParameterizedTest
    @EnumSource
    @Tag("exhaustive")
    void aNodeIsDrainedRestartedAndTakenBackWithNoFailedRequest(Brand server) throws Exception {
        int status = run(
                "--cluster",
                "--seconds=8",
                "--server=" + server,
                "--port=" + server.freePorts().http());

        assertThat(status).as(output()).isZero();
        assertThat(output())
                .containsSubsequence("DRAINING", "drained", "RESTARTING", "RESUMING", "succeeded, 0 failed")
                .containsPattern("(serving +\\d+\\[.*){3}")
                .containsPattern("(?s)RESUMING.* s   serving +\\d+\\[#");
    }

    @Test
    void aPortInUseIsNamedWithAWayOut() throws Exception {
        Ports ports = Brand.WILDFLY.freePorts();
        try (ServerSocket taken = listen(ports.admin())) {
            assertThat(run("--port=" + ports.http())).isEqualTo(1);
            assertThat(output())
                    .contains("Port " + taken.getLocalPort() + " is in use")
                    .contains("--port");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --help         | 0 | --seconds=N
            --seconds=0    | 2 | --seconds 0 is refused: it must be 1 or more
            --seconds=soon | 2 | is not an int
            --port=70000   | 2 | --port 70000 is refused: it must be from 5000 to 63000
            --server=tomcat | 2 | expected one of [WILDFLY, PAYARA]
            --second=5     | 2 | Possible solutions: --server, --seconds
            """)
    void theCommandLineExplainsItself(String argument, int status, String message) throws Exception {
        assertThat(run(argument)).isEqualTo(status);
        assertThat(output()).contains(message).doesNotContain("Exception");
    }

    @Test
    void twoModesAreRefusedTogether() throws Exception {
        assertThat(run("--slow-report", "--cluster")).isEqualTo(2);
        assertThat(output()).contains("Give only one of --incident, --slow-report and --cluster");
    }

    /** The command that the demo tells its user to run. */
    private List<String> awaitStatusCommand() throws IOException {
        await().atMost(3, MINUTES).until(() -> output().contains(" status\n"));
        return List.of(
                "sh",
                "-c",
                output().lines()
                        .filter(line -> line.endsWith(" status"))
                        .findAny()
                        .orElseThrow());
    }

    private int run(String... arguments) throws Exception {
        start(arguments);
        assertThat(demo.waitFor(4, MINUTES)).as(output()).isTrue();
        return demo.exitValue();
    }

    private void start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                "demo/target/classes:demo/target/lib/*",
                Demo.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(new File(".."))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile());
        builder.environment().put("JDK_JAVA_OPTIONS", Server.QUICK_START);
        demo = builder.start();
    }

    private String output() throws IOException {
        return Files.readString(folder.resolve("output"));
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 0, InetAddress.getByName(Server.HOST));
    }
}
