package io.bucketpool.jdbc.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.bucketpool.testing.Prerequisite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link VirtualWaiters} on Java 25, whatever Java the build uses. */
class VirtualThreadsTest {
    @Test
    void fiveThousandWaitersUseNoCpuPinNoCarrierAndAreAllServedOrInterrupted(@TempDir Path folder) throws Exception {
        File output = folder.resolve("output").toFile();
        Process process = new ProcessBuilder(
                        java25().toString(),
                        // One pinned waiter would now stop all the others.
                        "-Djdk.virtualThreadScheduler.parallelism=1",
                        "-Djdk.virtualThreadScheduler.maxPoolSize=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        VirtualWaiters.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output)
                .start();
        try {
            boolean passed = process.waitFor(3, TimeUnit.MINUTES) && process.exitValue() == 0;
            assertThat(passed).as(() -> contentOf(output)).isTrue();
        } finally {
            process.destroyForcibly();
        }
    }

    private static Path java25() throws IOException {
        List<Path> homes = new ArrayList<>();
        Stream.of(System.getenv("JAVA25_HOME"), System.getProperty("java.home"))
                .filter(home -> home != null)
                .forEach(home -> homes.add(Path.of(home)));
        for (String folder : List.of(
                "/usr/lib/jvm",
                "/Library/Java/JavaVirtualMachines",
                System.getProperty("user.home") + "/.sdkman/candidates/java")) {
            if (Files.isDirectory(Path.of(folder))) {
                try (Stream<Path> installed = Files.list(Path.of(folder))) {
                    installed.forEach(home -> homes.addAll(List.of(home, home.resolve("Contents/Home"))));
                }
            }
        }
        return Prerequisite.program(
                homes.stream()
                        .filter(home -> Files.exists(home.resolve("release")))
                        .filter(home ->
                                contentOf(home.resolve("release").toFile()).contains("JAVA_VERSION=\"25"))
                        .map(home -> home.resolve("bin/java"))
                        .toList(),
                "Java 25 is not installed in a usual place; set JAVA25_HOME");
    }
}
