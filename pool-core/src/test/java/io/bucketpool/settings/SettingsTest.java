package io.bucketpool.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.testing.Changes;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The sizes and their limits, and how a bad value is refused. */
class SettingsTest {
    @Test
    void ninetySevenInBucketsOfThirtyIsFourBucketsOfAHundredAndTwenty() {
        PoolSettings settings = Changes.settings("maxPoolSize=97 bucketSize=30");

        assertThat(settings.get(Setting.BUCKET_COUNT)).isEqualTo(4);
        assertThat(settings.get(Setting.MAX_POOL_SIZE)).isEqualTo(97);
        assertThat(settings.effectiveMaxPoolSize()).isEqualTo(120);
    }

    @ParameterizedTest
    @CsvSource({
        "bucketCount=5, 5, 40",
        "bucketSize=16, 2, 32",
        "bucketSize=10, 4, 32",
        "bucketSize=10 bucketCount=8, 8, 80",
        "bucketCount=4 maxPoolSize=25, 4, 25",
        "bucketSize=64 bucketCount=1024, 1024, 65536",
        "maxPoolSize=1, 1, 1"
    })
    void countAndMaximumFollowEachOther(String changes, int bucketCount, int maxPoolSize) {
        PoolSettings settings = Changes.settings(changes);

        assertThat(settings.get(Setting.BUCKET_COUNT)).isEqualTo(bucketCount);
        assertThat(settings.get(Setting.MAX_POOL_SIZE)).isEqualTo(maxPoolSize);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bucketSize=1                     | bucketSize=1               | from 2 to 1024
            bucketSize=1025                  | bucketSize=1025            | from 2 to 1024
            bucketCount=0                    | bucketCount=0              | from 1 to 1024
            bucketSize=65 bucketCount=1024   | bucketCount=1024           | 65536 connections
            bucketSize=1000 maxPoolSize=65536| maxPoolSize=65536          | 65536 connections
            bucketSize=2 maxPoolSize=4000    | maxPoolSize=4000           | 1024 buckets
            bucketCount=3 maxPoolSize=32     | bucketCount=3              | makes 4 buckets
            minBuckets=5                     | minBuckets=5               | at most bucketCount
            reclaimWindowPercent=0           | reclaimWindowPercent=0     | from 1 to 100
            reclaimThresholdPercent=20%      | reclaimThresholdPercent=20%| from 0 to 100
            borrowTimeoutMillis=30x          | borrowTimeoutMillis=30x    | of milliseconds
            borrowTimeoutMillis=30,000       | borrowTimeoutMillis=30,000 | whole number
            keepaliveMillis=99999999999999999999 | keepaliveMillis=999    | from 0 to
            autoPromote=yes                  | autoPromote=yes            | true or false
            bucketSzie=4                     | bucketSzie                 | nearest name is bucketSize
            shared=4                         | shared                     | nearest name is sharedLimit
            keepalive-seconds=4              | keepalive-seconds          | nearest name is keepaliveMillis
            """)
    void aRefusalNamesTheSettingItsValueAndWhatIsAllowed(String changes, String named, String allowed) {
        assertThatThrownBy(() -> Changes.settings(changes))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(named)
                .hasMessageContaining(allowed);
    }

    @Test
    void aSizeThatLeavesTooFewBucketsForTheMinimumIsBlamed() {
        assertThatThrownBy(() -> Changes.settings("minBuckets=3").with(Changes.of("bucketSize=16")))
                .hasMessageStartingWith("bucketSize=16 is refused: minBuckets (3)");
    }

    @ParameterizedTest
    @CsvSource({"password, not a live setting", "pasword, nearest name is password"})
    void theValueOfAnotherKindOfSettingIsNeverRepeated(String name, String reason) {
        assertThatThrownBy(() -> PoolSettings.defaults().with(Map.of(name, "hunter2")))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void spacesAndCapitalsInAValueAreFine() {
        assertThat(PoolSettings.defaults().with(Map.of("bucketSize", " 16\t", "autoPromote", "FALSE ")))
                .isEqualTo(Changes.settings("bucketSize=16 autoPromote=false"));
    }

    @Test
    void settingsWrittenOutReadBackTheSame() {
        PoolSettings settings = Changes.settings("maxPoolSize=97 bucketSize=30 autoDefragment=false");
        assertThat(PoolSettings.defaults().with(settings.toMap())).isEqualTo(settings);
    }

    @ParameterizedTest
    @EnumSource
    void anEntryOfTheTableIsWellFormed(Setting setting) {
        assertThat(setting.name())
                .isEqualTo(setting.key().replaceAll("(?=[A-Z])", "_").toUpperCase(Locale.ROOT));
        assertThat(setting.description()).as("the first line stands alone").endsWith(".");
        assertThat(setting.documentation()).as("it goes in a cell of a table").doesNotContain("|");
        assertThat(setting.key().endsWith("Millis")).isEqualTo(setting.kind() == SettingKind.DURATION);
    }

    @Test
    void theTableIsInTheOrderOfItsGroups() {
        assertThat(Setting.values()).extracting(Setting::group).isSorted();
    }

    @Test
    void aFixedSettingHasNoLiveValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolSettings.defaults().get(Setting.URL))
                .withMessage("url is not a live setting");
    }

    @Test
    void defaultsThatAreWrittenWithAUnitAreTheReleasedMilliseconds() {
        assertThat(PoolSettings.defaults().toMap())
                .containsAllEntriesOf(Changes.of("reclaimDelayMillis=60000 sweepIntervalMillis=1000"
                        + " borrowTimeoutMillis=30000 closeGraceMillis=10000 maxLifetimeMillis=1800000"
                        + " keepaliveMillis=120000 validateAfterIdleMillis=500 silenceTimeoutMillis=60000"
                        + " maxReplicaLagMillis=30000"));
    }

    @ParameterizedTest
    @CsvSource({"500ms, 500", "30s, 30000", "5m, 300000", "1h, 3600000", "250, 250", "1.5 S, 1500", "2min, 120000"})
    void aTimeTakesAUnit(String typed, long millis) {
        assertThat(PoolSettings.defaults()
                        .with(Map.of("borrowTimeoutMillis", typed))
                        .get(Setting.BORROW_TIMEOUT_MILLIS))
                .isEqualTo(millis);
    }

    @ParameterizedTest
    @CsvSource({
        "keepaliveMillis, 0.5ms",
        "keepaliveMillis, 1.5",
        "keepaliveMillis, -1s",
        "keepaliveMillis, 1m30s",
        "keepaliveMillis, 999999999999999999h",
        "keepaliveMillis, s",
        "bucketSize, 5s"
    })
    void whatIsNoWholeTimeInRangeIsRefused(String name, String typed) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolSettings.defaults().with(Map.of(name, typed)))
                .withMessageStartingWith(name + "=" + typed + " is refused");
    }
}
