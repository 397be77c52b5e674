package io.bucketpool.console.cli;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Words;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints a line for each pool at each reading. It only appends, so the output can be piped, or scrolled back. */
final class Watch {
    private static final String COLUMNS = "%-8s %6s %5s %5s %5s %7s %7s %8s %8s  %s";
    private static final int LINES_UNDER_A_HEADING = 20;

    private final Server server;
    private final @Nullable String poolName;
    private final PrintWriter out;
    private final Map<String, Reading> previous = new HashMap<>();
    private long lines;

    Watch(Server server, @Nullable String poolName, PrintWriter out) {
        this.server = server;
        this.poolName = poolName;
        this.out = out;
    }

    void run(long intervalMillis, long count) throws InterruptedException {
        for (long round = 0; round < count && !out.checkError(); round++) {
            if (round > 0) {
                Thread.sleep(intervalMillis);
            }
            List<Reading> readings = server.read(poolName);
            if (readings.isEmpty()) {
                print(now() + " " + Reports.NO_POOLS);
            }
            readings.forEach(this::show);
        }
    }

    private void show(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        Reading before = previous.put(pool.name(), reading);
        if (before != null) {
            for (PoolEvent event : reading.events()) {
                if (!before.events().contains(event)) {
                    print(Words.time(event.epochMillis()) + " " + pool.name() + ": " + event.message());
                }
            }
        }
        Diagnosis diagnosis = Diagnosis.of(reading);
        print(COLUMNS.formatted(
                now(),
                pool.inUse(),
                pool.idle(),
                pool.open(),
                pool.effectiveMaxPoolSize(),
                pool.waiting(),
                pool.activeBuckets() + (pool.reclaimedBuckets() == 0 ? "" : "+" + pool.reclaimedBuckets()),
                since(before, reading, "borrows"),
                since(before, reading, "timeouts"),
                pool.name() + (diagnosis.condition() == Obstacle.Condition.LENDING ? "" : ": " + diagnosis.text())));
    }

    /** A counter that went down belongs to a pool that has restarted. */
    private static String since(@Nullable Reading before, Reading reading, String counter) {
        long rise = before == null ? -1 : reading.statistic(counter) - before.statistic(counter);
        return rise < 0 ? "-" : String.valueOf(rise);
    }

    private void print(String line) {
        if (lines++ % LINES_UNDER_A_HEADING == 0) {
            out.println(COLUMNS.formatted(
                    "TIME", "IN USE", "IDLE", "OPEN", "MAX", "WAITING", "BUCKETS", "BORROWS", "TIMEOUTS", "POOL"));
        }
        out.println(SafeText.message(line));
    }

    private static String now() {
        return Words.time(System.currentTimeMillis());
    }
}
