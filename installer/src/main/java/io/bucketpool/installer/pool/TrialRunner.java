package io.bucketpool.installer.pool;

import io.bucketpool.internal.install.TrialResult;
import java.io.IOException;
import java.util.UUID;

/** Starts a pool in the server for a moment, to learn whether it can connect and whether any XA branch is in doubt. */
public interface TrialRunner {
    /** A name tells a trial's result from earlier ones. */
    static String newName() {
        return "trial-" + UUID.randomUUID();
    }

    /**
     * Tries this pool, and leaves nothing of it behind.
     *
     * @param beside the name of a running pool whose changes and former nodes the result is to cover, or empty
     */
    TrialResult run(PoolFile pool, String beside) throws IOException, InterruptedException;

    /**
     * Throws if a pool that is to go is XA, and its database has a branch in doubt, which nothing might then recover. A pool that
     * cannot connect may go, since its database may be gone for good.
     */
    default void requireNoneLeftBehind(PoolFile pool) throws IOException, InterruptedException {
        if (pool.isXa()) {
            run(pool.connectionOnly(), pool.poolName()).requireNoneInDoubt();
        }
    }
}
