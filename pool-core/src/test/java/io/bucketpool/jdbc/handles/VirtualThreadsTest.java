package io.bucketpool.jdbc.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.bucketpool.testing.Java25;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link VirtualWaiters} on Java 25, whatever Java the build uses. */
class VirtualThreadsTest {
    @Test
    void fiveThousandWaitersUseNoCpuPinNoCarrierAndAreAllServedOrInterrupted(@TempDir Path folder) throws Exception {
        File output = folder.resolve("output").toFile();
        Process process = new ProcessBuilder(
                        Java25.program().toString(),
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
}
