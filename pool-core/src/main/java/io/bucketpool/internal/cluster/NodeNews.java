package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.Cluster;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells operators, and borrowers who time out, what has become of the nodes. */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class NodeNews implements Guarded {
    /** A replica whose source is being changed claims to be a primary for a moment, which is no news. */
    private static final long RIVALRY = SECONDS.toNanos(1);

    private final PoolContext<?> pool;

    /** The last node to have served as the true primary. */
    private @Nullable ClusterNode primary;

    /** Since when each node that is not believed has claimed to be a primary. */
    private final Map<ClusterNode, Long> claimedAt = new HashMap<>();

    /** Those of them that operators know of. */
    private final Set<ClusterNode> rivals = new HashSet<>();

    NodeNews(PoolContext<?> pool) {
        this.pool = pool;
    }

    /** What follows "the node is". */
    @GuardedBy(HELD)
    static String describe(ClusterNode node) {
        String reason = node.judgement.reason();
        String as = switch (node.watch.report.role()) {
            case UNKNOWN -> "";
            case PRIMARY -> " as a primary";
            case REPLICA -> " as a replica";
            case READ_ONLY -> " as read-only";
        };
        return switch (node.state) {
            case UNKNOWN -> "yet to answer";
            case SERVING -> "serving" + as;
            case STANDBY -> "standing by" + as + (reason.isEmpty() ? "" : " (" + reason + ")");
            case SILENT -> "silent";
            case DOWN -> node.gate.failure == null ? "down (no answer)" : "down (" + node.gate.lastError + ")";
            case DRAINING -> "draining";
            case DRAINED -> "drained: the pool has no connection to it";
        };
    }

    @GuardedBy(HELD)
    void changed(ClusterNode node) {
        Kind kind = switch (node.state) {
            case SERVING, STANDBY -> Kind.NODE_UP;
            case SILENT, DOWN -> Kind.NODE_DOWN;
            case DRAINED -> node.listed ? Kind.NODE_DRAINED : null;
            case UNKNOWN, DRAINING -> null;
        };
        if (kind != null && !pool.isClosed()) {
            publish(kind, node, "is " + describe(node));
        }
    }

    @GuardedBy(HELD)
    void forgotten(ClusterNode node) {
        claimedAt.remove(node);
        rivals.remove(node);
        publish(Kind.NODE_DRAINED, node, "has left nodesFile, and is drained and forgotten");
    }

    /**
     * Looks at the cluster as a whole, once the nodes have been chosen.
     *
     * @param knewPrimary whether the pool knew of a true primary when it started
     */
    @GuardedBy(HELD)
    void review(List<ClusterNode> nodes, List<NodeView> views, boolean knewPrimary) {
        boolean forWrites = pool.cluster.isForWrites();
        ClusterNode serving = nodes.stream()
                .filter(node -> node.state == State.SERVING)
                .findFirst()
                .orElse(null);
        pool.outOfNodes = serving != null
                ? ""
                : nodes.stream()
                        .map(node -> node.node.name + " is " + describe(node))
                        .collect(joining(", ", forWrites ? "no writable node can serve: " : "no node can serve: ", ""));
        if (forWrites && serving != null && isTheOnePrimary(serving) && (primary == null || !primary.isServing())) {
            tookOver(serving, nodes, knewPrimary);
        }
        if (pool.cluster.role() != Cluster.Wanted.ANY) {
            for (int index = 0; index < nodes.size(); index++) {
                reviewClaim(nodes.get(index), views.get(index), views, forWrites ? serving : null);
            }
        }
    }

    private boolean isTheOnePrimary(ClusterNode node) {
        return node.judgement.finding() == Finding.TRUE_PRIMARY || pool.cluster.role() == Cluster.Wanted.PRIMARY;
    }

    private void tookOver(ClusterNode present, List<ClusterNode> nodes, boolean knewPrimary) {
        String unheard = nodes.stream()
                .filter(node -> !node.isOut() && node.watch.report.server().isEmpty())
                .map(node -> node.node.name)
                .collect(joining(", "));
        if (primary != null) {
            publish(Kind.FAILOVER, present, "is now the primary, in place of " + primary.node.name);
        } else if (!knewPrimary && !unheard.isEmpty() && present.judgement.finding() == Finding.TRUE_PRIMARY) {
            pool.events.log(
                    Level.WARNING,
                    "Node " + present.node.name + " is taken for the true primary, though the pool has not heard from "
                            + unheard);
        }
        primary = present;
    }

    private void reviewClaim(ClusterNode node, NodeView view, List<NodeView> views, @Nullable ClusterNode serving) {
        Finding finding = node.judgement.finding();
        if (!view.isWell()
                || view.role() != Role.PRIMARY
                || (finding != Finding.DISPUTED && finding != Finding.ABANDONED)) {
            claimedAt.remove(node);
            rivals.remove(node);
            return;
        }
        long since = claimedAt.computeIfAbsent(node, first -> view.answeredAt());
        boolean beside = views.stream()
                .anyMatch(other -> !other.equals(view)
                        && other.isWell()
                        && other.role() == Role.PRIMARY
                        && other.askedAt() - since >= RIVALRY);
        if (beside && rivals.add(node)) {
            publish(
                    Kind.TWO_PRIMARIES,
                    node,
                    "also claims to be writable, but " + node.judgement.reason()
                            + (serving == null ? "" : "; the pool stays with " + serving.node.name));
        }
    }

    private void publish(Kind kind, ClusterNode node, String what) {
        pool.events.publish(kind, "Node " + node.node.name + " " + what, Map.of("node", node.node.name));
    }
}
