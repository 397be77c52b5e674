package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.cluster.KnownServer.Claim;
import io.bucketpool.internal.cluster.NodeView.Health;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which server is the true primary. That a server takes writes never suffices to succeed one: there must be a sign
 * that it was promoted. The signs are these, the surest first.
 *
 * <ol>
 *   <li>Its timeline is higher than any before. That counts at once.
 *   <li>It was a read-only replica, and has been both stopped and made writable. That counts at once unless the primary
 *       still takes writes, and then when it has lasted a second.
 *   <li>It was a writable replica and has been stopped, or its history continues the primary's. A backup or a change of
 *       source looks the same, so that counts only when the primary has gone at about the same time, and no other server
 *       has as good a sign.
 * </ol>
 *
 * <p>A claim that has not won by the time that the primary is heard to go on is <i>passed over</i>, as an old primary's is.
 * With no true primary, the claimant wins whose history outranks all the others'.
 */
final class Succession {
    /** How long a sign must last, and the primary be away, where either could mean something else. */
    private static final long SETTLE = SECONDS.toNanos(1);

    private static final long PRESENT = Long.MAX_VALUE;

    private static final Set<Health> UNASKED = Set.of(Health.DRAINED, Health.UNHEARD);

    private final Knowledge known;

    /** Since when the primary has not been heard to take writes. */
    private long awaySince = PRESENT;

    /** The last time at which it was away. */
    private long awayAt = Long.MIN_VALUE;

    /** A server that is about to succeed the primary, unless its sign passes. No write is sent meanwhile. */
    @Nullable
    KnownServer heir;

    Succession(Knowledge known) {
        this.known = known;
    }

    /** Whether the true primary may be sent writes, by this answer of its own. */
    boolean takesWrites(NodeReport report) {
        return report.role() == Role.PRIMARY
                || (known.mayReplicate && report.role() == Role.REPLICA && !report.readOnly());
    }

    /** Takes in the nodes' last answers, and decides nothing yet. */
    void hear(List<NodeView> nodes, boolean starting) {
        known.hear(nodes, awayAt);
        if (starting
                && nodes.stream()
                        .anyMatch(node -> known.leadsToPrimary(node)
                                && (node.isWell() ? !takesWrites(node.report()) : node.health() == Health.DOWN))) {
            known.servers.forEach(KnownServer::noteVacancy);
        }
    }

    /** Decides on what has been heard. */
    void review(List<NodeView> nodes, long now) {
        heir = null;
        KnownServer primary = known.primary;
        if (primary != null && isOvertaken(primary)) {
            known.depose();
        } else if (primary != null) {
            reviewClaimsAgainst(primary, now);
        }
        if (known.primary == null) {
            chooseAmongClaimants(nodes, now);
        }
    }

    void accept(KnownServer server) {
        install(server);
        heir = null;
    }

    private void install(KnownServer server) {
        known.install(server);
        awaySince = PRESENT;
        awayAt = Long.MIN_VALUE;
    }

    /** Even a replica on a higher timeline shows that there has been a promotion. */
    private boolean isOvertaken(KnownServer primary) {
        return known.servers.stream()
                .anyMatch(other -> !other.equals(primary)
                        && other.system.equals(primary.system)
                        && other.timeline > Math.max(known.topTimeline, primary.timeline));
    }

    private void reviewClaimsAgainst(KnownServer primary, long now) {
        NodeView node = primary.node;
        boolean present = node != null && node.isWell() && takesWrites(node.report());
        noteAbsence(present, node != null && node.health() == Health.SILENT, now);
        List<KnownServer> rivals = known.servers.stream()
                .filter(other -> !other.equals(primary) && other.claims && other.isWell())
                .toList();
        rivals.forEach(rival -> noticeRejoined(rival, now));
        List<KnownServer> signed =
                rivals.stream().filter(rival -> hasSign(rival, primary)).toList();
        KnownServer best = best(signed);
        if (best != null && isDue(best, primary, now)) {
            install(best);
        } else if (best != null && isSure(best)) {
            heir = best;
        } else if (node != null && present) {
            rivals.forEach(rival -> weigh(rival, signed.contains(rival), primary, node.askedAt()));
        }
    }

    /** A node is called silent only when it has been so for a while. */
    private void noteAbsence(boolean present, boolean silent, long now) {
        awaySince = present ? PRESENT : Math.min(awaySince, silent ? now - SETTLE : now);
        awayAt = present ? awayAt : now;
    }

    /** A server with writes that the primary made after it took over has replicated from it, though unseen. */
    private void noticeRejoined(KnownServer rival, long now) {
        if (rival.passedOver && !rival.followed && rival.history().writesOf(known.writer) > known.sharedWrites) {
            rival.passedOver = false;
            rival.claim = new Claim(now, false, rival.report.source() == Source.NONE, true, false);
        }
    }

    private boolean hasSign(KnownServer rival, KnownServer primary) {
        History history = rival.history();
        Claim claim = rival.claim;
        boolean steppedDown = primary.isWell() && !takesWrites(primary.report);
        if (!history.mayBeOf(primary.system)) {
            return false;
        } else if (claim != null && claim.witnessed()) {
            return claim.deliberate() || isOnlyCandidate(rival);
        } else if (!history.isTold() || (primary.timeline == 0 && known.writer.isEmpty())) {
            return claim != null && hasSignWithNoHistory(rival, claim, steppedDown);
        } else if (steppedDown && hasAllOf(history, primary.lastAsPrimary)) {
            return true;
        }
        return claim != null && continuesPrimary(rival, claim);
    }

    /**
     * A failover by hand may stop every replica, and in any order. So a stop alone counts only if each other replica is known
     * to have a source again, and if the primary has been asked and has failed to answer, or is read-only.
     */
    private boolean isOnlyCandidate(KnownServer stopped) {
        return known.byNode.values().stream()
                .filter(other -> !other.equals(stopped))
                .noneMatch(other -> other.equals(known.primary)
                        ? other.node != null && (other.node.busy() || UNASKED.contains(other.node.health()))
                        : other.followed && other.isWell() && other.report.source() != Source.CONNECTED);
    }

    private static boolean hasSignWithNoHistory(KnownServer rival, Claim claim, boolean steppedDown) {
        if (rival.passedOver) {
            return steppedDown && rival.fenced;
        }
        return steppedDown || rival.fenced || (rival.followed && claim.deliberate());
    }

    private static boolean hasAllOf(History history, History other) {
        return !other.writer().isEmpty() && !history.lacksOwnOf(other) && !history.lacksCopiesOf(other);
    }

    private boolean continuesPrimary(KnownServer rival, Claim claim) {
        History history = rival.history();
        boolean promoted = claim.deliberate() || (!rival.followed && history.ownsLatest());
        return promoted
                && !rival.passedOver
                && !known.isShortOfPrimary(history)
                && (history.timeline() > 0 || history.writesOf(known.writer) > 0);
    }

    /** The one with the surest sign, unless two are level. */
    private static @Nullable KnownServer best(List<KnownServer> signed) {
        int top = signed.stream().mapToInt(Succession::weight).max().orElse(0);
        List<KnownServer> best =
                signed.stream().filter(server -> weight(server) == top).toList();
        return best.size() == 1 ? best.get(0) : null;
    }

    private static int weight(KnownServer server) {
        Claim claim = server.claim;
        return claim == null || !claim.deliberate() ? 0 : claim.witnessed() && server.fenced ? 2 : 1;
    }

    /** Whether its sign counts even beside a primary that takes writes. */
    private boolean isSure(KnownServer server) {
        Claim claim = server.claim;
        return claim != null
                && claim.witnessed()
                && claim.deliberate()
                && (claim.vacant() || (server.fenced && !hasMissedThePrimary(server)));
    }

    /** Whether it never followed the primary. One that did would be on a higher timeline now, or have some of its writes. */
    private boolean hasMissedThePrimary(KnownServer server) {
        return server.timeline > 0
                || (known.primary != null
                        && known.primary.history().writesOf(known.writer) > 0
                        && server.history().isTold()
                        && server.history().writesOf(known.writer) == 0);
    }

    private boolean isDue(KnownServer successor, KnownServer primary, long now) {
        Claim claim = successor.claim;
        boolean lasted = claim == null || now - claim.at() >= SETTLE;
        if (awaySince == PRESENT) {
            return lasted && isSure(successor);
        }
        boolean gone = primary.isWell() || now - awaySince >= SETTLE;
        return (lasted || successor.fenced) && (gone || isSure(successor));
    }

    /** The primary takes writes, and was last asked at this time. */
    private void weigh(KnownServer rival, boolean signed, KnownServer primary, long askedAt) {
        Claim claim = rival.claim;
        if (claim == null) {
            return;
        }
        boolean mayHaveWritten =
                rival.history().isTold() ? !Lineage.outranks(primary.report, rival.report) : claim.deliberate();
        if (signed && claim.unwatched() && mayHaveWritten) {
            // If the primary has gone since it was last asked, this is an ordinary succession.
            heir = askedAt < claim.at() ? rival : null;
            known.primary = heir == null ? null : known.primary;
        } else if (askedAt - claim.at() > graceOf(rival, claim)) {
            rival.passOver();
            known.sharedWrites = Math.max(known.sharedWrites, rival.history().writesOf(known.writer));
        }
    }

    /** For how long the primary may go on after a claim, if that is still to win. */
    private long graceOf(KnownServer rival, Claim claim) {
        if (hasMissedThePrimary(rival)) {
            return 0;
        }
        return claim.deliberate() && !rival.passedOver ? KnownServer.PROMOTION : SETTLE;
    }

    /** A claimant that is away still counts, or a cut would settle a dispute. */
    private void chooseAmongClaimants(List<NodeView> nodes, long now) {
        List<KnownServer> claimants = known.byNode.values().stream()
                .distinct()
                .filter(server -> server.claims && !known.isOutdated(server) && !isStoppedCopy(server, nodes))
                .toList();
        boolean allAnswer = nodes.stream().allMatch(NodeView::isWell);
        for (KnownServer one : claimants) {
            if (one.isWell()
                    && isCredible(one, claimants.size() == 1 && (known.onlyReplicas || allAnswer), now)
                    && claimants.stream()
                            .allMatch(other -> other.equals(one) || Lineage.outranks(one.report, other.report))) {
                install(one);
                return;
            }
        }
    }

    /** A replica that is connected, and is further on, gets its writes from elsewhere. */
    private static boolean isStoppedCopy(KnownServer server, List<NodeView> nodes) {
        History history = server.history();
        return !history.writer().isEmpty()
                && !history.ownsLatest()
                && nodes.stream()
                        .anyMatch(
                                node -> node.report().isFed() && node.history().isAheadOf(history));
    }

    private boolean isCredible(KnownServer server, boolean nobodyLeft, long now) {
        Claim claim = server.claim;
        if (claim == null || !claim.witnessed() || server.fenced) {
            return true;
        }
        return now - claim.at() >= SETTLE && (claim.deliberate() || (!nobodyLeft && isOnlyCandidate(server)));
    }
}
