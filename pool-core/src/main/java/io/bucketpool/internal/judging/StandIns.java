package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether replicas may serve a pool that has not said what it is for. Those that would store a write may only if the
 * pool is known to list nothing else. The others are harmless, but borrowers had better wait for a primary that is due.
 */
final class StandIns {
    private final Knowledge known;

    StandIns(Knowledge known) {
        this.known = known;
    }

    /** Notes when all the nodes are replicas of some server that is not listed. */
    void review(List<NodeView> nodes) {
        boolean allFedFromOutside = nodes.stream()
                        .allMatch(node -> node.isWell()
                                && node.role() == Role.REPLICA
                                && node.report().readOnly()
                                        == nodes.get(0).report().readOnly()
                                && !feedsAnother(node, nodes))
                && nodes.stream().anyMatch(node -> node.report().source() != Source.LOST);
        if (allFedFromOutside && known.primaries == 1 && hasOnlyBeenStopped(known.primary)) {
            known.depose();
            known.primaries = 0;
        }
        known.onlyReplicas |= allFedFromOutside && known.primaries == 0;
    }

    boolean mayServe(NodeView replica, List<NodeView> nodes) {
        KnownServer primary = known.primary;
        boolean harmless = !replica.report().takesWrites();
        if (known.onlyReplicas) {
            return primary == null || known.hasPrimaryBecomeAReplica() || (harmless && !primary.isWell());
        }
        return harmless && known.primaries == 0 && !isPrimaryDue(nodes);
    }

    /** A writable replica that is being backed up when the pool starts is taken for a primary. */
    private static boolean hasOnlyBeenStopped(@Nullable KnownServer primary) {
        History history = primary == null ? History.UNTOLD : primary.lastAsPrimary;
        return !history.writer().isEmpty() && !history.ownsLatest();
    }

    /** Whether some node is a primary, is a fenced one, or is away while the replicas miss their source. */
    private static boolean isPrimaryDue(List<NodeView> nodes) {
        boolean anyReplica = nodes.stream().anyMatch(node -> node.role() == Role.REPLICA);
        boolean anyAway = !nodes.stream().allMatch(NodeView::isWell);
        return nodes.stream()
                .anyMatch(node -> node.role() == Role.PRIMARY
                        || feedsAnother(node, nodes)
                        || (anyReplica && node.report().source() == Source.NONE)
                        || (anyAway && node.report().source() == Source.LOST));
    }

    /** A primary may itself replicate from elsewhere. */
    private static boolean feedsAnother(NodeView node, List<NodeView> nodes) {
        return !node.report().readOnly()
                && nodes.stream()
                        .anyMatch(other -> !other.equals(node)
                                && other.history().writesOf(node.history().writer()) > 0);
    }
}
