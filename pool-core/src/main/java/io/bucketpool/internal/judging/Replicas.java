package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.NodeReport.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Judges the nodes that do not claim to be a primary, each against the true primary or else against the others. */
final class Replicas {
    private final Knowledge known;
    private final Map<String, Lag> lags = new HashMap<>();

    Replicas(Knowledge known) {
        this.known = known;
    }

    /** The limit is in nanoseconds, or 0. */
    Judgement judge(NodeView node, KnownServer server, List<NodeView> nodes, long maxLag) {
        if (node.role() == Role.READ_ONLY && isOldPrimary(node, server)) {
            return Judgement.of(Finding.ABANDONED, "it is not the true primary, and does not replicate");
        }
        Lag lag = lags.get(node.name());
        if (lag == null || !lag.isFor(node, known.primaries)) {
            lag = new Lag(node, known.primaries);
            lags.put(node.name(), lag);
        }
        KnownServer primary = known.primary;
        if (primary != null && primary.isWell() && !known.hasPrimaryBecomeAReplica()) {
            lag.update(node, primary.node, oldPrimariesOf(node, nodes));
        } else {
            lag.update(node, null, peersOf(node, nodes));
        }
        return lag.judge(maxLag, primary == null ? 0 : primary.timeline);
    }

    void forget(String node) {
        lags.remove(node);
    }

    private boolean isOldPrimary(NodeView node, KnownServer server) {
        return (server.passedOver && !server.followed)
                || (node.report().source() == Source.NONE && (known.primary != null || known.isOutdated(server)));
    }

    private List<NodeView> oldPrimariesOf(NodeView replica, List<NodeView> nodes) {
        return nodes.stream()
                .filter(node -> node.isWell()
                        && node.role() != Role.REPLICA
                        && !known.leadsToPrimary(node)
                        && node.history().timeline() == replica.history().timeline())
                .toList();
    }

    /** One on an older timeline may be ahead with writes that are lost. */
    private static List<NodeView> peersOf(NodeView replica, List<NodeView> nodes) {
        return nodes.stream()
                .filter(node -> node.isWell()
                        && node.role() == Role.REPLICA
                        && (node.report().isFed() || !node.history().offered().isEmpty())
                        && node.history().mayBeOf(replica.history().system())
                        && node.history().timeline() >= replica.history().timeline())
                .toList();
    }
}
