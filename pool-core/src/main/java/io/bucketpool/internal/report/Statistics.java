package io.bucketpool.internal.report;

import io.bucketpool.PoolStatistics;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.connections.Closer;
import io.bucketpool.internal.connections.Leaks;
import io.bucketpool.internal.connections.Opener;
import io.bucketpool.internal.lending.PoolContext;
import org.HdrHistogram.Histogram;

/** Gathers the counters that the parts of a pool keep. */
public final class Statistics {
    private final PoolContext<?> pool;
    private final PoolLock lock;
    private final Buckets<?> buckets;
    private final Opener<?> opener;
    private final Closer<?> closer;
    private final Leaks<?> leaks;

    public Statistics(
            PoolContext<?> pool,
            PoolLock lock,
            Buckets<?> buckets,
            Opener<?> opener,
            Closer<?> closer,
            Leaks<?> leaks) {
        this.pool = pool;
        this.lock = lock;
        this.buckets = buckets;
        this.opener = opener;
        this.closer = closer;
        this.leaks = leaks;
    }

    @SuppressWarnings("GuardedBy") // Takes the lock.
    public PoolStatistics read() {
        return lock.hold(now -> {
            buckets.observe(now);
            Histogram waits = pool.waits.read(buckets.calls());
            return new PoolStatistics(
                    buckets.borrows(),
                    pool.timeouts.sum(),
                    pool.refusals.sum(),
                    opener.connects,
                    opener.failures,
                    closer.counts(),
                    buckets.addedCount,
                    buckets.reclaimedCount,
                    buckets.promotionCount,
                    buckets.moveCount,
                    leaks.count(),
                    waits.getValueAtPercentile(50),
                    waits.getValueAtPercentile(99),
                    waits.getValueAtPercentile(99.9),
                    waits.getMaxValue());
        });
    }
}
