package io.bucketpool;

import java.util.Map;

/**
 * A pool's counters since it started, and its recent waits.
 *
 * <p>The waits cover every borrow of the last one to two minutes, timeouts included. A borrow that
 * found a connection at once counts as 0.
 *
 * @param refusals borrows that were turned away before their timeout: by {@code maxWaiters}, or to end a deadlock
 * @param connects connections opened for buckets
 * @param closes connections closed, with an entry for every reason
 * @param moves busy connections moved by defragmentation
 * @param leaks borrows that were reported or aborted as leaks
 */
public record PoolStatistics(
        long borrows,
        long timeouts,
        long refusals,
        long connects,
        long connectFailures,
        Map<CloseReason, Long> closes,
        long bucketsAdded,
        long bucketsReclaimed,
        long promotions,
        long moves,
        long leaks,
        long waitP50Micros,
        long waitP99Micros,
        long waitP999Micros,
        long waitMaxMicros) {}
