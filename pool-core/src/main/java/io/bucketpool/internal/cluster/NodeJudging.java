package io.bucketpool.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.judging.Judge;
import io.bucketpool.internal.judging.Judgement;
import io.bucketpool.internal.judging.NodeChoice;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.Refusal;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The engine's side of the {@link Judge}: it gives that the nodes' answers, and publishes and keeps what comes of them. */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class NodeJudging implements Guarded {
    private static final String ONE_KEEPER =
            "one server must keep the count, and these nodes are several that all serve; nodeRole=primary picks one";

    private final PoolContext<?> pool;
    private final Membership members;
    private final Newcomers newcomers = new Newcomers();
    final NodeMemory memory;

    @GuardedBy(HELD)
    final Judge judge;

    @GuardedBy(HELD)
    private boolean needsSeveralServers;

    /** Whether it would, with more than one node. */
    @GuardedBy(HELD)
    private boolean spreadsWork;

    /** Whether a shared limit was on at the last review, so that one server must keep its count. */
    @GuardedBy(HELD)
    boolean isLimitShared;

    @GuardedBy(HELD)
    private @Nullable NodeReport primary;

    /** Whether only a node that takes writes may serve. */
    @GuardedBy(HELD)
    boolean needsPrimary;

    /** Changes with each new answer. */
    @GuardedBy(HELD)
    private long answersSeen;

    NodeJudging(PoolContext<?> pool, Membership members, NodeMemory memory) {
        this.pool = pool;
        this.members = members;
        this.memory = memory;
        this.judge = new Judge(memory.known);
    }

    @GuardedBy(HELD)
    String accept(ClusterNode node, long now) {
        NodeView view = node.view(now);
        NodeReport report = view.report();
        if (!view.isWell() || report.readOnly() || report.role() == NodeSnapshot.Role.UNKNOWN) {
            String why = !view.isWell() || report.cutOff()
                    ? "it is " + NodeNews.describe(node)
                    : report.readOnly() ? "it is read-only" : "its database has no roles that the pool knows";
            throw new IllegalStateException("Node " + node.node.name + " cannot be the primary: " + why);
        }
        judge.accept(node.node.name);
        remember();
        return "Accepted node " + node.node.name + " as the true primary";
    }

    /** Refuses to turn on a shared limit that no one server could keep. */
    @GuardedBy(HELD)
    void check(PoolSettings settings) {
        int limit = settings.count(Setting.SHARED_LIMIT);
        if (limit > 0 && !isLimitShared && needsSeveralServers) {
            throw Refusal.of(Setting.SHARED_LIMIT.key(), limit, ONE_KEEPER);
        }
    }

    /** Why a pool that has one node cannot have more, or an empty string. */
    @GuardedBy(HELD)
    String objectionToSeveral() {
        return isLimitShared && spreadsWork ? "under sharedLimit, " + ONE_KEEPER : "";
    }

    /** A pool for writes holds on to its true primary, or taking that off the list would let an old one back. */
    @GuardedBy(HELD)
    void forget(String node) {
        judge.forget(node, pool.cluster.isForWrites());
        answersSeen = -1;
    }

    /** The nodes that would serve if only these could, by the judgements of the last review. */
    @GuardedBy(HELD)
    List<ClusterNode> choose(NodeChoice judged, Predicate<ClusterNode> candidates, long now) {
        List<NodeView> views = views(node -> node.isOut() || !candidates.test(node), now);
        return new NodeChoice(judge, views, judged.judgements(), judged.listed())
                .choose(pool.cluster, isLimitShared).stream()
                        .map(members.all()::get)
                        .toList();
    }

    @GuardedBy(HELD)
    private List<NodeView> views(Predicate<ClusterNode> asDrained, long now) {
        return members.all().stream()
                .map(node -> node.view(asDrained.test(node), now))
                .toList();
    }

    @GuardedBy(HELD)
    private void remember() {
        memory.review(members.all().stream()
                .filter(node -> node.mayHoldBranches)
                .map(node -> node.node.name)
                .toList());
    }

    /** Judges the nodes as they stand. */
    @GuardedBy(HELD)
    NodeChoice review(LiveSettings settings, long now) {
        isLimitShared = settings.isOn(Setting.SHARED_LIMIT);
        long maxLag = settings.nanos(Setting.MAX_REPLICA_LAG_MILLIS);
        List<ClusterNode> all = members.all();
        newcomers.hear(all, now);
        List<NodeView> views = views(ClusterNode::isOut, now);
        // A drained node serves nobody, but recovery must learn that it has been promoted.
        List<NodeView> heard = pool.findings.isHearingAll(now) ? views(ClusterNode::isFreeToGo, now) : views;
        NodeChoice choice = new NodeChoice(
                judge, views, judge.judge(heard, maxLag, now), members.listed().size());
        spreadsWork = pool.cluster.role() == Cluster.Wanted.AUTO && choice.spreadsWork();
        needsSeveralServers = spreadsWork && choice.needsSeveralServers();
        needsPrimary = choice.needsPrimary(pool.cluster);
        boolean allHeard = !judge.isHearing();
        for (int index = 0; index < all.size(); index++) {
            ClusterNode node = all.get(index);
            Health health = heard.get(index).health();
            node.judgement = explained(choice.judgements().get(index), node.watch.report);
            node.mayHoldBranches |= memory.tracksBranches && node.listed && health == Health.WELL;
            allHeard &= node.isFreeToGo() || (health != Health.UNHEARD && health != Health.DRAINED);
        }
        // A promotion can fall due with no new answer.
        boolean primaryChanged = !Objects.equals(primary, judge.primary());
        primary = judge.primary();
        pool.findings.publish(primary, judge.listsOnlyReplicas(), allHeard);
        long answers = views.stream().mapToLong(NodeView::answeredAt).sum();
        if (answers != answersSeen || primaryChanged) {
            remember();
            answersSeen = answers;
        }
        memory.save(now);
        return choice;
    }

    /** Adds what only this pool's settings have against a node. */
    @GuardedBy(HELD)
    private Judgement explained(Judgement judgement, NodeReport report) {
        if (needsSeveralServers && isLimitShared) {
            return judgement.because("sharedLimit is refused: " + ONE_KEEPER);
        } else if (needsPrimary && judgement.finding() == NodeSnapshot.Finding.SOUND) {
            return judgement.because(
                    report.readOnly() || judge.primary() != null
                            ? ""
                            : "it takes writes, but it replicates from another server");
        }
        return judgement;
    }
}
