package io.bucketpool;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Operations;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.Tuning;

/** Starts pools on a scheduler that a test controls, which only this package may do. */
public final class TestPools {
    private TestPools() {}

    /** What an operator can do to the pool, without its MBeans. */
    public static <C> Operations<C> operations(BucketPool<C> pool) {
        return Internals.engine(pool).operations;
    }

    public static <C> BucketPool<C> start(
            String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        return start(
                name, new Tuning(name, settings, ReservedConnections.of(connector)::check, null), connector, scheduler);
    }

    public static <C> BucketPool<C> start(String name, Tuning tuning, Connector<C> connector, Scheduler scheduler) {
        return new BucketPool<>(name, tuning, connector, scheduler);
    }
}
