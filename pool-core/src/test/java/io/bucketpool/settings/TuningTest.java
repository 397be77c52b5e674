package io.bucketpool.settings;

import static io.bucketpool.TestPools.operations;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.InstantConnector;
import io.bucketpool.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TuningTest {
    @TempDir
    Path folder;

    @AutoClose
    final LogCapture log = new LogCapture();

    @Test
    void aFileOfFormat1IsReadAndWrittenByteForByte() throws Exception {
        Files.writeString(file(), sample());
        try (BucketPool<Object> pool = start("")) {
            assertThat(pool.settings())
                    .isEqualTo(Changes.settings(
                            "bucketSize=10 maxPoolSize=50 autoPromote=false borrowTimeoutMillis=5000"));
            assertThat(pool.configuredSettings()).isEqualTo(PoolSettings.defaults());
            Files.delete(file());
            operations(pool).save();
        }
        assertThat(file()).hasContent(sample());
        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void whatIsSavedOutlastsThePoolAndTheRestIsListedOnceAsItCloses() {
        BucketPool<Object> first = start("");
        first.configure(Map.of("bucketCount", "6"));
        operations(first).save();
        first.configure(Map.of("keepaliveMillis", "1s", "autoPromote", "false"));
        first.close();
        first.close();
        assertThat(log.warnings())
                .containsExactly(
                        "Pool test: Closing with live changes that were not saved: autoPromote=false, keepaliveMillis=1000");
        assertThatIllegalStateException().isThrownBy(operations(first)::save).withMessageContaining("is closed");

        try (BucketPool<Object> second = start("")) {
            assertThat(Internals.engine(second).tuning.saved())
                    .isEqualTo(Map.of("bucketCount", "6", "maxPoolSize", "48"));
            operations(second).forget();
            assertThat(Internals.engine(second).tuning.saved()).isEmpty();
            assertThat(second.settings()).isEqualTo(Changes.settings("bucketCount=6"));
        }
        assertThat(restarted("")).isEqualTo(PoolSettings.defaults());
    }

    @Test
    void anEditOfTheConfigurationWinsForGoodOverThatSettingAlone() {
        save("keepaliveMillis=1000 closeGraceMillis=2000");

        assertThat(restarted("keepaliveMillis=7000"))
                .isEqualTo(Changes.settings("keepaliveMillis=7000 closeGraceMillis=2000"));
        assertThat(log.warnings()).singleElement().asString().contains("configuration wins", "keepaliveMillis=1000");
        assertThat(restarted("")).isEqualTo(Changes.settings("closeGraceMillis=2000"));
    }

    @Test
    void savedSizesThatNoLongerFitTheConfigurationGiveWayToIt() {
        save("minBuckets=4 keepaliveMillis=1000");

        assertThat(restarted("maxPoolSize=8")).isEqualTo(Changes.settings("maxPoolSize=8 keepaliveMillis=1000"));
    }

    @Test
    void aFileCutAtAnyByteIsNeverHalfApplied() throws Exception {
        for (int length = 0; length < sample().strip().length(); length++) {
            assertLeftAlone(sample().substring(0, length).getBytes(UTF_8), "");
        }
    }

    @Test
    void linesAfterTheEndMayBeCutShortAndSoAreNotTrusted() throws Exception {
        assertLeftAlone((sample() + "minBuckets.configured=1\nminBuckets=2").getBytes(UTF_8), "cut short");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            format=1        | format=2              | it has format 2
            format=1        | password=MARKER       | does not state a format
            pool=test       | pool=other            | a pool of another name
            bucketSize=10   | bucketSize=MARKER     | bucketSize must be a whole number
            bucketSize=10   | bucketSise=10         | does not know
            bucketSize=10   | bucketSize=\\u12      | damaged
            Millis=5000     | Millis=-1             | borrowTimeoutMillis must be
            """)
    void aFileThatCannotBeUsedSaysWhy(String good, String bad, String reason) throws Exception {
        assertLeftAlone(sample().replace(good, bad).getBytes(UTF_8), reason);
    }

    @Test
    void soDoesOneThatIsHugeOrInAnotherEncodingButNotOneSavedOnWindows() throws Exception {
        assertLeftAlone(new byte[1 << 20], "at most 65536 bytes");
        assertLeftAlone(sample().getBytes(UTF_16), "not UTF-8");
        Files.writeString(file(), "\uFEFF" + sample().replace("\n", "\r\n"));
        assertThat(restarted("").get(Setting.BUCKET_SIZE)).isEqualTo(10);
    }

    @Test
    void aLaterReleasesFileIsNeverOverwrittenAndForgettingSetsItAside() throws Exception {
        Files.writeString(file(), "format=2\n");
        try (BucketPool<Object> pool = start("")) {
            pool.configure(Map.of("bucketSize", "4"));
            assertThatIllegalStateException()
                    .isThrownBy(operations(pool)::save)
                    .withMessageContainingAll("Nothing was saved", "format 2");
            assertThat(Internals.engine(pool).tuning.saved()).isEmpty();
            operations(pool).forget();
            operations(pool).save();
            assertThat(Internals.engine(pool).tuning.problem()).isEmpty();
        }
        assertThat(folder.resolve("tuning/test.properties.rejected")).hasContent("format=2");
    }

    @Test
    void aSaveThatCannotWriteSaysSo() throws Exception {
        try (BucketPool<Object> pool = start("")) {
            Files.delete(file().getParent());
            Files.writeString(folder.resolve("tuning"), "in the way");
            pool.configure(Map.of("bucketSize", "4"));
            assertThatIllegalStateException()
                    .isThrownBy(operations(pool)::save)
                    .withMessageContaining("Nothing was saved");
            assertThat(Internals.engine(pool).tuning.saved()).isEmpty();
        }
        try (BucketPool<Object> pool = BucketPool.start("test", PoolSettings.defaults(), new InstantConnector())) {
            assertThatIllegalStateException()
                    .isThrownBy(operations(pool)::save)
                    .withMessageContaining("give it a tuningFile");
        }
    }

    @Test
    void aTwinWithOtherSettingsDoesNotTouchTheRunningPoolsFile() throws Exception {
        Files.writeString(file(), sample());
        try (BucketPool<Object> running = start("");
                BucketPool<Object> twin = start("bucketSize=4")) {
            assertThat(Internals.engine(running).tuning.problem()).isEmpty();
            assertThat(Internals.engine(twin).tuning.problem()).contains("another pool is using it");
            assertThatIllegalStateException().isThrownBy(operations(twin)::forget);
        }
        assertThat(file()).hasContent(sample());
    }

    @ParameterizedTest
    @ValueSource(strings = {"../up", "a/b\\c:*", "日"})
    void anyPoolsNameMakesOneFileName(String piece) throws Exception {
        String name = piece.repeat(256 / piece.length());
        assertThat(Files.createFile(folder.resolve(PoolNames.asFile(name)))).hasParent(folder);
        assertThat(PoolNames.asFile(name)).isNotEqualTo(PoolNames.asFile(name + "x"));
    }

    @Test
    void roundingTheMaximumUpIsLoggedOnceUnlessThereIsALimit() {
        try (BucketPool<Object> pool = start("maxPoolSize=20 bucketSize=8")) {
            pool.configure(Map.of("maxPoolSize", "20"));
            pool.configure(Map.of("maxPoolSize", "1", "connectionLimit", "1"));
            assertThat(log.warnings())
                    .singleElement()
                    .asString()
                    .contains("maxPoolSize=20 is rounded up to 24", "connectionLimit=20");
        }
    }

    private void assertLeftAlone(byte[] content, String reason) throws IOException {
        Files.write(file(), content);
        try (BucketPool<Object> pool = start("")) {
            assertThat(pool.settings()).isEqualTo(PoolSettings.defaults());
            assertThat(Internals.engine(pool).tuning.problem())
                    .contains("are not used", reason)
                    .doesNotContain("MARKER");
            assertThat(log.warnings())
                    .last()
                    .asString()
                    .contains(Internals.engine(pool).tuning.problem());
        }
        assertThat(file()).hasBinaryContent(content);
    }

    private void save(String changes) {
        try (BucketPool<Object> pool = start("")) {
            pool.configure(Changes.settings(changes).toMap());
            operations(pool).save();
        }
    }

    private PoolSettings restarted(String configured) {
        try (BucketPool<Object> pool = start(configured)) {
            return pool.settings();
        }
    }

    private BucketPool<Object> start(String configured) {
        return BucketPool.start("test", Changes.settings(configured), new InstantConnector(), file());
    }

    private Path file() {
        return folder.resolve("tuning/test.properties");
    }

    @BeforeEach
    void makeTheFolder() throws IOException {
        Files.createDirectory(file().getParent());
    }

    private static String sample() throws IOException {
        return Files.readString(Path.of("src/test/resources/stored/tuning-format-1.properties"));
    }
}
