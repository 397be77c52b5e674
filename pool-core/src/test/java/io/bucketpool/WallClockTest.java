package io.bucketpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A test cannot set the machine's clock, so this shows that a jump has nothing to act on. */
class WallClockTest {
    private static final Pattern READS_WALL_CLOCK = Pattern.compile(
            "currentTimeMillis|[sS]cheduler(\\(\\))?(\\.|::)epochMillis|[A-Z]\\w+\\.now\\(|Clock\\.system|new Date\\(|Calendar\\."
                    + "|LockSupport\\.parkUntil|awaitUntil|new Timer\\(");

    @Test
    void theWallClockIsReadOnlyToDateWhatOperatorsAreTold() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            sources = files.filter(Files::isRegularFile).toList();
        }
        assertThat(sources)
                .filteredOn(source ->
                        READS_WALL_CLOCK.matcher(contentOf(source.toFile())).find())
                .extracting(source -> source.getFileName().toString())
                .containsExactlyInAnyOrder(
                        "Scheduler.java",
                        "Events.java",
                        "SlowQueries.java",
                        "Keeper.java",
                        "Recorder.java",
                        "HistoryView.java");
    }
}
