package io.bucketpool.jmx.internal;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.PoolSettings;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigureTest {
    @AutoClose
    private final PublishedPool orders = new PublishedPool("configure");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bucketSize=30,maxPoolSize=97",
                "bucketSize=30; maxPoolSize=97;",
                "maxPoolSize=97 bucketSize=30",
                "  bucketSize = 30   maxPoolSize =\t97  ",
                "\uFEFFbucketSize=30\r\n\r\nmaxPoolSize=97\r\n",
                "BucketSize=30,\u00a0MaxPoolSize=97"
            })
    void pairsAreReadAsPeopleTypeThem(String typed) throws Exception {
        assertThat(orders.call("configure", typed))
                .isEqualTo("Applied bucketSize=30, maxPoolSize=97. The maximum is 120 connections, in buckets of 30.");
        assertThat(orders.get("BucketCount")).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "callerLimits=a.B.C:4;a.d:2 maxWaiters=3",
                "callerLimits=a.B.C:4;a.d:2;maxWaiters=3",
                "maxWaiters=3, callerLimits=a.B$C:4, a.d.*:2;",
                "CallerLimits = a.B::C : 4 ;\r\n a.d: 2\nMaxWaiters = 3"
            })
    void limitsStayTogetherAmongOtherPairs(String typed) throws Exception {
        orders.call("configure", typed);

        assertThat(orders.get("CallerLimits")).isEqualTo("a.B.C:4;a.d:2");
        assertThat(orders.get("MaxWaiters")).isEqualTo(3);
    }

    @Test
    void limitsThatAreChangedAtOnceAreAllKept() throws Exception {
        IntStream.range(0, 64).parallel().forEach(n -> operations(orders.pool).limitCaller("a.B" + n, 1));

        assertThat((String[]) orders.get("CallerLimitUse")).hasSize(64);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bucketSize=4, bucketSize=4        | bucketSize is refused: it is given twice
            bucketSize=4, BucketSize=5        | bucketSize is refused: it is given twice
            minBuckets=2, bucketSize=1        | bucketSize=1 is refused: it must be a whole number from 2 to 1024
            minBuckets=2, bucketSise=4        | the nearest name is bucketSize
            minBuckets=2, url=jdbc:h2:mem:x   | url is refused: it is not a live setting
            bucketSize= minBuckets=2          | bucketSize is refused: it must be followed by = and a whole number
            bucketSize 4                      | bucketSize is refused: it must be followed by =
            bucketSize: 4                     | bucketSize is refused: it must be followed by =
            maxPoolSize=1,000                 | maxPoolSize=1 is refused: what follows it is not name=value
            callerLimits=a.B                  | callerLimits=a.B is refused: it must be none, or entries
            callerLimits=a.B:4;a.C:x          | callerLimits=a.B:4 is refused: what follows it is not name=value
            callerLimits=a.B:4;a.B:2          | callerLimits=a.B:2 is refused: that code is listed twice
            callerLimits= maxWaiters=2        | callerLimits is refused: it must be followed by = and none
            reclaimDelayMillis=5 days         | its value must be a whole number of milliseconds
            reclaimDelayMillis=5x             | reclaimDelayMillis=5x is refused
            """)
    void aMistakeIsNamedAndChangesNothing(String typed, String message) {
        PoolSettings before = orders.pool.settings();

        assertThatThrownBy(() -> orders.call("configure", typed)).hasMessageContaining(message);
        assertThatThrownBy(() -> orders.call("preview", typed)).hasMessageContaining(message);
        assertThat(orders.pool.settings()).isEqualTo(before);
    }

    @Test
    void aPreviewTellsWhatFollowsFromTheChangesAndAppliesNone() throws Exception {
        PoolSettings before = orders.pool.settings();

        assertThat(orders.call("preview", "bucketSize=30 bucketCount=4 minBuckets=1"))
                .isEqualTo("Would change bucketSize from 2 to 30, maxPoolSize from 8 to 120."
                        + " The maximum would be 120 connections, in buckets of 30.");
        assertThat(orders.call("preview", "bucketSize=2")).asString().startsWith("Would change nothing.");
        assertThat(orders.pool.settings()).isEqualTo(before);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " , ", "String", "=4"})
    void textWithNoPairIsAnsweredWithAnExample(String typed) {
        assertThatThrownBy(() -> orders.call("configure", typed)).hasMessageContaining("such as bucketSize=10");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password=MARKER",
                "pasword = MARKER",
                "password=a MARKER",
                "password=a,MARKER=1,MARKER=2",
                "password=a,bucketSize=MARKER",
                "password MARKER",
                "password:MARKER=",
                "MARKER",
                "bucketSize=4 password MARKER",
                "callerLimits=a.B:4;password=MARKER:1",
                "callerLimits=a.B:4 password MARKER:1",
                "bucketSize= password=MARKER",
                "bucketSize=4password=MARKER",
                "jdbc:postgresql://app:MARKER@127.0.0.1/db?ssl=true"
            })
    void whatMayBeASecretIsNeverRepeated(String typed) {
        assertThatThrownBy(() -> orders.call("configure", typed))
                .hasMessageContaining("refused")
                .hasMessageNotContaining("MARKER");
    }
}
