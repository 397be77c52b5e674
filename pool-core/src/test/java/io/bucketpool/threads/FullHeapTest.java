package io.bucketpool.threads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Depth;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@link FullHeap} in a JVM of its own. */
@Tag("usual")
@Tag("deep")
class FullHeapTest {
    @Test
    @Timeout(120)
    void aPoolIsWholeAfterTheHeapHasRunOutUnderLoad() throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx16m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FullHeap.class.getName(),
                        Depth.DEEP.isChosen() ? "20" : "3")
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
            assertThat(output).contains("in use: 0, waiting: 0, lent: 16, lost: 0, closes that threw: 0, events: true");
        } finally {
            jvm.destroyForcibly();
        }
    }
}
