package io.bucketpool.rar.xa;

import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_HEURHAZ;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import io.bucketpool.jdbc.internal.transaction.ReplicaCatchUp;
import io.bucketpool.rar.xa.RecoveryScan.NodeKind;
import io.bucketpool.rar.xa.RecoveryScan.Visit;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** One attempt to carry out a {@link Decision} on a branch that has lost its connection. */
final class CompletionAttempt {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");

    private final JdbcPool pool;
    private final Decision decision;
    private final RecoveryScan scan;
    private final List<String> finishedOn = new ArrayList<>();

    /** The nodes that list the branch and are no authorities. */
    private final Map<String, NodeKind> alsoOn = new LinkedHashMap<>();

    /** What the database had decided by itself. */
    private @Nullable XAException heuristic;

    private CompletionAttempt(JdbcPool pool, Decision decision) {
        this.pool = pool;
        this.decision = decision;
        this.scan = new RecoveryScan(pool);
    }

    /** Settles the decision, or throws if the branch could still commit. Hold the decision's monitor. */
    static void attempt(JdbcPool pool, Decision decision) throws XAException {
        // Another pool on the same database may be asked, but only the branch's own knows where it began.
        new CompletionAttempt(decision.session == null ? pool : decision.session.pool(), decision).run();
    }

    static XAException reportLoss(JdbcPool pool, Decision decision) {
        String message = "Pool " + SafeText.value(pool.pool().name()) + " was to commit XA branch " + decision.id
                + ", which the true primary does not have. Unless it was finished there by someone else, its work"
                + " was lost in the failover, while the transaction's other branches are committed";
        LOG.log(Level.ERROR, message);
        return XaErrors.of(XA_HEURHAZ, message, null);
    }

    private void run() throws XAException {
        scan.visitAll(this::examine);
        if (finishedOn.stream().noneMatch(scan::isAuthority)) {
            scan.requireComplete();
            if (alsoOn.containsValue(NodeKind.UNBELIEVED)) {
                throw inDoubt("The branch is on a node that is not believed to be the primary");
            }
            if (!finishOnReplica()) {
                settleAsAbsent();
                return;
            }
        }
        decision.sentTo = null;
        decision.settle(heuristic);
    }

    private void examine(Visit visit) throws Exception {
        if (visit.kind() != NodeKind.AUTHORITY) {
            if (PreparedBranches.include(visit.connection(), decision.id, false)) {
                alsoOn.put(visit.node(), visit.kind());
            }
        } else if (finishedOn.isEmpty() || !scan.topology().is(visit.node(), Finding.EQUAL)) {
            // Equals pass an outcome on to one another, and a second one would stop that.
            finishOn(visit);
        }
    }

    /**
     * A transaction manager takes "no such branch" to mean that the branch is finished. MariaDB and MySQL also give
     * that answer while the session that prepared it lives on, so it is believed only if the list agrees.
     */
    private void finishOn(Visit visit) throws Exception {
        PhysicalConnection connection = visit.connection();
        PreparingSession session = decision.session;
        String sessionId = session != null && session.isOn(visit) ? session.sessionId() : null;
        boolean released =
                sessionId == null || connection.transactionRules().awaitRelease(connection.connection(), sessionId);
        // Some drivers also finish only branches that they have listed.
        boolean listed = PreparedBranches.include(connection, decision.id, true);
        if (!released && (listed || decision.outcome == Outcome.ROLLBACK)) {
            throw inDoubt("The branch's own session still holds it, or is still preparing it");
        }
        if (listed || !scan.topology().hasNodes()) {
            send(visit, sessionId == null || sessionId.isEmpty());
        }
    }

    private void send(Visit visit, boolean mayBeHeld) throws Exception {
        String before = decision.sentTo;
        RecoveryRights.actAsOwner(
                visit.connection().connection(), visit.connection().transactionRules(), decision.id);
        decision.sentTo = visit.node();
        try {
            decision.outcome.send(visit.connection(), decision.id);
        } catch (XAException e) {
            if (e.errorCode == XAER_NOTA) {
                decision.sentTo = before;
                if (PreparedBranches.include(visit.connection(), decision.id, mayBeHeld)) {
                    throw XaErrors.of(XAER_RMFAIL, "The session that prepared the branch still holds it", e);
                }
                return;
            }
            if (!XaErrors.isHeuristic(e)) {
                throw e;
            }
            heuristic = XaErrors.of(e.errorCode, "The database had decided the branch already", pool.scrub(e));
        }
        finishedOn.add(visit.node());
    }

    /** To finish a replica's copy would stop its replication. So only a branch that began on the replica is finished there. */
    private boolean finishOnReplica() throws XAException {
        finishedOn.clear();
        for (String node : alsoOn.keySet()) {
            if (alsoOn.get(node) != NodeKind.REPLICA || !finishedOn.isEmpty()) {
                continue;
            }
            if (decision.beganOn(node) && !scan.topology().followsPrimary()) {
                scan.visit(node, this::finishOn);
            } else if (decision.session == null && !decision.isSettled()) {
                finishIfItsOwn(node);
            }
        }
        return !finishedOn.isEmpty();
    }

    /** The primary does not have the branch. So a copy is gone once the replica has replayed all that the primary has done. */
    private void finishIfItsOwn(String replica) throws XAException {
        List<String> positions = new ArrayList<>();
        for (String node : scan.topology().names()) {
            if (scan.isAuthority(node)) {
                scan.visit(
                        node,
                        visit -> positions.add(
                                ReplicaCatchUp.position(visit.connection().connection())));
            }
        }
        if (positions.isEmpty()) {
            throw inDoubt(
                    "The branch is on a replica, and can be finished only on its primary, which nodes does not list."
                            + " If a listed node is a primary that also replicates, name it with accept-primary");
        }
        scan.visit(replica, visit -> {
            for (String position : positions) {
                if (!ReplicaCatchUp.awaitReplayed(visit.connection().connection(), position)) {
                    throw inDoubt("The branch is only on a replica, which is not known to have caught up");
                }
            }
            if (visit.connection().link().reached().takesWrites()) {
                finishOn(visit);
            } else if (PreparedBranches.include(visit.connection(), decision.id, false)) {
                // No pool began it here. It dates from an earlier primary, whose successor never received it.
                alsoOn.put(replica, NodeKind.ABANDONED);
            }
        });
    }

    /** No node where an outcome counts has the branch. */
    private void settleAsAbsent() throws XAException {
        if (decision.isSettled()) {
            return;
        }
        Topology topology = scan.topology();
        PreparingSession session = decision.session;
        if (session != null) {
            requireReached(session.node(), topology);
        }
        boolean leftBehind = alsoOn.containsValue(NodeKind.ABANDONED);
        boolean failedOver = session != null
                && topology.followsPrimary()
                && (!scan.isAuthority(session.node()) || pool.view().findings().isSuperseded(session.server()));
        if (decision.outcome == Outcome.ROLLBACK) {
            decision.settle(session != null || leftBehind ? null : unknown());
        } else if (decision.sentTo != null && alsoOn.get(decision.sentTo) != NodeKind.ABANDONED) {
            decision.settle(null);
        } else {
            decision.sentTo = null;
            decision.settle(leftBehind || failedOver ? reportLoss(pool, decision) : unknown());
        }
    }

    /** Only a primary has a successor that speaks for it. */
    private void requireReached(String node, Topology topology) throws XAException {
        XAException failure = scan.missed().get(node);
        if (failure != null && !topology.followsPrimary() && !topology.is(node, Finding.ABANDONED)) {
            throw failure;
        }
    }

    private static XAException unknown() {
        return XaErrors.of(XAER_NOTA, "The database has no such branch", null);
    }

    private static XAException inDoubt(String reason) {
        return XaErrors.of(XAER_RMFAIL, reason, null);
    }
}
