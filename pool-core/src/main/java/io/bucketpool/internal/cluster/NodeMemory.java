package io.bucketpool.internal.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.judging.Knowledge;
import io.bucketpool.internal.judging.StoredKnowledge;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.NodeNames;
import io.bucketpool.internal.tuning.ClusterFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps what the pool knows of its nodes in a file, if it has one. A worker writes it, and no failure stops the pool. */
final class NodeMemory implements Guarded {
    private static final long RETRY = SECONDS.toNanos(5);

    /** The key under which an XA pool with {@code nodesFile} lists the nodes that it has reached and has not forgotten. */
    private static final String HOLDERS = "mayHoldBranches";

    final Knowledge known;

    /** The nodes that may hold XA branches from before the start. With no record of them, those are all that are listed. */
    final List<String> holdersAtStart;

    /** Whether it keeps that record. */
    final boolean tracksBranches;

    private record Stored(Knowledge known, @Nullable List<String> holders) {}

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
        this.tracksBranches = pool.cluster.file() != null && pool.reserved.forRecovery() > 0;
        Stored read = file == null ? new Stored(new Knowledge(), null) : read(pool, file, tracksBranches);
        this.known = read.known();
        this.holdersAtStart = tracksBranches ? requireNonNullElse(read.holders(), pool.cluster.nodes()) : List.of();
        this.stored = facts(read.holders());
        this.wanted = facts(holdersAtStart);
    }

    /** Says that the knowledge may have changed, and which nodes may hold XA branches. */
    @GuardedBy(HELD)
    void review(List<String> holders) {
        if (file != null) {
            wanted = facts(holders);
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

    private Map<String, String> facts(@Nullable List<String> holders) {
        Map<String, String> facts = new TreeMap<>(StoredKnowledge.write(known));
        if (tracksBranches && holders != null) {
            facts.put(HOLDERS, String.join(",", holders));
        }
        return facts;
    }

    private static Stored read(PoolContext<?> pool, ClusterFile file, boolean tracksBranches) {
        try {
            Map<String, String> facts = file.read();
            List<String> holders = tracksBranches && facts.containsKey(HOLDERS) ? names(facts.get(HOLDERS)) : null;
            boolean keepsPrimary = pool.cluster.file() != null && pool.cluster.isForWrites();
            return new Stored(StoredKnowledge.read(facts, pool.cluster.nodes(), keepsPrimary), holders);
        } catch (IOException | IllegalArgumentException e) {
            pool.events.log(
                    Level.WARNING,
                    "What " + file.path() + " says of the true primary is not used, and will be replaced: "
                            + e.getMessage());
            return new Stored(new Knowledge(), null);
        }
    }

    private static List<String> names(String text) {
        List<String> names = text.isEmpty()
                ? List.of()
                : Stream.of(text.split(",")).distinct().toList();
        if (!names.stream().allMatch(NodeNames::isName)) {
            throw new IllegalArgumentException(HOLDERS + " is wrong");
        }
        return names;
    }
}
