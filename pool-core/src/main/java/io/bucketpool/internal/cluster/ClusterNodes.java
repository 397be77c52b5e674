package io.bucketpool.internal.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolSettings;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.control.Roster;
import io.bucketpool.internal.control.WatchPlan;
import io.bucketpool.internal.fleet.FleetNeed;
import io.bucketpool.internal.judging.NodeChoice;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.nodes.NodeReading;
import io.bucketpool.internal.nodes.Nodes;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.settings.NodesFile;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.ClusterFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has a cluster's nodes watched, puts those that {@link NodeChoice} picks into service, and empties the others. */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
public final class ClusterNodes<C> implements Nodes {
    private static final long PERIOD = MILLISECONDS.toNanos(500);

    // While no node can serve, a promotion or a restart is to be noticed sooner.
    private static final long URGENT_PERIOD = MILLISECONDS.toNanos(100);
    private static final long URGENT_RETRY = MILLISECONDS.toNanos(500);

    private final PoolContext<C> pool;
    private final Membership members;
    private final Buckets<C> buckets;
    private final ConnectionLimit limit;
    private final FleetNeed fleet;
    private final NodeNews news;
    private final NodeJudging judging;
    private final Handover handover;

    /** Null unless the nodes come from a file. */
    private final @Nullable Relisting relisting;

    private boolean abandoned;

    /** @param file where what is known of the nodes outlasts a restart */
    public ClusterNodes(
            PoolContext<C> pool,
            Roster roster,
            Buckets<C> buckets,
            ConnectionLimit limit,
            FleetNeed fleet,
            @Nullable ClusterFile file) {
        this.pool = pool;
        this.buckets = buckets;
        this.limit = limit;
        this.fleet = fleet;
        this.news = new NodeNews(pool);
        NodeMemory memory = new NodeMemory(pool, file);
        this.members = new Membership(roster, memory.holdersAtStart);
        requireRoomForFormerNodes(pool);
        this.judging = new NodeJudging(pool, members, memory);
        this.handover = new Handover(buckets, limit);
        NodesFile list = pool.cluster.file();
        this.relisting = list == null ? null : new Relisting(pool, list, buckets, members, judging, news);
    }

    @Override
    @GuardedBy(HELD)
    public void follow(long now) {
        members.all().forEach(node -> node.watch.collect(now));
        if (relisting != null) {
            relisting.follow(now);
        }
        List<ClusterNode> all = members.all();
        NodeChoice choice = judging.review(buckets.settings(), now);
        List<ClusterNode> chosen = handover.choose(all, candidates -> judging.choose(choice, candidates, now), now);
        for (ClusterNode node : all) {
            if (node.enter(chosen.contains(node), node.health(node.isOut(), now), now)) {
                news.changed(node);
            }
            if (!node.isServing()) {
                buckets.reclaimAllOn(node.pooled, "its node is " + NodeNews.describe(node));
            }
            if (!judging.judge.isHearing() || !pool.cluster.isForWrites()) {
                node.watch.vouch();
            }
            if (node.watch.isUnreachableFor(buckets.settings().connectTimeout(), now)) {
                abortWorkOn(node);
            }
        }
        news.review(all, choice.nodes(), judging.judge.knewPrimary());
        if (pool.cluster.isForWrites()) {
            endWorkOnOldPrimaries();
        }
    }

    @Override
    @GuardedBy(HELD)
    public long watch(long now) {
        long due = relisting == null || pool.isClosed() ? Scheduler.NEVER : relisting.readIfDue(now);
        boolean urgent = !pool.outOfNodes.isEmpty();
        for (ClusterNode node : members.all()) {
            node.lacksRoom = node.lacksRoom && limit.room(now) < 0;
            if (!needsWatch(node)) {
                node.watch.stop();
                continue;
            }
            boolean awaited = judging.judge.awaits(node.view(now));
            if (urgent || awaited || node.isAwaited(now) || pool.findings.isHearingAll(now)) {
                node.gate.hurry(URGENT_RETRY);
            }
            Need need = fleet.on(node.pooled, now);
            long forRole = awaited ? 0 : urgent ? URGENT_PERIOD : PERIOD;
            long period = need == null ? forRole : Math.min(forRole, fleet.period(node.pooled, need));
            due = Math.min(due, node.watch.visitIfDue(new WatchPlan(period, 0, !urgent, urgent, need), limit, now));
        }
        return due;
    }

    @Override
    @GuardedBy(HELD)
    public boolean isWatching() {
        return members.all().stream().anyMatch(node -> needsWatch(node) || !node.watch.isStopped())
                || judging.memory.isWriting();
    }

    @Override
    @GuardedBy(HELD)
    public void abandon() {
        abandoned = true;
    }

    /** The watch does the probing, and buckets connect only to a node that it vouches for. */
    @Override
    @GuardedBy(HELD)
    public boolean takesConnects(PoolNode node) {
        return of(node.node).state == State.SERVING && !node.node.isInDoubt();
    }

    /** A connect that was given up for lost can outlast its node. It then finds no slot. */
    @Override
    @GuardedBy(HELD)
    public boolean admits(PoolNode node, NodeReport reached) {
        return members.named(node.node.name).map(known -> known.admits(reached)).orElse(true);
    }

    @Override
    @GuardedBy(HELD)
    public boolean isForWrites(PoolNode node) {
        return of(node.node).judgement.writes();
    }

    @Override
    @GuardedBy(HELD)
    public @Nullable Throwable connectFailure() {
        if (judging.judge.isHearing()) {
            return null;
        }
        Throwable failure = null;
        for (ClusterNode node : members.all()) {
            if (node.gate.failure == null && (node.isServing() || node.state == State.UNKNOWN)) {
                return null;
            }
            if (!node.isOut() && (failure == null || node.isServing())) {
                failure = node.gate.failure;
            }
        }
        return failure;
    }

    /** That does not say which node answered, so each is tried again at once. */
    @Override
    @GuardedBy(HELD)
    public void loginWorked() {
        members.all().forEach(node -> node.gate.retryNow());
    }

    @Override
    @GuardedBy(HELD)
    public void check(PoolSettings settings) {
        judging.check(settings);
    }

    @Override
    @GuardedBy(HELD)
    public Named named(String name) {
        ClusterNode node = members.named(name.strip())
                .orElseThrow(() -> new IllegalArgumentException("Pool " + pool.shownName + " has no node "
                        + SafeText.value(name) + "; it has " + String.join(", ", pool.nodeNames())));
        return new Named() {
            @Override
            public String drain() {
                node.drained = true;
                node.lastResort = false;
                return "Draining node " + node.node.name;
            }

            @Override
            public String resume() {
                if (node.isDismissed()) {
                    throw new IllegalStateException(
                            "Node " + node.node.name + " has left nodesFile; list it there to have it serve again");
                }
                node.drained = false;
                node.gate.retryNow();
                return "Resumed node " + node.node.name;
            }

            @Override
            public String acceptAsPrimary(long now) {
                return judging.accept(node, now);
            }
        };
    }

    @Override
    @GuardedBy(HELD)
    public List<NodeReading> read() {
        return members.all().stream().map(ClusterNode::read).toList();
    }

    @Override
    @GuardedBy(HELD)
    public String problem() {
        return relisting == null ? "" : relisting.problem;
    }

    @Override
    @GuardedBy(HELD)
    public boolean needsPrimary() {
        return judging.needsPrimary;
    }

    /** The settings have been checked only against the nodes that are listed. */
    private static void requireRoomForFormerNodes(PoolContext<?> pool) {
        try {
            pool.reserved.check(pool.settings().values());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    e.getMessage() + ", until the nodes that have left nodesFile are known to hold no XA branch", e);
        }
    }

    private ClusterNode of(Node node) {
        return members.named(node.name).orElseThrow();
    }

    /** The control connection is the last to go, since it holds the permits, and a node may fall silent while it drains. */
    private boolean needsWatch(ClusterNode node) {
        boolean inService = (buckets.mode() == Layout.Mode.RUNNING && !node.isOut())
                || (buckets.mode() != Layout.Mode.CLOSED && pool.findings.isHearingAll(pool.scheduler.nanos()));
        return !abandoned && ((inService && !node.lacksRoom && !node.isFreeToGo()) || node.pooled.connections > 0);
    }

    /** What a borrower went on to write there would be lost. A commit that is under way is spared, since it cannot be undone. */
    private void endWorkOnOldPrimaries() {
        for (BucketSlot<C> slot : buckets.slots()) {
            if (slot.primaryReached == null || !isLeft(of(slot.node), slot.primaryReached)) {
                continue;
            }
            if (slot.abortIf(word -> SlotWord.isBusy(word) && (word & SlotWord.SHIELDED) == 0, CloseReason.ABORTED)) {
                slot.abortedSince = "it does not lead to the true primary";
            } else {
                slot.retire(CloseReason.FLUSHED);
            }
        }
    }

    /** Whether another server is the true primary now, or, while none is, this one has become a replica. */
    private boolean isLeft(ClusterNode node, NodeReport reached) {
        return pool.findings.isSuperseded(reached)
                || (judging.judge.primary() == null
                        && node.watch.report.role() == Role.REPLICA
                        && node.judgement.finding() != Finding.TRUE_PRIMARY);
    }

    /** Its borrowers can try another node, so they need not wait for the silence timeout. A transaction's last step is spared. */
    private void abortWorkOn(ClusterNode node) {
        for (BucketSlot<C> slot : buckets.slots()) {
            if (slot.node.equals(node.node)
                    && slot.abortIf(word -> (word & SlotWord.SHIELDED) == 0, CloseReason.BROKEN)) {
                slot.abortedSince = "its node has been out of reach for connectTimeoutMillis";
            }
        }
    }
}
