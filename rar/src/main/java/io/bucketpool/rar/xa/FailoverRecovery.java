package io.bucketpool.rar.xa;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import io.bucketpool.rar.xa.RecoveryScan.NodeKind;
import io.bucketpool.rar.xa.RecoveryScan.Visit;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * Carries out a pool's {@link Decisions} whenever its primary changes or a node comes back. A server would be minutes late,
 * with the branches' locks held, and Payara would never look at what the promoted node or the old primary still has.
 */
final class FailoverRecovery {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final long LONGEST_PAUSE = MINUTES.toNanos(1);

    /** A node with one of these findings has no outcome to be given. */
    private static final Set<Finding> NO_NEWS = Set.of(Finding.UNKNOWN, Finding.SOUND, Finding.LAGGING);

    private final JdbcPool pool;
    private final Decisions decisions;
    private final Lookout lookout = new Lookout(this::look, LONGEST_PAUSE);
    private volatile boolean stopped;

    FailoverRecovery(JdbcPool pool, Decisions decisions) {
        this.pool = pool;
        this.decisions = decisions;
        lookout.start();
    }

    void stop() {
        stopped = true;
        lookout.stop();
    }

    private void look() {
        if (decisions.isEmpty()) {
            return;
        }
        boolean news = decisions.takeNews();
        List<NodeSnapshot> nodes = Topology.of(pool).nodes();
        List<String> seen = nodes.stream()
                .filter(node -> !NO_NEWS.contains(node.finding()))
                .map(node -> node.name() + node.finding() + (node.state() == State.DOWN))
                .toList();
        lookout.see(List.of(seen, pool.view().findings().primaryIdentity()), news);
        List<Decision> open = decisions.open();
        if (nodes.stream().anyMatch(node -> node.state() == State.SERVING)) {
            lookout.attemptIfDue(() -> {
                boolean completed = complete(open);
                return !stopped && repeatOutcomes() && completed;
            });
        }
    }

    private boolean complete(List<Decision> open) {
        boolean all = true;
        for (Decision decision : open) {
            synchronized (decision) {
                try {
                    if (!stopped && !decision.isSettled()) {
                        CompletionAttempt.attempt(pool, decision);
                    }
                } catch (XAException e) {
                    LOG.log(Level.DEBUG, "An XA branch stays in doubt for now", e);
                    all = false;
                }
            }
        }
        return all;
    }

    /** Returns whether it has done every node that is not down. The return of one that is will bring another look. */
    private boolean repeatOutcomes() {
        RecoveryScan scan = new RecoveryScan(pool);
        scan.visitAll(visit -> {
            // An equal has every outcome from the others, and may only be slow to apply it.
            boolean mayLackOutcomes = visit.kind() == NodeKind.ABANDONED
                    || (visit.kind() == NodeKind.AUTHORITY && !scan.topology().is(visit.node(), Finding.EQUAL));
            for (Xid listed : mayLackOutcomes ? PreparedBranches.on(visit.connection()) : List.<Xid>of()) {
                Decision decision = decisions.find(BranchId.of(listed)).orElse(null);
                if (decision != null && decision.isSettled()) {
                    repeat(decision, visit, scan.topology());
                }
            }
        });
        return scan.missed().keySet().stream().allMatch(node -> scan.topology().isIn(node, State.DOWN));
    }

    private void repeat(Decision decision, Visit visit, Topology topology) throws Exception {
        synchronized (decision) {
            if (visit.kind() == NodeKind.ABANDONED) {
                if (decision.outcome == Outcome.COMMIT && visit.node().equals(decision.sentTo)) {
                    // The commit was taken to have reached the new primary from here, and it never ran.
                    decision.sentTo = null;
                    decision.settle(CompletionAttempt.reportLoss(pool, decision));
                }
                if (topology.replicasHaveBranches()) {
                    // The outcome comes by replication when this node rejoins, which one given here would prevent.
                    return;
                }
                visit.connection()
                        .transactionRules()
                        .waitForNoReplica(visit.connection().connection());
            }
            if (!PreparedBranches.include(visit.connection(), decision.id, true)) {
                return;
            }
            RecoveryRights.actAsOwner(
                    visit.connection().connection(), visit.connection().transactionRules(), decision.id);
            decision.outcome.send(visit.connection(), decision.id);
        }
        LOG.log(
                Level.INFO,
                "Pool " + SafeText.value(pool.pool().name()) + " has repeated the "
                        + decision.outcome.name().toLowerCase(Locale.ROOT) + " of XA branch " + decision.id
                        + " on node " + visit.node() + ", which had missed it");
    }
}
