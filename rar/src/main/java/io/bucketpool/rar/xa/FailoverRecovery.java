package io.bucketpool.rar.xa;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.time.Timer;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import io.bucketpool.rar.xa.RecoveryScan.NodeKind;
import io.bucketpool.rar.xa.RecoveryScan.Visit;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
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
    private final Scheduler scheduler = SharedScheduler.acquire();
    private final Timer timer;
    private volatile boolean stopped;

    /** Guards the fields below. The timer repeats even while a look is under way. */
    private final Lock looking = new ReentrantLock();

    private List<String> lastSeen = List.of();
    private String lastPrimary = "";
    private long due = Scheduler.NEVER;
    private long pause;

    FailoverRecovery(JdbcPool pool, Decisions decisions) {
        this.pool = pool;
        this.decisions = decisions;
        timer = scheduler.timer(this::look);
        timer.setFor(scheduler.nanos() + Timer.REPEAT);
    }

    void stop() {
        stopped = true;
        timer.cancel();
        scheduler.release();
    }

    private void look() {
        if (!decisions.isEmpty() && looking.tryLock()) {
            try {
                settleIfDue(decisions.takeNews(), Topology.of(pool).nodes());
            } finally {
                looking.unlock();
            }
        }
    }

    private void settleIfDue(boolean news, List<NodeSnapshot> nodes) {
        List<String> seen = nodes.stream()
                .filter(node -> !NO_NEWS.contains(node.finding()))
                .map(node -> node.name() + node.finding() + (node.state() == State.DOWN))
                .toList();
        String primary = pool.view().findings().primaryIdentity();
        if (news || !seen.equals(lastSeen) || !primary.equals(lastPrimary)) {
            lastSeen = seen;
            lastPrimary = primary;
            due = 0;
            pause = Timer.REPEAT / 2;
        }
        List<Decision> open = decisions.open();
        if (scheduler.nanos() >= due && nodes.stream().anyMatch(node -> node.state() == State.SERVING)) {
            boolean completed = complete(open);
            due = !stopped && repeatOutcomes() && completed ? Scheduler.NEVER : scheduler.nanos() + pause;
            pause = Math.min(2 * pause, LONGEST_PAUSE);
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
