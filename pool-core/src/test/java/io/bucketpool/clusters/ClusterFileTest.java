package io.bucketpool.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a pool keeps of its nodes beside its tuning file. */
@Tag("rules")
class ClusterFileTest extends SimulatedReplication {

    /** As users have it stored, so never to be changed. The server b has succeeded a. */
    private static final String FORMAT_1 = """
            # Which node is the true primary. Bucketpool writes this file.
            format=1
            node.a=0
            node.b=1
            onlyReplicas=false
            pool=test
            primary.firstWrites=0
            primary.mayReplicate=false
            primary.sharedWrites=0
            primary.topTimeline=0
            primary.writer=
            primary=1
            server.0.claims=true
            server.0.fenced=false
            server.0.followed=false
            server.0.id=a
            server.0.passedOver=true
            server.0.resets=0
            server.0.startedAt=0
            server.0.system=
            server.0.timeline=0
            server.1.claims=true
            server.1.fenced=false
            server.1.followed=false
            server.1.id=b
            server.1.passedOver=false
            server.1.resets=1
            server.1.startedAt=0
            server.1.system=
            server.1.timeline=0
            end=true
            """;

    private Path file;

    /** Leaves only the old primary and a replica in reach. */
    @BeforeEach
    void failOverAndCutTheNewPrimary() {
        hasTuningFile = true;
        file = folder.resolve("tuning.nodes");
        replicate(Kind.NO_GTIDS);
        failOver();
        first.restart();
        cut(second);
    }

    @Test
    void aFileOfFormat1KeepsTheOldPrimaryOut() throws IOException {
        Files.writeString(file, "\uFEFF" + FORMAT_1.replace("\n", "\r\n"));
        startPool();
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);

        heal(second);
        assertThat(writesOver(1_000)).isEqualTo("b");
    }

    @Test
    void aPrimaryThatIsTakenOutOfTheListIsForgotten() throws IOException {
        Files.writeString(file, FORMAT_1.replace("node.b=", "node.gone="));
        startPool();

        assertThat(writesOver(4_000)).isEqualTo("a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            format=1             | format=2         | it has format 2
            format=1             | ''               | it does not state a format
            end=true             | ''               | it is cut short
            pool=test            | pool=other       | a pool of another name
            primary=1            | primary=7        | primary names a server
            server.1.claims=true | server.1.claims= | server.1.claims is missing or wrong
            """)
    void aFileThatCannotBeUsedIsNamedAndReplacedAndThePoolServes(String line, String instead, String why)
            throws IOException {
        Files.writeString(file, FORMAT_1.replace(line, instead));
        try (LogCapture log = new LogCapture()) {
            startPool();

            assertThat(writesOver(4_000)).isEqualTo("a");
            assertThat(log.warnings()).anyMatch(logged -> logged.contains("tuning.nodes") && logged.contains(why));
            assertThat(file).content().contains("format=1", "node.a=1", "\nprimary=1\n", "end=true");
        }
    }

    @Test
    void aFileThatCannotBeWrittenIsReportedOnceAndWrittenWhenItCanBe() throws IOException {
        Path inTheWay = Files.createDirectories(file.resolve("in the way"));
        try (LogCapture log = new LogCapture()) {
            startPool();
            assertThat(writesOver(20_000)).isEqualTo("a");
            assertThat(log.warnings())
                    .filteredOn(line -> line.contains("Cannot write"))
                    .hasSize(1);
        }
        Files.delete(inTheWay);
        Files.delete(file);
        time.sleep(6_000);

        assertThat(file).content().contains("node.a=1", "\nprimary=1\n");
    }

    @Test
    void aQuietClusterIsNotWrittenAgain() throws IOException {
        startPool();
        assertThat(writesOver(4_000)).isEqualTo("a");
        Files.delete(file);
        writesOver(20_000);

        assertThat(file).doesNotExist();
    }
}
