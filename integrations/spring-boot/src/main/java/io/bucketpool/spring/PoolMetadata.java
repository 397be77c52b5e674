package io.bucketpool.spring;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.metadata.AbstractDataSourcePoolMetadata;

/** What the actuator's health check and its {@code jdbc.connections} meters ask of any pool. */
final class PoolMetadata extends AbstractDataSourcePoolMetadata<DataSource> {
    private final BucketDataSource first;

    PoolMetadata(DataSource bean, BucketDataSource first) {
        super(bean);
        this.first = first;
    }

    /** Spring Boot keeps this object, and a refresh may put another pool behind the bean. */
    private BucketDataSource source() {
        return Wrappers.current(getDataSource()).orElse(first);
    }

    @Override
    public Integer getActive() {
        return source().pool().snapshot().inUse();
    }

    @Override
    public Integer getIdle() {
        return source().pool().snapshot().idle();
    }

    @Override
    public Integer getMax() {
        return source().pool().snapshot().effectiveMaxPoolSize();
    }

    @Override
    public Integer getMin() {
        PoolSettings settings = source().pool().settings();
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
        return source().isAutoCommit() ? null : false;
    }
}
