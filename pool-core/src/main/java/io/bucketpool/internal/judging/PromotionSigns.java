package io.bucketpool.internal.judging;

import io.bucketpool.internal.judging.KnownServer.Claim;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the signs that a server has been promoted over the true primary. They are these, the surest first.
 *
 * <ol>
 *   <li>Its timeline is higher than any before. That counts at once.
 *   <li>It was a read-only replica, and has been both stopped and made writable. That counts at once unless the primary
 *       still takes writes, and then when it has lasted a second.
 *   <li>It was a writable replica and has been stopped, or its history continues the primary's. A backup or a change of
 *       source looks the same, so that counts only when the primary has gone at about the same time, and no other server
 *       has as good a sign.
 * </ol>
 */
final class PromotionSigns {
    private static final Set<Health> UNASKED = Set.of(Health.DRAINED, Health.UNHEARD);

    private final Knowledge known;

    PromotionSigns(Knowledge known) {
        this.known = known;
    }

    boolean hasSign(KnownServer rival, KnownServer primary) {
        History history = rival.history();
        Claim claim = rival.claim;
        boolean steppedDown = primary.isWell() && !known.takesWrites(primary.report);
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
    boolean isOnlyCandidate(KnownServer stopped) {
        if (known.primary != null && known.primary.unlisted) {
            return false;
        }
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
        // A restored backup looks the same. On PostgreSQL it is even on the same timeline, and elsewhere the absence
        // of a primary that is off the list says nothing.
        boolean mayBeACopy = history.timeline() > 0 ? !rival.followed : known.primary != null && known.primary.unlisted;
        return promoted
                && !mayBeACopy
                && !rival.passedOver
                && !known.isShortOfPrimary(history)
                && (history.timeline() > 0 || history.writesOf(known.writer) > 0);
    }

    /** The one with the surest sign, unless two are level. */
    static @Nullable KnownServer best(List<KnownServer> signed) {
        int top = signed.stream().mapToInt(PromotionSigns::weight).max().orElse(0);
        List<KnownServer> best =
                signed.stream().filter(server -> weight(server) == top).toList();
        return best.size() == 1 ? best.get(0) : null;
    }

    private static int weight(KnownServer server) {
        Claim claim = server.claim;
        return claim == null || !claim.deliberate() ? 0 : claim.witnessed() && server.fenced ? 2 : 1;
    }

    /** Whether its sign counts even beside a primary that takes writes. */
    boolean isSure(KnownServer server) {
        Claim claim = server.claim;
        return claim != null
                && claim.witnessed()
                && claim.deliberate()
                && (claim.vacant() || (server.fenced && !hasMissedThePrimary(server)));
    }

    /** Whether it never followed the primary. One that did would be on a higher timeline now, or have some of its writes. */
    boolean hasMissedThePrimary(KnownServer server) {
        return server.timeline > 0
                || (known.primary != null
                        && known.primary.history().writesOf(known.writer) > 0
                        && server.history().isTold()
                        && server.history().writesOf(known.writer) == 0);
    }
}
