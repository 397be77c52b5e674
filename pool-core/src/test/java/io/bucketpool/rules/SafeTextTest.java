package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSettings;
import io.bucketpool.TestPools;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Text of any length and with any characters, in what the pool shows. */
@Tag("rules")
class SafeTextTest extends SimulatedPool {

    private static final String STEERING = "a\u001b[31m\u202Eb\nc";
    private static final String ESCAPED = "a\\u001B[31m\\u202Eb\\u000Ac";
    private static final String MEGABYTE = "x".repeat(1 << 20);

    @Test
    void aRefusedValueOrNameIsCutAndEscaped() {
        for (Map<String, String> change :
                List.of(Map.of("bucketSize", STEERING + MEGABYTE), Map.of(STEERING + MEGABYTE, "1"))) {
            assertThatThrownBy(() -> PoolSettings.defaults().with(change))
                    .message()
                    .contains(ESCAPED, "... (1048586 characters) is refused")
                    .hasSizeLessThan(500);
        }
    }

    @Test
    void aPoolNameHasALimit() {
        assertThatThrownBy(() -> BucketPool.start(MEGABYTE, PoolSettings.defaults(), database))
                .message()
                .endsWith("it must have at most 256 characters")
                .hasSizeLessThan(500);
    }

    @Test
    void namesOfPoolsAndThreadsAreEscapedInMessagesAndThePoolKeepsItsOwn() {
        pool = TestPools.start(STEERING, Changes.settings("bucketSize=2 bucketCount=1"), database, time);
        String usual = Thread.currentThread().getName();
        Thread.currentThread().setName(STEERING + MEGABYTE);
        try {
            borrow(2);
        } finally {
            Thread.currentThread().setName(usual);
        }

        assertThatThrownBy(pool::borrow)
                .message()
                .startsWith("Pool " + ESCAPED + " had")
                .contains("; " + ESCAPED + "xxx")
                .hasSizeLessThan(700);
        assertThat(pool.snapshot().name()).isEqualTo(STEERING);
        assertThat(pool.snapshot().buckets().get(0).slots().get(0).holder())
                .startsWith(ESCAPED)
                .hasSizeLessThan(400);
    }

    @Test
    void ordinaryTextInAnyScriptStaysAsItIs() {
        String text = "Заказы 注文 می\u200Cخواهم 👩\u200D💻 C:\\db";

        assertThat(SafeText.value(text)).isEqualTo(text);
        assertThat(SafeText.message("  ERROR: no\n  Detail: why")).isEqualTo("ERROR: no Detail: why");
        assertThat(SafeText.value("x".repeat(255) + "😀")).isEqualTo("x".repeat(255) + "... (257 characters)");
    }

    @Test
    void aSecretIsMaskedEvenWhereAUrlIsCut() {
        Properties settings = new Properties();
        settings.setProperty("poolName", "cut");
        settings.setProperty("url", "jdbc:none://" + "h".repeat(220) + "?password=marker\u001b" + "s".repeat(50));

        assertThatThrownBy(() -> new BucketDataSource(settings))
                .hasMessageContaining("password=****")
                .hasMessageNotContaining("marker");
    }
}
