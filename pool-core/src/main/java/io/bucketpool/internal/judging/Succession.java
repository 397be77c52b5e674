package io.bucketpool.internal.judging;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.judging.KnownServer.Claim;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which server is the true primary. That a server takes writes never suffices to succeed one: there must be
 * {@link PromotionSigns} that it was promoted.
 *
 * <p>A claim that has not won by the time that the primary is heard to go on is <i>passed over</i>, as an old primary's is.
 * With no true primary, the claimant wins whose history outranks all the others'.
 */
final class Succession {
    /** How long a sign must last, and the primary be away, where either could mean something else. */
    private static final long SETTLE = SECONDS.toNanos(1);

    private static final long PRESENT = Long.MAX_VALUE;

    private final Knowledge known;
    private final PromotionSigns signs;

    /** Since when the primary has not been heard to take writes. */
    private long awaySince = PRESENT;

    /** The last time at which it was away. */
    private long awayAt = Long.MIN_VALUE;

    /** A server that is about to succeed the primary, unless its sign passes. No write is sent meanwhile. */
    @Nullable
    KnownServer heir;

    Succession(Knowledge known) {
        this.known = known;
        this.signs = new PromotionSigns(known);
    }

    /** Takes in the nodes' last answers, and decides nothing yet. */
    void hear(List<NodeView> nodes, boolean starting) {
        known.hear(nodes, awayAt);
        if (starting
                && nodes.stream()
                        .anyMatch(node -> known.leadsToPrimary(node)
                                && (node.isWell()
                                        ? !known.takesWrites(node.report())
                                        : node.health() == Health.DOWN))) {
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
        boolean present = node != null && node.isWell() && known.takesWrites(node.report());
        noteAbsence(present, node != null && node.health() == Health.SILENT, now);
        List<KnownServer> rivals = known.servers.stream()
                .filter(other -> !other.equals(primary) && other.claims && other.isWell())
                .toList();
        rivals.forEach(rival -> noticeRejoined(rival, now));
        List<KnownServer> signed =
                rivals.stream().filter(rival -> signs.hasSign(rival, primary)).toList();
        KnownServer best = PromotionSigns.best(signed);
        if (best != null && isDue(best, primary, now)) {
            install(best);
        } else if (best != null && signs.isSure(best)) {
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

    private boolean isDue(KnownServer successor, KnownServer primary, long now) {
        Claim claim = successor.claim;
        boolean lasted = claim == null || now - claim.at() >= SETTLE;
        if (awaySince == PRESENT) {
            return lasted && signs.isSure(successor);
        }
        boolean gone = primary.isWell() || now - awaySince >= SETTLE;
        return (lasted || successor.fenced) && (gone || signs.isSure(successor));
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
        if (rival.passedOver || signs.hasMissedThePrimary(rival)) {
            return 0;
        }
        return claim.deliberate() ? KnownServer.PROMOTION : SETTLE;
    }

    /** A claimant that is away or has left the list still counts, or that would settle a dispute. */
    private void chooseAmongClaimants(List<NodeView> nodes, long now) {
        List<KnownServer> claimants = known.servers.stream()
                .filter(known::stillCounts)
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
        return now - claim.at() >= SETTLE && (claim.deliberate() || (!nobodyLeft && signs.isOnlyCandidate(server)));
    }
}
