package io.bucketpool.internal.access;

import io.bucketpool.BucketPool;
import io.bucketpool.Setting;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.spi.DatabaseConnector;
import java.time.Duration;
import java.util.Optional;

/** What a framework does with a pool when its application starts and stops. */
public final class Hosting {
    private Hosting() {}

    /** Borrows fail as under {@code failFast}, until the pool has had a connection. */
    public static void failFastAtFirst(BucketPool<?> pool) {
        Internals.engine(pool).failFastAtFirst();
    }

    /** The database's refusal of the first login, for a pool that fails fast at first and connects unasked. */
    public static Optional<Throwable> awaitRefusedLogin(BucketPool<?> pool, Duration longest) {
        Engine<?> engine = Internals.engine(pool);
        DatabaseConnector<?> database = engine.pool.database;
        if (database == null || !pool.settings().isOn(Setting.MIN_BUCKETS)) {
            return Optional.empty();
        }
        return Optional.ofNullable(engine.awaitFirstFailure(longest.toNanos())).filter(database::isRefusal);
    }

    /** Suspends the pool and waits until every connection has closed, its own too. False if time ran out. */
    public static boolean drain(BucketPool<?> pool, Duration longest) {
        Engine<?> engine = Internals.engine(pool);
        engine.operations.drain();
        return engine.awaitAllClosed(longest.toNanos());
    }

    public static void resume(BucketPool<?> pool) {
        Internals.engine(pool).operations.resume();
    }
}
