package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
    void aTimedRunServesEveryRequestAndLeavesNothingListening() throws Exception {
        int port = freePort();

        assertThat(run("--port=" + port, "--seconds=4")).as(output()).isZero();

        assertThat(output()).contains("jconsole", "GROWING", "succeeded, 0 failed");
        assertThat(areFree(port)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"wildfly", "payara"})
    @EnabledIfSystemProperty(named = "bucketpool.full", matches = "true")
    void thePoolGrowsFragmentsDefragmentsAndShrinksAndASignalStopsItAll(String server) throws Exception {
        start("--server=" + server, "--port=" + freePort());
        await().atMost(3, MINUTES)
                .untilAsserted(() -> assertThat(output())
                        .containsSubsequence("GROWING", "FRAGMENTED", "DEFRAGMENTING", "SHRINKING"));
        List<ProcessHandle> programs = demo.descendants().toList();

        stop();

        assertThat(programs).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(output()).contains("succeeded, 0 failed");
    }

    @Test
    void aPortInUseIsNamedWithAWayOut() throws Exception {
        int port = freePort();
        int management = new WildFly(port, folder, null).ports().get(2);
        try (ServerSocket taken = listen(management)) {
            assertThat(run("--port=" + port)).isEqualTo(1);
            assertThat(output())
                    .startsWith("Port " + taken.getLocalPort() + " is in use")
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

    private int run(String... arguments) throws Exception {
        start(arguments);
        assertThat(demo.waitFor(4, MINUTES)).as(output()).isTrue();
        return demo.exitValue();
    }

    private void start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                "demo/target/classes:demo/target/lib/picocli.jar",
                Demo.class.getName()));
        command.addAll(List.of(arguments));
        demo = new ProcessBuilder(command)
                .directory(new File(".."))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
    }

    private String output() throws IOException {
        return Files.readString(folder.resolve("output"));
    }

    /** Below the range that the system hands out to outgoing connections. */
    private int freePort() {
        return ThreadLocalRandom.current()
                .ints(20_000, 30_000)
                .filter(this::areFree)
                .findFirst()
                .orElseThrow();
    }

    private boolean areFree(int port) {
        try {
            for (Server server : List.of(new WildFly(port, folder, null), new Payara(port, folder, null))) {
                for (int needed : server.ports()) {
                    listen(needed).close();
                }
            }
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 0, InetAddress.getByName(Server.HOST));
    }
}
