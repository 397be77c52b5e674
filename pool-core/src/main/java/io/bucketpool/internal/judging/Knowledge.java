package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pool knows of its cluster: the servers that it has met, which of them each node leads to, and the true primary.
 * It is kept by server and not by node, since names can swap.
 */
public final class Knowledge {
    private static final int MOST_SERVERS = 128;

    /** Oldest first. */
    final List<KnownServer> servers = new ArrayList<>();

    /** The server that each node last led to. */
    final Map<String, KnownServer> byNode = new LinkedHashMap<>();

    @Nullable
    KnownServer primary;

    /** An operator has said that the primary is one, though it replicates. */
    boolean mayReplicate;

    /** The highest timeline that was known when the primary took over. Only a higher one is news. */
    long topTimeline;

    /** What the primary writes under, and the fewest such writes that it has been seen with. */
    String writer = "";

    long firstWrites;

    /** The most of those that any server had when it took over. One that has more has replicated since. */
    long sharedWrites;

    /** The pool began with nothing but replicas, so it is not meant for writes. */
    boolean onlyReplicas;

    /** How many true primaries the pool has known since it started. */
    int primaries;

    /** Takes in the nodes' last answers. The primary was last away at {@code awayAt}. */
    void hear(List<NodeView> nodes, long awayAt) {
        servers.forEach(server -> server.node = null);
        for (NodeView node : nodes) {
            if (node.role() != Role.UNKNOWN) {
                KnownServer server = identify(node, nodes);
                NodeView other = server.node;
                if (other == null
                        || (node.isWell() == other.isWell() ? node.askedAt() > other.askedAt() : node.isWell())) {
                    server.node = node;
                }
                server.unlisted = false;
                server.hear(node, awayAt);
            }
        }
        // Its source has been taken away, so any that it gets later makes it a replica.
        mayReplicate &= primary != null && (primary.claim == null || !primary.claim.deliberate());
        if (primary != null && primary.claims && primary.history().isTold()) {
            topTimeline = Math.max(topTimeline, primary.timeline);
            firstWrites = Math.min(firstWrites, primary.history().writesOf(writer));
        }
    }

    /**
     * Forgets a node, but not the server that it led to.
     *
     * @param keepsPrimary whether that stays the true primary, if it is
     */
    void forget(String node, boolean keepsPrimary) {
        KnownServer server = byNode.remove(node);
        if (server == null || byNode.containsValue(server)) {
            return;
        }
        server.node = null;
        server.unlisted = keepsPrimary;
        if (!keepsPrimary && server.equals(primary)) {
            primary = null;
            mayReplicate = false;
        }
    }

    /** Makes a server the true primary. Any other that is not plainly something else has to replicate before it can be. */
    void install(KnownServer next) {
        if (primary != null && !primary.equals(next)) {
            depose();
        }
        writer = next.history().writer();
        firstWrites = next.history().writesOf(writer);
        sharedWrites = next.history().lastCount();
        topTimeline = next.timeline;
        for (KnownServer other : servers) {
            if (!other.equals(next) && (other.claims || !other.isWell())) {
                other.followed &= other.isWell();
                other.passOver();
            }
            other.unlisted = false;
            sharedWrites = Math.max(sharedWrites, other.history().writesOf(writer));
            topTimeline = Math.max(topTimeline, other.system.equals(next.system) ? other.timeline : 0);
        }
        next.passedOver = false;
        next.followed = false;
        next.fenced = false;
        next.claim = null;
        mayReplicate = next.report.role() == Role.REPLICA;
        primary = next;
        primaries++;
    }

    /** Says that the primary has been succeeded. */
    void depose() {
        if (primary != null && !hasPrimaryBecomeAReplica()) {
            primary.followed = false;
            primary.passOver();
        }
        primary = null;
        mayReplicate = false;
    }

    /** Whether the true primary may be sent writes, by this answer of its own. */
    boolean takesWrites(NodeReport report) {
        return report.role() == Role.PRIMARY || (mayReplicate && report.role() == Role.REPLICA && !report.readOnly());
    }

    boolean leadsToPrimary(NodeView node) {
        return primary != null && primary.equals(byNode.get(node.name()));
    }

    boolean hasPrimaryBecomeAReplica() {
        return primary != null && primary.report.role() == Role.REPLICA && !mayReplicate;
    }

    /** False for a server whose node has come to lead to another. */
    boolean stillCounts(KnownServer server) {
        return server.unlisted || byNode.containsValue(server);
    }

    /** Whether a server is on an older timeline than another, or else has been passed over. */
    boolean isOutdated(KnownServer server) {
        boolean lower = servers.stream()
                .anyMatch(other ->
                        other.system.equals(server.system) && other.timeline > server.timeline && stillCounts(other));
        return lower || (server.passedOver && server.timeline <= topTimeline);
    }

    /** Whether a history has lost some of what the primary was known to have, as one does that is restored from a backup. */
    boolean isShortOfPrimary(History history) {
        return primary != null
                && history.isTold()
                && (!history.mayBeOf(primary.system)
                        || history.timeline() < primary.timeline
                        || history.writesOf(writer) < firstWrites);
    }

    private KnownServer identify(NodeView node, List<NodeView> nodes) {
        NodeReport report = node.report();
        KnownServer last = byNode.get(node.name());
        if (last != null && !node.isWell() && last.report.role() != Role.UNKNOWN) {
            return last;
        }
        // One that is new under this name is taken for the last after a restart, unless that is seen elsewhere.
        KnownServer server = servers.stream()
                .filter(known -> known.id.equals(report.identity()))
                .findFirst()
                .orElseGet(() -> last == null || isAtAny(last, nodes) ? add() : last);
        if (server.equals(primary) && !report.isFrom(server.id, server.startedAt)) {
            server = inPlaceOfPrimary(server, node);
        }
        byNode.put(node.name(), server);
        return server;
    }

    /** The primary has restarted, or its name leads to a server that the pool has not met. */
    private KnownServer inPlaceOfPrimary(KnownServer before, NodeView node) {
        boolean sameId = before.id.equals(node.report().identity());
        if (node.role() == Role.REPLICA) {
            return sameId ? before : add();
        } else if (isShortOfPrimary(node.history())) {
            before.id = sameId ? "" : before.id;
            KnownServer restored = add();
            restored.passOver();
            return restored;
        } else if (sameId || before.timeline > 0) {
            return before;
        }
        // With no timeline, only its id would show the one before to be an old primary, should the name go back to it.
        KnownServer successor = add();
        successor.hear(node, Long.MIN_VALUE);
        install(successor);
        return successor;
    }

    private static boolean isAtAny(KnownServer server, List<NodeView> nodes) {
        return nodes.stream()
                .anyMatch(node -> node.isWell() && node.report().identity().equals(server.id));
    }

    private KnownServer add() {
        if (servers.size() >= MOST_SERVERS) {
            servers.stream()
                    .filter(server -> !server.equals(primary) && !byNode.containsValue(server))
                    .findFirst()
                    .ifPresent(servers::remove);
        }
        KnownServer server = new KnownServer();
        servers.add(server);
        return server;
    }
}
