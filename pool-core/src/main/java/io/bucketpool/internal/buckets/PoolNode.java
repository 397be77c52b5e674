package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.control.NodeWatch;
import io.bucketpool.internal.judging.Judgement;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.NodeReport;

/** A node with upkeep's own notes on it, which borrowers never read. */
public final class PoolNode {
    public final Node node;
    public final Usage usage = new Usage();
    public final ConnectGate gate;
    public final NodeWatch watch;

    /** Whether it may have active buckets. */
    @GuardedBy(PoolLock.HELD)
    public boolean serving;

    /** An operator has taken it out. */
    @GuardedBy(PoolLock.HELD)
    public boolean drained;

    /** What the pool makes of its last answer. */
    @GuardedBy(PoolLock.HELD)
    public Judgement judgement = Judgement.NONE;

    /** As operators were last told. */
    @GuardedBy(PoolLock.HELD)
    public NodeSnapshot.State state = NodeSnapshot.State.UNKNOWN;

    /** Its buckets' connections, from the start of the connect to the end of the close. */
    @GuardedBy(PoolLock.HELD)
    public int connections;

    PoolNode(PoolContext<?> pool, Lender<?> lender, Node node) {
        this.node = node;
        this.gate = new ConnectGate(pool, lender, node);
        this.watch = new NodeWatch(pool, node, gate);
        this.serving = !node.isInCluster();
    }

    /** In a cluster, the watch does the probing, and buckets connect only to a node that it vouches for. */
    @GuardedBy(PoolLock.HELD)
    public boolean takesConnects() {
        return !node.isInCluster() || (state == NodeSnapshot.State.SERVING && !node.isInDoubt());
    }

    /**
     * Whether a new connection has reached what was judged: a name can move, and a server restart as something else. A name
     * for replicas may stand for several, and a pool without nodes judges nothing.
     */
    @GuardedBy(PoolLock.HELD)
    public boolean admits(NodeReport reached) {
        NodeReport judged = watch.report;
        return !node.isInCluster()
                || reached.server().isEmpty()
                || reached.standsFor(judged)
                || (judged.role() == NodeSnapshot.Role.REPLICA
                        && !judgement.writes()
                        && (reached.role() == NodeSnapshot.Role.REPLICA
                                || reached.role() == NodeSnapshot.Role.READ_ONLY)
                        && reached.history().mayBeOf(judged.history().system()));
    }

    /** Its connections are as good as lost, and must not keep another node from having theirs. */
    @GuardedBy(PoolLock.HELD)
    public boolean isWrittenOff() {
        return !serving && (state == NodeSnapshot.State.SILENT || state == NodeSnapshot.State.DOWN);
    }

    @GuardedBy(PoolLock.HELD)
    public NodeView view(long now) {
        return view(drained ? NodeView.Health.DRAINED : watch.health(now), now);
    }

    @GuardedBy(PoolLock.HELD)
    public NodeView view(NodeView.Health health, long now) {
        return new NodeView(
                node.name,
                health,
                watch.report,
                watch.askedAt,
                watch.answeredAt,
                serving,
                watch.isSteady(now),
                watch.isBusy(now));
    }
}
