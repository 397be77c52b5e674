package io.bucketpool.history;

import static io.bucketpool.TestPools.operations;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Change.Kind;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.PoolHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("rules")
class HistoryFileTest extends RecordedShop {
    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void chooseTheFile() {
        file = folder.resolve("data/test.history");
    }

    @AfterEach
    void closeThePool() {
        pool.close();
    }

    @Test
    void aKilledPoolsSuccessorKnowsTheIncidentTheChangeAndWhatTheRestartLost() throws IOException {
        startIn(file);
        operations(pool).knowUsersBy(() -> "alice");
        configure("maxPoolSize=8");
        burst(12, () -> order(HOUR));
        time.sleep(25_000);
        // What kill -9 would leave.
        Path left = Files.copy(file, folder.resolve("left.history"));
        pool.close();
        time.sleep(HOUR / 2);

        startIn(left);

        assertThat(history().changes())
                .extracting(Change::kind, Change::user, Change::setting, Change::oldValue, Change::newValue)
                .containsExactly(
                        tuple(Kind.STARTED, "", "", "", ""),
                        tuple(Kind.SETTING, "alice", "bucketCount", "2", "1"),
                        tuple(Kind.SETTING, "alice", "maxPoolSize", "16", "8"),
                        tuple(Kind.LOST, "", "", "", ""),
                        tuple(Kind.STARTED, "", "", "", ""),
                        tuple(Kind.SETTING, "", "bucketCount", "1", "2"),
                        tuple(Kind.SETTING, "", "maxPoolSize", "8", "16"));
        assertThat(history().incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.state()).isEqualTo(Incident.State.CUT_SHORT);
            assertThat(incident.end()).isGreaterThanOrEqualTo(at(20_000));
            assertThat(incident.worst().holders().get(0).sql()).isEqualTo("SELECT ?");
        });
        assertThat(HistoryFormat.read(left)).isEqualTo(history());
    }

    @Test
    void aCloseLosesNothing() {
        startIn(file);
        useOnce();
        time.sleep(3_000);
        pool.close();

        startIn(file);

        assertThat(history().overall(Measure.BORROWS)).isEqualTo(1);
        assertThat(history().changes())
                .extracting(Change::kind)
                .containsExactly(Kind.STARTED, Kind.CLOSED, Kind.STARTED);
    }

    @Test
    void aStartUnderAClockThatIsYearsAheadErasesNothing() {
        startIn(file);
        useOnce();
        time.sleep(11_000);
        for (long jump : new long[] {1_000 * DAY, -1_000 * DAY, 0}) {
            pool.close();
            time.wallClockAtStart += jump;
            startIn(file);
            time.sleep(1_000);
        }

        assertThat(history().overall(Measure.BORROWS)).isEqualTo(1);
        assertThat(history().changes()).hasSize(7).noneMatch(change -> change.kind() == Kind.LOST);
        assertThat(history().end()).isEqualTo(at(13_000));
    }

    @Test
    void onlyItsOwnerCanReadItThoughOthersCouldBefore() throws IOException {
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(Files.createFile(file), PosixFilePermissions.fromString("rw-r--r--"));

        startIn(file);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(HistoryFormat.read(file).changes()).hasSize(1);
    }

    @Test
    void aTornFileKeepsItsWholeLines() throws IOException {
        startIn(file);
        configure("minBuckets=2");
        pool.close();
        Files.write(file, "\0\0\0\nstep\t12\nchange\t1\tOPERATION\tFlu".getBytes(UTF_8), StandardOpenOption.APPEND);
        time.sleep(1_000);

        startIn(file);
        time.sleep(1_000);
        configure("minBuckets=0");

        assertThat(keeper().problem()).isEmpty();
        assertThat(HistoryFormat.read(file).changes())
                .extracting(Change::newValue)
                .containsSubsequence("2", "1", "0");
    }

    @ParameterizedTest
    @CsvSource({
        "password=secret, it is not the history of a pool",
        "bucketpool-history\t2\ttest, 'it has format 2, and this release reads only format 1'",
        "bucketpool-history\t1\tother, it is the history of a pool of another name"
    })
    void aFileThatIsNotOursIsLeftAloneUntilItIsMovedAway(String line, String why) throws IOException {
        Files.writeString(Files.createDirectories(file.getParent()).resolve(file), line + "\n");

        startIn(file);
        configure("minBuckets=2");

        assertThat(keeper().problem()).isEqualTo("The history is not kept in " + file + ": " + why + ".");
        assertThat(file).hasContent(line);
        assertThat(file.getParent().toFile().list()).containsExactly("test.history");

        Files.delete(file);
        configure("minBuckets=1");

        assertThat(keeper().problem()).isEmpty();
        assertThat(HistoryFormat.read(file).changes()).hasSize(3);
    }

    @Test
    void whatCouldNotBeWrittenIsWrittenOnceItCanBe() throws IOException {
        startIn(file);
        Path away = Files.move(file.getParent(), folder.resolve("away"));
        Files.createFile(file.getParent());

        configure("minBuckets=2");
        useOnce();
        time.sleep(11_000);
        assertThat(keeper().problem()).startsWith("The history is not kept in " + file);

        Files.delete(file.getParent());
        Files.move(away, file.getParent());
        configure("minBuckets=1");

        assertThat(keeper().problem()).isEmpty();
        assertThat(HistoryFormat.read(file)).isEqualTo(history());
    }

    @Test
    void aPoolTakesTheFileOverOnlyWhenTheOneBeforeItHasClosed() throws IOException {
        startIn(file);
        var first = pool;
        time.sleep(1_000);
        startIn(file);
        assertThat(keeper().problem()).endsWith("another pool is using it.");

        first.close();
        useOnce();
        time.sleep(11_000);

        assertThat(keeper().problem()).isEmpty();
        assertThat(HistoryFormat.read(file).changes())
                .extracting(Change::kind)
                .containsExactly(Kind.STARTED, Kind.CLOSED, Kind.STARTED);
    }

    @Test
    void aFloodOfLongChangesLeavesItSmall() throws IOException {
        startIn(file);
        long largest = 0;
        for (int i = 0; i < 300; i++) {
            operations(pool).flush(i + "語".repeat(3_000));
            time.settle();
            largest = Math.max(largest, Files.size(file));
        }

        assertThat(largest).isLessThan(2 << 20);
        PoolHistory stored = HistoryFormat.read(file);
        assertThat(stored.changes().get(stored.changes().size() - 1).what()).startsWith("Flushed: 299語");
    }

    private void startIn(Path path) {
        start("closeGraceMillis=0");
        keeper().keepIn(path);
        time.settle();
    }
}
