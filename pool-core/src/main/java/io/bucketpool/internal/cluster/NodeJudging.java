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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The engine's side of the {@link Judge}: it gives that the nodes' answers, and publishes and keeps what comes of them. */
final class NodeJudging implements Guarded {
    private static final String ONE_KEEPER =
            "one server must keep the count, and these nodes are several that all serve; nodeRole=primary picks one";

    private final PoolContext<?> pool;
    private final List<ClusterNode> all;
    final NodeMemory memory;

    @GuardedBy(HELD)
    final Judge judge;

    @GuardedBy(HELD)
    private boolean needsSeveralServers;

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

    NodeJudging(PoolContext<?> pool, List<ClusterNode> all, NodeMemory memory) {
        this.pool = pool;
        this.all = all;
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
        memory.review();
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

    @GuardedBy(HELD)
    private List<NodeView> views(boolean asIfNoneWereDrained, long now) {
        List<NodeView> views = new ArrayList<>();
        for (ClusterNode node : all) {
            views.add(node.view(node.drained && !asIfNoneWereDrained, now));
        }
        return views;
    }

    /** Judges the nodes as they stand. */
    @GuardedBy(HELD)
    NodeChoice review(LiveSettings settings, long now) {
        isLimitShared = settings.isOn(Setting.SHARED_LIMIT);
        long maxLag = settings.nanos(Setting.MAX_REPLICA_LAG_MILLIS);
        List<NodeView> views = views(false, now);
        // A drained node serves nobody, but recovery must learn that it has been promoted.
        List<NodeView> heard = pool.findings.isHearingAll(now) ? views(true, now) : views;
        NodeChoice choice = new NodeChoice(judge, views, judge.judge(heard, maxLag, now));
        needsSeveralServers = pool.cluster.role() == Cluster.Wanted.AUTO && choice.needsSeveralServers();
        needsPrimary = choice.needsPrimary(pool.cluster);
        for (ClusterNode node : all) {
            node.judgement = explained(choice.judgements().get(node.node.index), node.watch.report);
        }
        // A promotion can fall due with no new answer.
        boolean primaryChanged = !Objects.equals(primary, judge.primary());
        primary = judge.primary();
        boolean allHeard = !judge.isHearing()
                && heard.stream().noneMatch(view -> view.health() == Health.UNHEARD || view.health() == Health.DRAINED);
        pool.findings.publish(primary, judge.listsOnlyReplicas(), allHeard);
        long answers = views.stream().mapToLong(NodeView::answeredAt).sum();
        if (answers != answersSeen || primaryChanged) {
            memory.review();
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
