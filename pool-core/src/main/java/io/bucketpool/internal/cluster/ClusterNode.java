package io.bucketpool.internal.cluster;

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
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.NodeReport;

/** One node of a cluster, and what the pool makes of it. */
final class ClusterNode implements Guarded {
    final WatchedNode pooled;
    final Node node;
    final ConnectGate gate;
    final NodeWatch watch;

    /** An operator has taken it out. */
    @GuardedBy(HELD)
    boolean drained;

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
        return view(drained, now);
    }

    @GuardedBy(HELD)
    NodeView view(boolean asDrained, long now) {
        return new NodeView(
                node.name,
                asDrained ? Health.DRAINED : watch.health(now),
                watch.report,
                watch.askedAt,
                watch.answeredAt,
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
                judgement.reason(),
                pooled.borrows,
                gate.lastError);
    }
}
