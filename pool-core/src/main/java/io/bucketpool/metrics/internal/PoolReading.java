package io.bucketpool.metrics.internal;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSettings;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import org.jspecify.annotations.Nullable;

/** A pool as one JMX request or one scrape sees it, so that figures agree. The costly parts are read on first use. */
public final class PoolReading {
    public final BucketPool<?> pool;
    public final PoolSettings settings;
    private volatile @Nullable PoolSnapshot snapshot;
    private volatile @Nullable PoolStatistics statistics;

    public PoolReading(BucketPool<?> pool) {
        this.pool = pool;
        this.settings = pool.settings();
    }

    public PoolSnapshot snapshot() {
        if (snapshot == null) {
            snapshot = pool.snapshot();
        }
        return snapshot;
    }

    PoolStatistics statistics() {
        if (statistics == null) {
            statistics = pool.statistics();
        }
        return statistics;
    }
}
