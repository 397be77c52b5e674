package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.judging.Knowledge;
import io.bucketpool.internal.judging.StoredKnowledge;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.tuning.ClusterFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps what the pool knows of its nodes in a file, if it has one. A worker writes it, and no failure stops the pool. */
final class NodeMemory implements Guarded {
    private static final long RETRY = SECONDS.toNanos(5);

    final Knowledge known;
    private final PoolContext<?> pool;
    private final @Nullable ClusterFile file;

    /** What the file has, or will have when the present write ends. */
    @GuardedBy(HELD)
    private Map<String, String> stored;

    @GuardedBy(HELD)
    private Map<String, String> wanted;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<?> writing;

    @GuardedBy(HELD)
    private long retryAt = Long.MIN_VALUE;

    /** Reads the file. */
    NodeMemory(PoolContext<?> pool, @Nullable ClusterFile file) {
        this.pool = pool;
        this.file = file;
        this.known = file == null ? new Knowledge() : read(pool, file);
        this.stored = StoredKnowledge.write(known);
        this.wanted = stored;
    }

    /** Says that the knowledge may have changed. */
    @GuardedBy(HELD)
    void review() {
        if (file != null) {
            wanted = StoredKnowledge.write(known);
        }
    }

    /** Takes in a write that has ended, and starts one that is due. */
    @GuardedBy(HELD)
    void save(long now) {
        ClusterFile target = file;
        ConnectorCall<?> last = writing;
        if (target == null || (last != null && !last.isDone())) {
            return;
        }
        if (last != null && last.result() != null) {
            retryAt = Long.MIN_VALUE;
        } else if (last != null) {
            if (retryAt == Long.MIN_VALUE) {
                pool.events.log(
                        Level.WARNING,
                        "Cannot write " + target.path() + ", so a restart will not know the true primary: "
                                + last.fault());
            }
            stored = Map.of();
            retryAt = now + RETRY;
        }
        writing = null;
        Map<String, String> facts = wanted;
        if (now >= retryAt && !facts.equals(stored)) {
            writing = ConnectorCall.run(pool, () -> target.write(facts));
            stored = facts;
        }
    }

    @GuardedBy(HELD)
    boolean isWriting() {
        return writing != null;
    }

    private static Knowledge read(PoolContext<?> pool, ClusterFile file) {
        try {
            return StoredKnowledge.read(file.read(), pool.cluster.nodes());
        } catch (IOException | IllegalArgumentException e) {
            pool.events.log(
                    Level.WARNING,
                    "What " + file.path() + " says of the true primary is not used, and will be replaced: "
                            + e.getMessage());
            return new Knowledge();
        }
    }
}
