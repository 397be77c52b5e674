package io.bucketpool.internal.judging;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import org.jspecify.annotations.Nullable;

/** The past of one server, or of one set of equals, under whichever names it was reached. */
final class KnownServer {
    /** The steps of one promotion are taken to come within this time. */
    static final long PROMOTION = SECONDS.toNanos(10);

    /** A server that was not heard for longer than this has had time to take writes unnoticed. */
    private static final long UNWATCHED = SECONDS.toNanos(2);

    private static final long LONG_AGO = Long.MIN_VALUE / 2;

    // The fields down to "passedOver" outlast a restart of the pool.
    String id = "";
    long startedAt;
    String system = "";
    long timeline;
    long resets;

    /** Its last answer was that it is a primary. */
    boolean claims;

    /** It has been seen to replicate since the true primary took over. */
    boolean followed;

    /** It has been read-only since it started, and lifting that would be a step of a promotion. */
    boolean fenced;

    /** It is an old primary, or has claimed to be a primary while another was the true one. */
    boolean passedOver;

    /** Its last node has left the list, so its absence says nothing, and what it last said still counts. */
    boolean unlisted;

    /** The node that leads to it now, if any does, and the best of several. */
    @Nullable
    NodeView node;

    /** Its latest answer since the pool started. */
    NodeReport report = NodeReport.NO_ROLE;

    /** Its present claim, until that is believed or passed over. */
    @Nullable
    Claim claim;

    /** Its latest history from when it was no replica, and so counted its own writes. */
    History lastAsPrimary = History.UNTOLD;

    private long askedAt = LONG_AGO;
    private long readOnlyAt = LONG_AGO;

    /**
     * A server's beginning to say that it is a primary.
     *
     * @param witnessed it was a replica before, and no restart explains the change
     * @param deliberate more was done than to stop its replication, as a backup does too
     * @param unwatched it may have begun a while before {@code at}
     * @param vacant the true primary was away at some time since this server was last heard
     */
    public record Claim(long at, boolean witnessed, boolean deliberate, boolean unwatched, boolean vacant) {}

    History history() {
        return report.history();
    }

    boolean isWell() {
        return node != null && node.isWell();
    }

    /** Takes in a node's answer, unless that is old news. The true primary was last away at {@code awayAt}. */
    void hear(NodeView from, long awayAt) {
        if (from.askedAt() <= askedAt) {
            return;
        }
        NodeReport next = from.report();
        boolean restarted = !next.isEqual() && !next.isFrom(id, startedAt);
        boolean reset = next.resets() > (restarted ? 0 : resets);
        fenced = isFencedAfter(next, restarted, from.askedAt());
        if (next.role() != Role.PRIMARY) {
            claim = null;
            followed |= next.role() == Role.REPLICA;
            passedOver &= next.role() != Role.REPLICA;
        } else if (!claims || (claim == null && !passedOver) || (followed && reset)) {
            boolean deliberate = reset || fenced || next.source() == Source.NONE;
            boolean unwatched = from.askedAt() - askedAt > UNWATCHED;
            boolean vacant = askedAt != LONG_AGO && awayAt >= askedAt;
            claim = new Claim(from.answeredAt(), followed && !restarted, deliberate, unwatched, vacant);
            passedOver &= !followed;
        }
        remember(next, from.askedAt());
    }

    void noteVacancy() {
        if (claim != null) {
            claim = new Claim(claim.at(), claim.witnessed(), claim.deliberate(), claim.unwatched(), true);
        }
    }

    void passOver() {
        passedOver = true;
        fenced = false;
        claim = null;
    }

    private boolean isFencedAfter(NodeReport next, boolean restarted, long at) {
        // A replica that is made read-only only after it was stopped is being backed up.
        if (next.readOnly() && (next.role() == Role.REPLICA || !followed)) {
            readOnlyAt = at;
            return true;
        }
        return fenced && !restarted && (next.role() != Role.REPLICA || at - readOnlyAt < PROMOTION);
    }

    private void remember(NodeReport next, long at) {
        // The start is kept as it was first given, since it wavers by a second.
        startedAt = next.isEqual() ? 0 : next.isFrom(id, startedAt) ? startedAt : next.startedAt();
        id = next.identity();
        resets = next.isEqual() ? 0 : next.resets();
        claims = next.role() == Role.PRIMARY;
        if (next.history().timeline() > 0) {
            system = next.history().system();
            timeline = next.history().timeline();
        }
        lastAsPrimary = next.role() == Role.REPLICA ? lastAsPrimary : next.history();
        report = next;
        askedAt = at;
    }
}
