package io.bucketpool.console.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that run commands as an operator, over RMI, on the pools of this JVM. */
abstract class ConsoleFixture {
    static final String ODD = "a,b=\"ж\" *$x.y:";
    static final Map<String, String> ENVIRONMENT = Map.of("BUCKETPOOL_JMX_PASSWORD", Endpoint.PASSWORD);

    @TempDir
    Path folder;

    @AutoClose
    Endpoint endpoint;

    @BeforeEach
    final void listen() throws IOException {
        endpoint = new Endpoint(folder);
    }

    final Outcome run(String... command) {
        return runOn(endpoint.url(), command);
    }

    static Outcome runOn(String url, String... command) {
        return Outcome.of(ENVIRONMENT, arguments(url, command));
    }

    static String[] arguments(String url, String... command) {
        return Stream.concat(Stream.of("--url", url, "--user=operator", "--timeout=60"), Stream.of(command))
                .toArray(String[]::new);
    }
}
