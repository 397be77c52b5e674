package io.bucketpool.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.tuning.Tuning;
import io.bucketpool.testing.Changes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What is saved comes back whole, from wherever the file's path leads, and never against the configuration. */
class SavedTuningTest {
    private static final ReservedConnections PLAIN = new ReservedConnections(0, Cluster.NONE, true);
    private static final PoolSettings DEFAULTS = PoolSettings.defaults();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.bucketpool.Setting#live")
    void everySettingSurvivesASaveAmongAnyOthers(Setting setting) {
        Random random = new Random(setting.key().hashCode());
        for (int round = 0; round < 10; round++) {
            PoolSettings configured = changeSome(DEFAULTS, random);
            PoolSettings live = changeSome(change(configured, setting, random), random);
            Path file = folder.resolve("round" + round);
            save(file, configured, live);

            assertThat(restart(file, configured, PLAIN)).isEqualTo(live);
        }
    }

    @Test
    void aFileThatTheFirstReleaseSavedWithAWordInItOpensWhole() throws Exception {
        Path file = Files.copy(
                Path.of("src/test/resources/stored/tuning-format-1-warm.properties"), folder.resolve("file"));

        assertThat(restart(file, DEFAULTS, PLAIN)).isEqualTo(Changes.settings("maxPoolSize=64 lendingOrder=warm"));
    }

    @ParameterizedTest
    @CsvSource({"maxPoolSize=13, 13", "maxPoolSize=13 bucketSize=8, 16", "maxPoolSize=97 bucketSize=30, 120"})
    void onlyABucketSizeThatWasGivenRoundsUpAfterARestart(String changes, int maximum) {
        save(folder.resolve("file"), DEFAULTS, Changes.settings(changes));

        assertThat(restart(folder.resolve("file"), DEFAULTS, PLAIN).effectiveMaxPoolSize())
                .isEqualTo(maximum);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sharedLimit=50 maxPoolSize=64     | connectionLimit=1 | 0 | true  | maxPoolSize=64
            connectionLimit=1 maxPoolSize=64  | sharedLimit=50    | 0 | true  | maxPoolSize=64
            sharedLimit=50 failFast=true      | minBuckets=1      | 0 | false | failFast=true
            connectionLimit=1 failFast=true   | minBuckets=1      | 1 | true  | failFast=true
            minBuckets=4 connectionLimit=5    | maxPoolSize=8     | 0 | true  | connectionLimit=5
            maxPoolSize=8 sharedLimit=9       | minBuckets=3      | 0 | true  | sharedLimit=9
            bucketSize=2 lendingOrder=warm    | maxPoolSize=4000  | 0 | true  | lendingOrder=warm
            """)
    void onlyWhatClashesWithTheConfigurationIsDropped(
            String saved, String configured, int forRecovery, boolean hasLocks, String kept) {
        Path file = folder.resolve("file");
        save(file, DEFAULTS, Changes.settings(saved));

        assertThat(restart(
                        file,
                        Changes.settings(configured),
                        new ReservedConnections(forRecovery, Cluster.NONE, hasLocks)))
                .isEqualTo(Changes.settings(configured + " " + kept));
        assertThat(restart(file, DEFAULTS, PLAIN)).isEqualTo(Changes.settings(kept));
    }

    @Test
    void whateverWasSavedThePoolStartsWithSettingsThatItWouldAccept() {
        Random random = new Random(20);
        for (int round = 0; round < 200; round++) {
            Path file = folder.resolve("round" + round);
            save(file, DEFAULTS, changeSome(DEFAULTS, random));
            PoolSettings configured = changeSome(DEFAULTS, random);
            PoolSettings started = restart(file, configured, PLAIN);

            assertThat(accepts(started)).as("%s", started).isTrue();
            assertThat(restart(file, configured, PLAIN)).isEqualTo(started);
        }
    }

    /** Each link is written as name>target. The pool is given the path {@code link}, or one below it. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            link      | link>ROOT/volume/file                    | volume/file
            link      | link>volume/file                         | volume/file
            link      | link>volume/next volume/next>file        | volume/file
            link      | link>volume/new/deeper/file              | volume/new/deeper/file
            link/file | link>volume                              | volume/file
            link/file | link>volume/new                          | volume/new/file
            link/next | link>volume/in volume/in/next>../file    | volume/file
            link/../f | link>volume/in                           | volume/f
            """)
    void aSaveReachesWhatTheLinksLeadTo(String given, String links, String target) throws Exception {
        Files.createDirectories(folder.resolve("volume/in"));
        for (String link : links.split(" ")) {
            String[] ends = link.replace("ROOT", folder.toString()).split(">");
            Files.createSymbolicLink(folder.resolve(ends[0]), Path.of(ends[1]));
        }
        for (String changes : List.of("maxPoolSize=64", "maxPoolSize=65")) {
            save(folder.resolve(given), DEFAULTS, Changes.settings(changes));

            assertThat(restart(folder.resolve(target), DEFAULTS, PLAIN)).isEqualTo(Changes.settings(changes));
            assertThat(restart(folder.resolve(given), DEFAULTS, PLAIN)).isEqualTo(Changes.settings(changes));
        }
        Tuning tuning = new Tuning("test", DEFAULTS, PLAIN::check, folder.resolve(given));
        tuning.forget();
        tuning.release();

        assertThat(folder.resolve(target)).doesNotExist();
        assertThat(folder.resolve("link")).isSymbolicLink();
    }

    @Test
    void aSaveKeepsTheFilesPermissions() throws Exception {
        Path file = folder.resolve("file");
        save(file, DEFAULTS, DEFAULTS);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-r--"));
        save(Files.createSymbolicLink(folder.resolve("link"), file), DEFAULTS, Changes.settings("failFast=true"));

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-rw-r--");
    }

    @Test
    void aCircleOfLinksAndASecondNameForAFileInUseAreRefused() throws Exception {
        Path circle = Files.createSymbolicLink(folder.resolve("circle"), Path.of("circle"));
        Tuning lost = new Tuning("test", DEFAULTS, PLAIN::check, circle);
        assertThatIllegalStateException()
                .isThrownBy(() -> lost.save(() -> DEFAULTS))
                .withMessageContaining("in a circle");

        Tuning first = new Tuning("test", DEFAULTS, PLAIN::check, folder.resolve("file"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("file"));
        assertThat(new Tuning("test", DEFAULTS, PLAIN::check, link).problem()).contains("another pool is using it");
        first.release();
    }

    private static void save(Path file, PoolSettings configured, PoolSettings live) {
        Tuning tuning = new Tuning("test", configured, PLAIN::check, file);
        tuning.save(() -> live);
        tuning.release();
    }

    private static PoolSettings restart(Path file, PoolSettings configured, ReservedConnections reserved) {
        Tuning tuning = new Tuning("test", configured, reserved::check, file);
        tuning.release();
        assertThat(tuning.problem()).isEmpty();
        return tuning.atNextStart();
    }

    private static PoolSettings changeSome(PoolSettings settings, Random random) {
        PoolSettings changed = settings;
        for (Setting setting : Setting.live()) {
            changed = random.nextInt(3) == 0 ? change(changed, setting, random) : changed;
        }
        return changed;
    }

    /** The values are taken from what the setting says that it allows, so a new setting is tried without more ado. */
    private static PoolSettings change(PoolSettings settings, Setting setting, Random random) {
        List<String> values = new ArrayList<>(List.of(setting.allowed().split("[ ,]+")));
        values.addAll(List.of("0", "1", "2", "3", "8", "13", "97"));
        Collections.shuffle(values, random);
        for (String value : values) {
            try {
                PoolSettings changed = settings.with(Map.of(setting.key(), value));
                if (!changed.equals(settings) && accepts(changed)) {
                    return changed;
                }
            } catch (IllegalArgumentException refused) {
                // The next value may fit.
            }
        }
        assertThat(settings).as("no other value was found for %s", setting).isNotEqualTo(DEFAULTS);
        return settings;
    }

    private static boolean accepts(PoolSettings settings) {
        try {
            PLAIN.check(settings);
            return true;
        } catch (IllegalArgumentException refused) {
            return false;
        }
    }
}
