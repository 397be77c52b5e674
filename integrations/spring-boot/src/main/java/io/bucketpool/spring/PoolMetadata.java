package io.bucketpool.spring;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.metadata.AbstractDataSourcePoolMetadata;

/** What the actuator's health check and its {@code jdbc.connections} meters ask of any pool. */
final class PoolMetadata extends AbstractDataSourcePoolMetadata<BucketDataSource> {
    PoolMetadata(BucketDataSource dataSource) {
        super(dataSource);
    }

    @Override
    public Integer getActive() {
        return getDataSource().pool().snapshot().inUse();
    }

    @Override
    public Integer getIdle() {
        return getDataSource().pool().snapshot().idle();
    }

    @Override
    public Integer getMax() {
        return getDataSource().pool().snapshot().effectiveMaxPoolSize();
    }

    @Override
    public Integer getMin() {
        PoolSettings settings = getDataSource().pool().settings();
        return Math.min(getMax(), settings.count(Setting.MIN_BUCKETS) * settings.count(Setting.BUCKET_SIZE));
    }

    /** None, so that the health check asks the driver. */
    @Override
    public @Nullable String getValidationQuery() {
        return null;
    }

    /** When it is off, Hibernate need not borrow until a transaction's first statement. Otherwise the driver decides. */
    @Override
    public @Nullable Boolean getDefaultAutoCommit() {
        return getDataSource().isAutoCommit() ? null : false;
    }
}
