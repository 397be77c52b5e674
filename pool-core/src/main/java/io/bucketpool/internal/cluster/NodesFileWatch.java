package io.bucketpool.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.NodesFile;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has a worker read {@code nodesFile} each second. A half-written list can look whole, so a reading counts only once it has stood
 * for three seconds. That is counted in reads, since a pause of this JVM shows nothing of the file.
 */
final class NodesFileWatch implements Guarded {
    private static final long PERIOD = SECONDS.toNanos(1);
    private static final int READS_TO_STAND = 4;
    private static final long PATIENCE = SECONDS.toNanos(10);

    /** What the file lists, and why that cannot be used, if it cannot. */
    record Listing(List<String> nodes, String problem) {}

    private final PoolContext<?> pool;
    private final NodesFile file;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<Listing> reading;

    @GuardedBy(HELD)
    private long startedAt;

    @GuardedBy(HELD)
    private Listing latest;

    @GuardedBy(HELD)
    private int sameInARow;

    NodesFileWatch(PoolContext<?> pool, NodesFile file) {
        this.pool = pool;
        this.file = file;
        this.latest = new Listing(pool.cluster.nodes(), "");
        this.startedAt = pool.scheduler.nanos();
    }

    /** Takes in a read that has ended. Returns what it has found, if that has stood for long enough. */
    @GuardedBy(HELD)
    @Nullable
    Listing collect(long now) {
        ConnectorCall<Listing> call = reading;
        if (call == null) {
            return null;
        } else if (!call.isDone()) {
            return now - startedAt < PATIENCE ? null : refused("a read of it has had no answer");
        }
        Listing result = call.result();
        Listing found = result != null ? result : refused("it cannot be read: " + call.fault());
        sameInARow = found.equals(latest) ? Math.min(READS_TO_STAND, sameInARow + 1) : 1;
        latest = found;
        reading = null;
        return sameInARow == READS_TO_STAND ? found : null;
    }

    /** One read runs at a time, so a volume that hangs keeps only one thread. Returns when to look again. */
    @GuardedBy(HELD)
    long readIfDue(long now) {
        if (reading == null && now - startedAt >= PERIOD) {
            Listing checked = latest;
            reading = ConnectorCall.call(pool, () -> read(checked));
            startedAt = now;
        }
        return reading == null ? startedAt + PERIOD : Scheduler.NEVER;
    }

    Listing refused(String reason) {
        return failed(file.refusal(reason));
    }

    /** The driver is asked once about each list, since it may log its objection. */
    private Listing read(Listing checked) {
        List<String> nodes;
        try {
            nodes = file.read();
        } catch (IllegalArgumentException e) {
            return failed(e);
        }
        if (nodes.equals(checked.nodes())) {
            return checked;
        }
        try {
            requireNonNull(pool.database).checkNodes(nodes);
            return new Listing(nodes, "");
        } catch (IllegalArgumentException e) {
            return new Listing(nodes, refused(String.valueOf(e.getMessage())).problem());
        }
    }

    private static Listing failed(IllegalArgumentException refusal) {
        return new Listing(List.of(), SafeText.message(String.valueOf(refusal.getMessage())));
    }
}
