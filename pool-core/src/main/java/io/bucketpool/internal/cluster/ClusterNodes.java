package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.ConnectionBudget;
import io.bucketpool.internal.fleet.SharedLimit;
import io.bucketpool.internal.judging.NodeChoice;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.judging.NodeView.Health;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has a cluster's nodes watched, puts those that {@link NodeChoice} picks into service, and empties the others. The one
 * node of any other pool is watched only for the sake of a shared limit.
 */
public final class ClusterNodes<C> {
    private static final long PERIOD = MILLISECONDS.toNanos(500);

    // While no node can serve, a promotion or a restart is to be noticed sooner.
    private static final long URGENT_PERIOD = MILLISECONDS.toNanos(100);
    private static final long URGENT_RETRY = MILLISECONDS.toNanos(500);

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final List<PoolNode> all;
    private final NodeNews news;
    private final SharedLimit<C> shared;

    public final NodeJudging judging;

    /** The pool has closed, and waits for no connection any more. */
    @GuardedBy(PoolLock.HELD)
    public boolean abandoned;

    public ClusterNodes(PoolContext<C> pool, Buckets<C> buckets, SharedLimit<C> shared, NodeMemory memory) {
        this.judging = new NodeJudging(pool, buckets.nodes, shared, memory);
        this.shared = shared;
        this.pool = pool;
        this.buckets = buckets;
        this.all = buckets.nodes;
        this.news = new NodeNews(pool);
    }

    /** Acts on what the nodes have said, and on their silence. */
    @GuardedBy(PoolLock.HELD)
    public void follow(long now) {
        if (pool.cluster.nodes().isEmpty()) {
            all.get(0).watch.collect(now);
            all.get(0).watch.vouch();
            return;
        }
        for (PoolNode node : all) {
            node.watch.collect(now);
        }
        NodeChoice choice = judging.review(buckets.settings().nanos(Setting.MAX_REPLICA_LAG_MILLIS), now);
        List<NodeView> views = choice.nodes();
        List<Integer> chosen = choice.choose(pool.cluster, shared.isOn());
        for (PoolNode node : all) {
            node.serving = chosen.contains(node.node.index);
            enter(node, stateOf(node, views.get(node.node.index).health(), now));
            if (!node.serving) {
                buckets.reclaimAllOn(node, "its node is " + NodeNews.describe(node));
            }
            if (!judging.judge.isHearing() || !pool.cluster.isForWrites()) {
                node.watch.vouch();
            }
            if (node.watch.isUnreachableFor(buckets.settings().connectTimeout(), now)) {
                abortWorkOn(node);
            }
        }
        news.review(all, views, judging.judge.knewPrimary());
        if (pool.cluster.isForWrites()) {
            endWorkOnOldPrimaries();
        }
    }

    /** Starts the visits that are due, and stops the watches that are not needed. Returns when to look again. */
    @GuardedBy(PoolLock.HELD)
    public long watch(ConnectionBudget<C> budget, long now) {
        long due = Scheduler.NEVER;
        boolean urgent = !pool.outOfNodes.isEmpty();
        for (PoolNode node : all) {
            if (!needsWatch(node)) {
                node.watch.stop();
                continue;
            }
            boolean awaited = judging.judge.awaits(node.view(now));
            if (urgent || awaited || now < pool.hearNodesUntil) {
                node.gate.hurry(URGENT_RETRY);
            }
            Need need = shared.needOn(node, budget.usualAllowance(), now);
            long forRole = awaited ? 0 : urgent ? URGENT_PERIOD : PERIOD;
            long forPermits = need == null ? PERIOD : shared.period(node, need);
            long period = node.node.isInCluster() ? Math.min(forRole, forPermits) : forPermits;
            due = Math.min(due, node.watch.visitIfDue(period, node.node.isInCluster() && !urgent, need, budget, now));
        }
        return due;
    }

    @GuardedBy(PoolLock.HELD)
    public boolean isWatching() {
        for (PoolNode node : all) {
            if (needsWatch(node) || !node.watch.isStopped()) {
                return true;
            }
        }
        return judging.memory.isWriting();
    }

    /** Why connects are failing, unless a node that serves takes them, or one may be about to. */
    @GuardedBy(PoolLock.HELD)
    public @Nullable Throwable connectFailure() {
        if (judging.judge.isHearing()) {
            return null;
        }
        Throwable failure = null;
        for (PoolNode node : all) {
            if (node.gate.failure == null && (node.serving || node.state == State.UNKNOWN)) {
                return null;
            }
            if (!node.drained && (failure == null || node.serving)) {
                failure = node.gate.failure;
            }
        }
        return failure;
    }

    @GuardedBy(PoolLock.HELD)
    public String drain(String name) {
        PoolNode node = named(name);
        node.drained = true;
        return "Draining node " + node.node.name;
    }

    @GuardedBy(PoolLock.HELD)
    public String resume(String name) {
        PoolNode node = named(name);
        node.drained = false;
        node.gate.allowLogin();
        node.gate.hurry(0);
        return "Resumed node " + node.node.name;
    }

    public PoolNode named(String name) {
        List<String> names = pool.cluster.nodes();
        int index = names.indexOf(name.strip());
        if (index < 0) {
            throw new IllegalArgumentException("Pool " + pool.shownName + " has no node " + SafeText.value(name)
                    + (names.isEmpty() ? ", since nodes is not set" : "; it has " + String.join(", ", names)));
        }
        return all.get(index);
    }

    /** The control connection is the last to go, since it holds the permits, and a node may fall silent while it drains. */
    @GuardedBy(PoolLock.HELD)
    private boolean needsWatch(PoolNode node) {
        boolean inService = (buckets.mode() == Layout.Mode.RUNNING && !node.drained)
                || (buckets.mode() != Layout.Mode.CLOSED && pool.scheduler.nanos() < pool.hearNodesUntil);
        return (node.node.isInCluster() || shared.isOn()) && !abandoned && (inService || node.connections > 0);
    }

    @GuardedBy(PoolLock.HELD)
    private static State stateOf(PoolNode node, Health health, long now) {
        return switch (health) {
            case UNHEARD -> State.UNKNOWN;
            case WELL -> node.serving ? State.SERVING : State.STANDBY;
            // A full proxy is no news, unless the node is left for it.
            case SILENT ->
                node.watch.isBusy(now) && node.state == (node.serving ? State.SERVING : State.STANDBY)
                        ? node.state
                        : State.SILENT;
            case DOWN -> State.DOWN;
            case DRAINED -> node.connections == 0 && node.watch.isStopped() ? State.DRAINED : State.DRAINING;
        };
    }

    @GuardedBy(PoolLock.HELD)
    private void enter(PoolNode node, State next) {
        State before = node.state;
        if (next != before) {
            if (before == State.SERVING && node.serving) {
                // It serves only for want of another, so borrowers are to wait for a check and not hang on it.
                node.node.suspect();
            }
            node.state = next;
            news.changed(node);
        }
    }

    /** What a borrower went on to write there would be lost. A commit that is under way is spared, since it cannot be undone. */
    @GuardedBy(PoolLock.HELD)
    private void endWorkOnOldPrimaries() {
        NodeReport primary = pool.truePrimary;
        for (BucketSlot<C> slot : buckets.slots()) {
            PoolNode node = all.get(slot.node.index);
            NodeReport opened = slot.primaryReached;
            boolean left = opened != null
                    && (primary == null
                            ? node.watch.report.role() == Role.REPLICA
                                    && node.judgement.finding() != Finding.TRUE_PRIMARY
                            : !opened.standsFor(primary));
            if (left
                    && slot.abortIf(
                            word -> SlotWord.isBusy(word) && (word & SlotWord.SHIELDED) == 0, CloseReason.ABORTED)) {
                slot.abortedSince = "it does not lead to the true primary";
            } else if (left) {
                slot.retire(CloseReason.FLUSHED);
            }
        }
    }

    /** Its borrowers can try another node, so they need not wait for the silence timeout. A transaction's last step is spared. */
    @GuardedBy(PoolLock.HELD)
    private void abortWorkOn(PoolNode node) {
        for (BucketSlot<C> slot : buckets.slots()) {
            if (slot.node.equals(node.node)
                    && slot.abortIf(word -> (word & SlotWord.SHIELDED) == 0, CloseReason.BROKEN)) {
                slot.abortedSince = "its node has been out of reach for connectTimeoutMillis";
            }
        }
    }
}
