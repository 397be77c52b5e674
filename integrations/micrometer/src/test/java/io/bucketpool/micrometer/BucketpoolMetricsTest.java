package io.bucketpool.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.BucketDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BucketpoolMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final BucketDataSource dataSource = new BucketDataSource();

    @BeforeEach
    void configure() {
        dataSource.setUrl("jdbc:h2:mem:meters");
        dataSource.setBucketSize(2);
        dataSource.setBucketCount(1);
    }

    @AfterEach
    void close() {
        dataSource.close();
    }

    @Test
    void theMetersFollowThePoolThoughNobodyKeepsTheBinder() throws Exception {
        new BucketpoolMetrics(dataSource).bindTo(registry);
        System.gc();

        try (Connection first = dataSource.getConnection();
                Connection second = dataSource.getConnection()) {
            dataSource.setBorrowTimeoutMillis(20);
            assertThatThrownBy(dataSource::getConnection).isInstanceOf(SQLException.class);

            assertThat(registry.get("db.client.connection.count")
                            .tag("db.client.connection.state", "used")
                            .gauge()
                            .value())
                    .isEqualTo(2);
            assertThat(registry.get("db.client.connection.timeouts")
                            .functionCounter()
                            .count())
                    .isEqualTo(1);
        }
        assertThat(registry.get("db.client.connection.use_time").timer().count())
                .isEqualTo(2);
        assertThat(registry.get("db.client.connection.use_time").timer().max(TimeUnit.MILLISECONDS))
                .isGreaterThanOrEqualTo(20);
    }

    @Test
    void aRefusalIsCountedApartFromTimeoutsAndAddsNoMeter() throws Exception {
        new BucketpoolMetrics(dataSource).bindTo(registry);
        int meters = registry.getMeters().size();
        dataSource.setMaxWaiters(1);
        ExecutorService threads = Executors.newCachedThreadPool();
        CompletionService<Connection> borrows = new ExecutorCompletionService<>(threads);

        try (Connection first = dataSource.getConnection();
                Connection second = dataSource.getConnection()) {
            borrows.submit(dataSource::getConnection);
            borrows.submit(dataSource::getConnection);

            assertThatThrownBy(borrows.take()::get).hasMessageContaining("maxWaiters");
            assertThat(registry.get("bucketpool.refusals").functionCounter().count())
                    .isEqualTo(1);
            assertThat(registry.get("db.client.connection.timeouts")
                            .functionCounter()
                            .count())
                    .isZero();
        } finally {
            threads.shutdownNow();
        }
        assertThat(registry.getMeters()).hasSize(meters);
    }

    @Test
    void bindingTwiceCountsOnceAndClosingRemovesTheMeters() throws SQLException {
        try (BucketpoolMetrics metrics = new BucketpoolMetrics(dataSource)) {
            metrics.bindTo(registry);
            metrics.bindTo(registry);
            dataSource.getConnection().close();
            assertThat(registry.get("db.client.connection.wait_time").timer().count())
                    .isEqualTo(1);
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void aClosedPoolCanStillBeRead() {
        new BucketpoolMetrics(dataSource).bindTo(registry);
        dataSource.close();

        assertThat(registry.get("db.client.connection.count").gauges())
                .extracting(gauge -> gauge.value())
                .containsExactly(0.0, 0.0);
    }
}
