package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.BucketDataSource;
import java.io.StringReader;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pool with no {@code bucketSize}, as adoption leaves it. */
class ExactMaximumTest extends ConsoleFixture {
    @AutoClose
    BucketDataSource orders;

    @BeforeEach
    void start() throws Exception {
        orders = start("orders", "maxPoolSize=10\nconnectionLimit=20");
    }

    @Test
    void anExportKeepsTheMaximumExact() throws Exception {
        run("set", "orders", "maxPoolSize=13").succeeds().contains("The maximum is 13 connections");

        run("export", "orders", "--changed", "--format=wildfly")
                .succeeds()
                .contains("maxPoolSize")
                .doesNotContain("bucketSize");
        try (BucketDataSource copy = start("copy", run("export", "orders").out())) {
            assertThat(copy.pool().settings()).isEqualTo(orders.pool().settings());
            assertThat(copy.pool().snapshot().effectiveMaxPoolSize()).isEqualTo(13);
        }
    }

    @Test
    void givingTheUsualBucketSizeIsALiveChangeLikeAnyOther() {
        run("set", "orders", "bucketSize=8").succeeds().contains("The maximum is 16 connections");

        run("status").succeeds().containsPattern("bucketSize +8 +8 +- +only live");
        run("export", "orders", "--changed").succeeds().contains("bucketSize=8", "maxPoolSize=10");
    }

    @Test
    void aMaximumPastTheLimitIsShownAsTheLimit() {
        run("set", "orders", "maxPoolSize=40").succeeds().contains("raise connectionLimit from 20 to 40");

        run("status").succeeds().contains("maximum 20 (by connectionLimit)");
        run("watch", "--count=1").succeeds().containsPattern(" 20 +0 +1 ");
    }

    private static BucketDataSource start(String name, String settings) throws Exception {
        Properties properties = new Properties();
        properties.load(new StringReader(settings));
        properties.putAll(Map.of("poolName", name, "url", "jdbc:h2:mem:exact"));
        return new BucketDataSource(properties);
    }
}
