package io.bucketpool.internal.judging;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.internal.spi.History;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a replica follows the true primary or an old one. PostgreSQL may give a replica's old timeline for minutes,
 * and two timelines number their logs alike, so this goes by whom the replica keeps step with.
 */
final class Allegiance {
    /** A replica that follows the primary shows it within this time. */
    static final long PROMPT = MILLISECONDS.toNanos(1_500);

    private NodeView latest;
    private NodeView earlier;

    /** The answer that was last compared with the primary's. */
    private @Nullable NodeView compared;

    /** The oldest answer of an old primary that the replica has not caught up with. */
    private @Nullable NodeView unmatched;

    /** It has writes that the primary lacks. */
    boolean diverged;

    /** It has kept step with the primary, and does not with an old one. */
    boolean inStep;

    Allegiance(NodeView replica) {
        this.latest = replica;
        this.earlier = replica;
    }

    /**
     * Takes in the latest answers.
     *
     * @param old an old primary on the timeline that the replica gives, if one answers
     * @param close whether the replica has just reached where the primary was a moment ago
     */
    void update(NodeView replica, NodeView primary, @Nullable NodeView old, boolean close) {
        earlier = replica.answeredAt() == latest.answeredAt() ? earlier : latest;
        latest = replica;
        NodeView settled = answerBefore(primary);
        if (settled == null) {
            return;
        }
        History history = settled.history();
        boolean moved = compared != null && !compared.history().applied().equals(history.applied());
        compared = settled;
        // A position in a log shows a divergence only until the primary has passed it.
        diverged = (diverged && history.timeline() > 0)
                || history.isAheadOf(primary.history())
                || !history.mayBeOf(primary.history().system());
        inStep |= (moved && close) || history.applied().equals(primary.history().applied());
        inStep &= old == null || isApartFrom(old);
    }

    private boolean isApartFrom(NodeView old) {
        NodeView owed = unmatched == null || !unmatched.history().isAheadOf(latest.history()) ? old : unmatched;
        unmatched = owed;
        NodeView settled = answerBefore(old);
        return (settled != null && settled.history().isAheadOf(old.history()))
                || latest.askedAt() - owed.answeredAt() > PROMPT;
    }

    /** The replica's latest answer that came before another node was asked. It cannot be ahead of a node that it follows. */
    private @Nullable NodeView answerBefore(NodeView other) {
        return latest.answeredAt() <= other.askedAt()
                ? latest
                : earlier.answeredAt() <= other.askedAt() ? earlier : null;
    }
}
