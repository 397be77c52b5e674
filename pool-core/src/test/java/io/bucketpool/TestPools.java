package io.bucketpool;

import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.Tuning;

/** Starts pools on a scheduler that a test controls, which only this package may do. */
public final class TestPools {
    private TestPools() {}

    public static <C> BucketPool<C> start(
            String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        return new BucketPool<>(name, settings, connector, scheduler);
    }

    public static <C> BucketPool<C> start(String name, Tuning tuning, Connector<C> connector, Scheduler scheduler) {
        return new BucketPool<>(name, tuning, connector, scheduler);
    }
}
