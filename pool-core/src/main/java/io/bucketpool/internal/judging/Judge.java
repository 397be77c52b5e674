package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.NodeReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the nodes' answers into a {@link Judgement} of each. */
public final class Judge {
    private final Knowledge known;
    private final Succession succession;
    private final Hearing hearing = new Hearing();
    private final Replicas replicas;
    private final StandIns standIns;
    private final boolean knewPrimary;

    public Judge(Knowledge known) {
        this.known = known;
        this.succession = new Succession(known);
        this.replicas = new Replicas(known);
        this.standIns = new StandIns(known);
        this.knewPrimary = known.primary != null;
    }

    /**
     * Returns a judgement for each node, in their order.
     *
     * @param maxLag in nanoseconds, or 0
     */
    public List<Judgement> judge(List<NodeView> nodes, long maxLag, long now) {
        succession.hear(nodes, !hearing.isOpened);
        hearing.open(nodes, now);
        if (hearing.isOpened) {
            standIns.review(nodes);
            succession.review(nodes, now);
            hearing.follow(known.primary == null ? null : known.primary.node, nodes, now);
        }
        return nodes.stream().map(node -> judge(node, nodes, maxLag)).toList();
    }

    /** Whether some nodes are to be heard before any is trusted with a new connection. */
    public boolean isHearing() {
        return hearing.isUnderWay();
    }

    public boolean awaits(NodeView node) {
        return hearing.awaits(node);
    }

    /** Whether the pool knew of a true primary when it started. */
    public boolean knewPrimary() {
        return knewPrimary;
    }

    /** Whether every node has been seen as a replica, and none as a primary. */
    public boolean listsOnlyReplicas() {
        return known.onlyReplicas && known.primaries == 0;
    }

    /** Makes a node the true primary. It must have been judged with a writable answer. */
    public void accept(String node) {
        KnownServer server = known.byNode.get(node);
        if (server != null) {
            succession.accept(server);
            hearing.end();
        }
    }

    /**
     * For a node that will not be judged again.
     *
     * @param keepsPrimary whether the true primary is to stay that, even if no node leads to it any more
     */
    public void forget(String node, boolean keepsPrimary) {
        known.forget(node, keepsPrimary);
        replicas.forget(node);
    }

    /** What a connection may have reached, to be on the true primary. Null while no write is to be sent anywhere. */
    public @Nullable NodeReport primary() {
        KnownServer primary = known.primary;
        return primary != null && hearing.isOpened && succession.heir == null && known.takesWrites(primary.report)
                ? primary.report
                : null;
    }

    boolean mayStandIn(NodeView replica, List<NodeView> nodes) {
        return standIns.mayServe(replica, nodes);
    }

    private Judgement judge(NodeView node, List<NodeView> nodes, long maxLag) {
        KnownServer server = known.byNode.get(node.name());
        NodeReport report = node.report();
        if (report.cutOff()) {
            return Judgement.of(Finding.CUT_OFF, "it is not in touch with the majority of its group");
        } else if (!hearing.isOpened && node.isWell()) {
            return Judgement.NONE.because("the pool is hearing the other nodes first");
        } else if (!hearing.isOpened || server == null) {
            return Judgement.NONE;
        } else if (known.leadsToPrimary(node) && (report.role() != Role.REPLICA || known.mayReplicate)) {
            return asPrimary(report);
        }
        return switch (report.role()) {
            case UNKNOWN -> Judgement.NONE;
            case PRIMARY -> withGrant(asClaimant(server), report);
            case REPLICA, READ_ONLY -> asReplica(replicas.judge(node, server, nodes, maxLag), report, maxLag);
        };
    }

    private Judgement asPrimary(NodeReport report) {
        KnownServer heir = succession.heir;
        String reason = heir != null && heir.node != null
                ? heir.node.name() + " seems to have been promoted"
                : report.readOnly() ? "it is read-only" : "";
        return new Judgement(
                report.isEqual() ? Finding.EQUAL : Finding.TRUE_PRIMARY,
                heir == null && known.takesWrites(report),
                -1,
                reason);
    }

    private Judgement asClaimant(KnownServer server) {
        KnownServer primary = known.primary;
        if (primary != null && !server.history().mayBeOf(primary.system)) {
            return Judgement.of(
                    Finding.DISPUTED, "it is of another cluster than the true primary, as after an upgrade");
        } else if (primary != null
                && primary.node == null
                && !server.followed
                && known.isShortOfPrimary(server.history())) {
            return Judgement.of(Finding.DISPUTED, "it lacks writes that the true primary had, as after a restore");
        } else if (known.byNode.values().stream()
                .anyMatch(other -> other.claims && !server.history().mayBeOf(other.system))) {
            return Judgement.of(
                    Finding.DISPUTED, "the nodes are of different clusters, which only nodeRole=any serves together");
        } else if (server.followed) {
            return Judgement.of(Finding.DISPUTED, "it has stopped replicating, which is no sure sign of a promotion");
        } else if (known.isOutdated(server)) {
            return Judgement.of(
                    Finding.ABANDONED,
                    server.passedOver
                            ? "the writes have gone to another primary, and it has not replicated them"
                            : "another node is on a later timeline");
        }
        return Judgement.of(
                Finding.DISPUTED,
                primary == null
                        ? "nothing shows that it came later than the other nodes"
                        : "nothing shows that it has succeeded the true primary");
    }

    private static Judgement asReplica(Judgement judgement, NodeReport report, long maxLag) {
        return judgement.finding() == Finding.SOUND
                        && judgement.lagMillis() < 0
                        && maxLag > 0
                        && !report.missingGrant().isEmpty()
                ? withGrant(judgement.because("its lag is not known"), report)
                : judgement;
    }

    private static Judgement withGrant(Judgement judgement, NodeReport report) {
        return report.missingGrant().isEmpty() || judgement.finding() == Finding.ABANDONED
                ? judgement
                : judgement.because(
                        judgement.reason() + "; with the grant " + report.missingGrant() + ", it could tell more");
    }
}
