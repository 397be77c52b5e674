package io.bucketpool.console.words;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.SlowQuery;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.List;

/** A pool's figures, buckets and statements, a line at a time. */
public final class PoolWords {
    /** What is said while the pool logs in with rotated credentials. */
    public static final String LIVE_CREDENTIALS =
            "The credentials are only live: a restart loses them, unless you put them in the configuration.";

    public static final String SLOW_QUERIES = "The slowest statements:";

    private PoolWords() {}

    public static String gauges(PoolSnapshot pool) {
        return "%s in use, %s idle, %s open, maximum %s%s, %s waiting%s"
                .formatted(
                        pool.inUse(),
                        pool.idle(),
                        pool.open(),
                        pool.effectiveMaxPoolSize(),
                        pool.limitedBy().equals("maxPoolSize") ? "" : " (by " + pool.limitedBy() + ")",
                        pool.waiting(),
                        fleet(pool.shared()));
    }

    private static String fleet(SharedLimitSnapshot shared) {
        return shared.limit() == 0
                ? ""
                : "; sharedLimit: %s; the fleet is named %s, and this member's floor is %s"
                        .formatted(Obstacle.share(shared), SafeText.value(shared.name()), shared.floor());
    }

    /** How borrowers have fared. */
    public static String service(Reading reading) {
        return "%s, %s%s; waits: median %s, 99%% %s, longest %s"
                .formatted(
                        Words.count(reading.statistic("borrows"), "borrow"),
                        Words.count(reading.statistic("timeouts"), "timeout"),
                        reading.statistic("refusals") == 0
                                ? ""
                                : ", " + Words.count(reading.statistic("refusals"), "refusal"),
                        Words.micros(reading.statistic("waitP50Micros")),
                        Words.micros(reading.statistic("waitP99Micros")),
                        Words.micros(reading.statistic("waitMaxMicros")));
    }

    /** Its id, and any node that it leads to. */
    public static String label(BucketSnapshot bucket) {
        return bucket.id() + (bucket.node().isEmpty() ? "" : " on " + bucket.node());
    }

    /** For a list of all the buckets, where a verdict that repeats would hide the ones that differ. */
    public static String verdict(BucketSnapshot bucket, List<BucketSnapshot> all) {
        BucketSnapshot above = bucket.position() > 0 ? all.get(bucket.position() - 1) : null;
        return above != null
                        && above.node().equals(bucket.node())
                        && above.verdict().equals(bucket.verdict())
                ? "as above"
                : bucket.verdict();
    }

    public static String slowQuery(SlowQuery query) {
        return Times.words(query.longestMillis()) + " at worst, slow " + Words.count(query.count(), "time") + ": "
                + query.sql();
    }

    /** What stands above a list of their causes. */
    public static String resets(SessionResets resets) {
        return Words.count(resets.count(), "return") + " needed a reset of the session, mostly for:";
    }

    public static String resetCause(SessionResets.Cause cause) {
        return Words.count(cause.count(), "time") + ": " + cause.sql();
    }
}
