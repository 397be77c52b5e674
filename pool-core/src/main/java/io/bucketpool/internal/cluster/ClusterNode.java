package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.control.NodeWatch;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.judging.Judgement;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.nodes.NodeReading;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Departure;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.NodeReport;
import org.jspecify.annotations.Nullable;

/** One node of a cluster, and what the pool makes of it. */
final class ClusterNode implements Guarded {
    /** How long an added node is waited for, as each is when a pool starts. */
    static final long HEARING = SECONDS.toNanos(3);

    final WatchedNode pooled;
    final Node node;
    final ConnectGate gate;
    final NodeWatch watch;

    /** An operator has taken it out. */
    @GuardedBy(HELD)
    boolean drained;

    /** False once it has left {@code nodesFile}. */
    @GuardedBy(HELD)
    boolean listed = true;

    /** It has left, and may serve until a listed node does. */
    @GuardedBy(HELD)
    boolean lastResort;

    /** It has been added, and its answers are kept back until {@link Newcomers} has heard the others. */
    @GuardedBy(HELD)
    boolean isNew;

    @GuardedBy(HELD)
    private long addedAt;

    /** It has been added, and the buckets have yet to make room under {@code connectionLimit} for its control connection. */
    @GuardedBy(HELD)
    boolean lacksRoom;

    /** An XA pool has reached it, in this run or an earlier one. */
    @GuardedBy(HELD)
    boolean mayHoldBranches;

    /** Once it is kept only for that. */
    @GuardedBy(HELD)
    @Nullable
    Departure departure;

    /** What the pool makes of its last answer. */
    @GuardedBy(HELD)
    Judgement judgement = Judgement.NONE;

    /** As operators were last told. */
    @GuardedBy(HELD)
    State state = State.UNKNOWN;

    ClusterNode(WatchedNode pooled) {
        this.pooled = pooled;
        this.node = pooled.node;
        this.gate = pooled.gate;
        this.watch = pooled.watch;
        pooled.serving = false;
        pooled.unheard = true;
    }

    /** One that joins a running pool. */
    @SuppressWarnings("GuardedBy") // No other thread knows it yet.
    static ClusterNode added(WatchedNode pooled, long now) {
        ClusterNode node = new ClusterNode(pooled);
        node.isNew = true;
        node.lacksRoom = true;
        node.addedAt = now;
        return node;
    }

    /** Whether it has only just been added, and may be about to serve. */
    @GuardedBy(HELD)
    boolean isAwaited(long now) {
        return isNew && !isOut() && now - addedAt < HEARING;
    }

    /** Whether it has left the list, and is not needed any more. */
    @GuardedBy(HELD)
    boolean isDismissed() {
        return !listed && !lastResort;
    }

    /** Whether it is to be emptied. */
    @GuardedBy(HELD)
    boolean isOut() {
        return drained || isDismissed();
    }

    /** Whether it is to be forgotten as soon as its connections have closed. */
    @GuardedBy(HELD)
    boolean isFreeToGo() {
        return isDismissed()
                && (!mayHoldBranches
                        || (departure != null && departure.keptBecause().isEmpty()));
    }

    @GuardedBy(HELD)
    Health health(boolean asDrained, long now) {
        Health own = watch.health(now);
        return asDrained ? Health.DRAINED : isNew && own != Health.DOWN ? Health.UNHEARD : own;
    }

    @GuardedBy(HELD)
    boolean isServing() {
        return pooled.serving;
    }

    /** Puts it into service or out of it. Returns whether its state has changed. */
    @GuardedBy(HELD)
    boolean enter(boolean serving, Health health, long now) {
        State before = state;
        State well = serving ? State.SERVING : State.STANDBY;
        state = switch (health) {
            case UNHEARD -> State.UNKNOWN;
            case WELL -> well;
            // A full proxy is no news, unless the node is left for it.
            case SILENT -> watch.isBusy(now) && before == well ? well : State.SILENT;
            case DOWN -> State.DOWN;
            case DRAINED -> pooled.connections == 0 && watch.isStopped() ? State.DRAINED : State.DRAINING;
        };
        pooled.serving = serving;
        pooled.unheard = state == State.UNKNOWN;
        pooled.writtenOff = !serving && (state == State.SILENT || state == State.DOWN);
        if (serving && before == State.SERVING && state != before) {
            // It serves only for want of another, so borrowers are to wait for a check and not hang on it.
            node.suspect();
        }
        return state != before;
    }

    /**
     * Whether a new connection has reached what was judged: a name can move, and a server restart as something else. A name
     * for replicas may stand for several.
     */
    @GuardedBy(HELD)
    boolean admits(NodeReport reached) {
        NodeReport judged = watch.report;
        return reached.server().isEmpty()
                || reached.standsFor(judged)
                || (judged.role() == Role.REPLICA
                        && !judgement.writes()
                        && (reached.role() == Role.REPLICA || reached.role() == Role.READ_ONLY)
                        && reached.history().mayBeOf(judged.history().system()));
    }

    @GuardedBy(HELD)
    NodeView view(long now) {
        return view(isOut(), now);
    }

    @GuardedBy(HELD)
    NodeView view(boolean asDrained, long now) {
        return new NodeView(
                node.name,
                health(asDrained, now),
                isNew ? NodeReport.NO_ROLE : watch.report,
                isNew ? 0 : watch.askedAt,
                isNew ? 0 : watch.answeredAt,
                pooled.serving,
                watch.isSteady(now),
                watch.isBusy(now));
    }

    @GuardedBy(HELD)
    NodeReading read() {
        return new NodeReading(
                node.name,
                state,
                watch.report.role(),
                judgement.finding(),
                watch.report.history().text(),
                state == State.SERVING || state == State.STANDBY ? judgement.lagMillis() : -1,
                listed ? judgement.reason() : whyKept(),
                pooled.borrows,
                gate.lastError);
    }

    @GuardedBy(HELD)
    private String whyKept() {
        String left = "it has left nodesFile";
        if (lastResort) {
            return left + ", and stays until another node serves"
                    + (judgement.reason().isEmpty() ? "" : "; " + judgement.reason());
        }
        String held = departure == null ? "" : departure.keptBecause();
        return held.isEmpty() ? left : left + ", and stays since " + held;
    }
}
