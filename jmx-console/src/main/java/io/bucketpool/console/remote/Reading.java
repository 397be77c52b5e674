package io.bucketpool.console.remote;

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
        Snapshot snapshot,
        List<SettingReading> settings,
        String tuningProblem,
        Map<String, Long> statistics,
        List<Event> events,
        String returnFailure,
        List<SlowQuery> slowQueries,
        Resets sessionResets,
        boolean liveCredentials,
        boolean bucketSizeGiven) {
    /** What is said while {@link #liveCredentials} holds. */
    public static final String LIVE_CREDENTIALS =
            "The credentials are only live: a restart loses them, unless you put them in the configuration.";

    public long statistic(String name) {
        return statistics.getOrDefault(name, 0L);
    }

    /** The gauges, in a line. */
    public String gauges() {
        return "%s in use, %s idle, %s open, maximum %s, %s waiting"
                        .formatted(
                                snapshot.inUse(),
                                snapshot.idle(),
                                snapshot.open(),
                                snapshot.effectiveMaxPoolSize()
                                        + (snapshot.limitedBy().equals("maxPoolSize")
                                                ? ""
                                                : " (by " + snapshot.limitedBy() + ")"),
                                snapshot.waiting())
                + (snapshot.shared().limit() == 0
                        ? ""
                        : "; sharedLimit: " + snapshot.shared().describe()
                                + snapshot.shared().membership());
    }

    /** How borrowers have fared, in a line. */
    public String service() {
        return "%s, %s; waits: median %s, 99%% %s, longest %s"
                .formatted(
                        Words.count(statistic("borrows"), "borrow"),
                        Words.count(statistic("timeouts"), "timeout"),
                        Words.micros(statistic("waitP50Micros")),
                        Words.micros(statistic("waitP99Micros")),
                        Words.micros(statistic("waitMaxMicros")));
    }

    long setting(String name) {
        return settings.stream()
                .filter(setting -> setting.name().equals(name))
                .mapToLong(setting -> ((Number) setting.value()).longValue())
                .sum();
    }
}
