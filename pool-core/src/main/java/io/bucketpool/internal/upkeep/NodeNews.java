package io.bucketpool.internal.upkeep;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.policy.NodeView;
import io.bucketpool.internal.settings.Cluster;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Tells operators, and borrowers who time out, what has become of the nodes. */
final class NodeNews {
    private final PoolContext<?> pool;

    /** The last node to have served as the primary. */
    @GuardedBy(PoolLock.HELD)
    private @Nullable TendedNode primary;

    /** Those that operators know to be writable beside it. */
    @GuardedBy(PoolLock.HELD)
    private final Set<TendedNode> rivals = new HashSet<>();

    NodeNews(PoolContext<?> pool) {
        this.pool = pool;
    }

    /** What follows "the node is". */
    @GuardedBy(PoolLock.HELD)
    static String describe(TendedNode node) {
        String as = node.watch.role == Role.UNKNOWN
                ? ""
                : node.watch.role == Role.PRIMARY ? " as a primary" : " as a replica";
        return switch (node.state) {
            case UNKNOWN -> "yet to answer";
            case SERVING -> "serving" + as;
            case STANDBY -> "standing by" + as;
            case SILENT -> "silent";
            case DOWN -> node.gate.failure == null ? "down (no answer)" : "down (" + node.gate.lastError + ")";
            case DRAINING -> "draining";
            case DRAINED -> "drained: the pool has no connection to it";
        };
    }

    @GuardedBy(PoolLock.HELD)
    void changed(TendedNode node, State before) {
        Kind kind = switch (node.state) {
            case SERVING, STANDBY -> Kind.NODE_UP;
            // A first connect may well take a second.
            case SILENT -> before == State.UNKNOWN ? null : Kind.NODE_DOWN;
            case DOWN -> Kind.NODE_DOWN;
            case DRAINED -> Kind.NODE_DRAINED;
            case UNKNOWN, DRAINING -> null;
        };
        if (kind != null && !pool.isClosed()) {
            publish(kind, node, "is " + describe(node));
        }
    }

    /** Looks at the cluster as a whole, once the nodes have been chosen. */
    @GuardedBy(PoolLock.HELD)
    void review(List<TendedNode> nodes, List<NodeView> views) {
        boolean wantsPrimary = pool.cluster.role() == Cluster.Wanted.PRIMARY;
        StringJoiner states =
                new StringJoiner(", ", wantsPrimary ? "no writable node can serve: " : "no node can serve: ", "");
        for (TendedNode node : nodes) {
            if (node.state == State.SERVING) {
                pool.outOfNodes = "";
                if (wantsPrimary) {
                    reviewPrimary(node, nodes, views);
                }
                return;
            }
            states.add(node.node.name + " is " + describe(node));
        }
        pool.outOfNodes = states.toString();
    }

    @GuardedBy(PoolLock.HELD)
    private void reviewPrimary(TendedNode present, List<TendedNode> nodes, List<NodeView> views) {
        if (primary != null && !primary.equals(present)) {
            publish(Kind.FAILOVER, present, "is now the primary, in place of " + primary.node.name);
        }
        primary = present;
        NodeView held = views.get(present.node.index);
        for (TendedNode other : nodes) {
            NodeView view = views.get(other.node.index);
            // Both ways, since either answer may be from before a switchover.
            if (other.equals(present) || !held.isRivalledBy(view) || !view.isRivalledBy(held)) {
                rivals.remove(other);
            } else if (rivals.add(other)) {
                publish(
                        Kind.TWO_PRIMARIES,
                        other,
                        "also claims to be writable; the pool stays with " + present.node.name);
            }
        }
    }

    private void publish(Kind kind, TendedNode node, String what) {
        pool.events.publish(kind, "Node " + node.node.name + " " + what, Map.of("node", node.node.name));
    }
}
