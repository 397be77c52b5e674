package io.bucketpool.console.remote;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SlowQuery;
import java.util.List;
import java.util.Map;

/**
 * All that one request tells of a pool.
 *
 * @param tuningProblem why the file of saved settings is not used, or empty
 * @param statistics the counters and wait percentiles, by their attributes' names with a small first letter
 * @param events oldest first
 * @param returnFailure why connections keep being closed on return, or empty
 * @param slowQueries the worst first
 * @param liveCredentials whether the pool logs in with credentials that a restart would lose
 * @param bucketSizeGiven whether {@code bucketSize} was given, and so rounds the maximum up
 */
public record Reading(
        PoolSnapshot snapshot,
        List<SettingReading> settings,
        String tuningProblem,
        Map<String, Long> statistics,
        List<PoolEvent> events,
        String returnFailure,
        List<SlowQuery> slowQueries,
        SessionResets sessionResets,
        boolean liveCredentials,
        boolean bucketSizeGiven) {

    public long statistic(String name) {
        return statistics.getOrDefault(name, 0L);
    }
}
