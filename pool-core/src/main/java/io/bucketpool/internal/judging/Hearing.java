package io.bucketpool.internal.judging;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has every node heard before any is believed, since the first to answer may be an old primary. That is done when the pool
 * starts, and again when the primary is back from an absence.
 */
final class Hearing {
    private static final long AT_THE_START = SECONDS.toNanos(3);
    private static final long AFTER_AN_ABSENCE = SECONDS.toNanos(1);

    /** A node that was last heard this long before the primary left is not waited for. */
    private static final long GONE_BEFORE = SECONDS.toNanos(2);

    private static final long NEVER = Long.MAX_VALUE;

    /** Whether the first hearing is over. */
    boolean isOpened;

    private long endsAt = NEVER;

    /** Only a question that was put at this time or later counts. */
    private long from = Long.MIN_VALUE;

    private long excusedBefore = Long.MIN_VALUE;

    /** The primary's node when it was last well, and whether it has been away since. */
    private @Nullable NodeView lastSeen;

    private boolean away;

    /** The time for the first hearing counts from the first answer, since logins may be slow everywhere. */
    void open(List<NodeView> nodes, long now) {
        if (isOpened || nodes.stream().noneMatch(NodeView::isWell)) {
            return;
        }
        endsAt = Math.min(endsAt, now + AT_THE_START);
        boolean allHeard = nodes.stream().noneMatch(this::awaits);
        long claimants =
                nodes.stream().filter(node -> node.role() == Role.PRIMARY).count();
        if (now >= endsAt
                || nodes.stream().anyMatch(Hearing::speaksForAll)
                || (allHeard && (claimants < 2 || from != Long.MIN_VALUE))) {
            end();
        } else if (allHeard) {
            // What one MySQL server has said helps to see that another replicates from it.
            from = now;
        }
    }

    /** Watches the true primary's node, if it has one, for an absence. */
    void follow(@Nullable NodeView primary, List<NodeView> nodes, long now) {
        NodeView before = lastSeen;
        if (primary == null || !primary.isWell() || primary.report().isEqual()) {
            away = true;
        } else {
            if (before != null
                    && before.name().equals(primary.name())
                    && (away || !primary.report().isFromSameRunAs(before.report()))) {
                from = primary.askedAt();
                excusedBefore = before.askedAt() - GONE_BEFORE;
                endsAt = now + AFTER_AN_ABSENCE;
            }
            away = false;
            lastSeen = primary;
        }
        if (now >= endsAt || nodes.stream().noneMatch(this::awaits)) {
            end();
        }
    }

    void end() {
        isOpened = true;
        endsAt = NEVER;
    }

    boolean isUnderWay() {
        return endsAt != NEVER;
    }

    boolean awaits(NodeView node) {
        return isUnderWay()
                && node.health() != Health.DRAINED
                && node.askedAt() >= excusedBefore
                && (!node.isWell() || node.askedAt() < from);
    }

    /** There is nothing to compare where a database has no roles, or a group vouches for its members. */
    private static boolean speaksForAll(NodeView node) {
        return node.isWell()
                && (node.report().isEqual() || node.report().server().isEmpty());
    }
}
