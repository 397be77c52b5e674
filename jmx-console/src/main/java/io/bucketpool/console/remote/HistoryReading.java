package io.bucketpool.console.remote;

import io.bucketpool.internal.history.PoolHistory;

/**
 * What a pool, or its file, tells of the last week.
 *
 * @param problem why the pool cannot keep it in its file, or empty
 * @param now the present, by the server's clock
 */
public record HistoryReading(PoolHistory history, String problem, long now) {}
