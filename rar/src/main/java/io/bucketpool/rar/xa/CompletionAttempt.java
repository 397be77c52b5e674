package io.bucketpool.rar.xa;

import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_HEURHAZ;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.PhysicalConnection;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import io.bucketpool.jdbc.internal.transaction.ReplicaCatchUp;
import io.bucketpool.rar.xa.RecoveryScan.Standing;
import io.bucketpool.rar.xa.RecoveryScan.Stop;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** One attempt to carry out a {@link Decision} on a branch that has lost its connection. */
final class CompletionAttempt {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");

    private final JdbcPool pool;
    private final Decision decision;
    private final RecoveryScan tour;
    private final List<Integer> finishedOn = new ArrayList<>();

    /** The nodes that list the branch and are no holders. */
    private final Map<Integer, Standing> alsoOn = new TreeMap<>();

    /** What the database had decided by itself. */
    private @Nullable XAException heuristic;

    private CompletionAttempt(JdbcPool pool, Decision decision) {
        this.pool = pool;
        this.decision = decision;
        this.tour = new RecoveryScan(pool);
    }

    /** Settles the decision, or throws if the branch could still commit. Hold the decision's monitor. */
    static void attempt(JdbcPool pool, Decision decision) throws XAException {
        // Another pool on the same database may be asked, but only the branch's own knows where it began.
        new CompletionAttempt(decision.origin == null ? pool : decision.origin.pool(), decision).run();
    }

    static XAException reportLoss(JdbcPool pool, Decision decision) {
        String message = "Pool " + SafeText.value(pool.pool().name()) + " was to commit XA branch " + decision.id
                + ", which the true primary does not have. Unless it was finished there by someone else, its work"
                + " was lost in the failover, while the transaction's other branches are committed";
        LOG.log(Level.ERROR, message);
        return XaErrors.of(XA_HEURHAZ, message, null);
    }

    private void run() throws XAException {
        tour.visitAll(this::visit);
        if (finishedOn.stream().noneMatch(tour::holds)) {
            tour.requireComplete();
            if (alsoOn.containsValue(Standing.UNBELIEVED)) {
                throw inDoubt("The branch is on a node that is not believed to be the primary");
            }
            if (!finishOnReplica()) {
                settleAsAbsent();
                return;
            }
        }
        decision.sentTo = Decision.NOWHERE;
        decision.settle(heuristic);
    }

    private void visit(Stop stop) throws Exception {
        if (stop.standing() != Standing.HOLDER) {
            if (PreparedBranches.include(stop.connection(), decision.id, false)) {
                alsoOn.put(stop.node(), stop.standing());
            }
        } else if (finishedOn.isEmpty() || !tour.findings().is(stop.node(), Finding.EQUAL)) {
            // Equals pass an outcome on to one another, and a second one would stop that.
            finishOn(stop);
        }
    }

    /**
     * A transaction manager takes "no such branch" to mean that the branch is finished. MariaDB and MySQL also give
     * that answer while the session that prepared it lives on, so it is believed only if the list agrees.
     */
    private void finishOn(Stop stop) throws Exception {
        PhysicalConnection connection = stop.connection();
        PreparingSession origin = decision.origin;
        String sessionId = origin != null && origin.isOn(stop) ? origin.sessionId() : null;
        boolean released =
                sessionId == null || connection.transactionRules().awaitRelease(connection.connection(), sessionId);
        // Some drivers also finish only branches that they have listed.
        boolean listed = PreparedBranches.include(connection, decision.id, true);
        if (!released && (listed || decision.outcome == Outcome.ROLLBACK)) {
            throw inDoubt("The branch's own session still holds it, or is still preparing it");
        }
        if (listed || tour.findings().nodes().isEmpty()) {
            send(stop, sessionId == null || sessionId.isEmpty());
        }
    }

    private void send(Stop stop, boolean mayBeHeld) throws Exception {
        int before = decision.sentTo;
        RecoveryRights.actAsOwner(
                stop.connection().connection(), stop.connection().transactionRules(), decision.id);
        decision.sentTo = stop.node();
        try {
            decision.outcome.send(stop.connection(), decision.id);
        } catch (XAException e) {
            if (e.errorCode == XAER_NOTA) {
                decision.sentTo = before;
                if (PreparedBranches.include(stop.connection(), decision.id, mayBeHeld)) {
                    throw XaErrors.of(XAER_RMFAIL, "The session that prepared the branch still holds it", e);
                }
                return;
            }
            if (!XaErrors.isHeuristic(e)) {
                throw e;
            }
            heuristic = XaErrors.of(e.errorCode, "The database had decided the branch already", pool.scrub(e));
        }
        finishedOn.add(stop.node());
    }

    /** To finish a replica's copy would stop its replication. So only a branch that began on the replica is finished there. */
    private boolean finishOnReplica() throws XAException {
        finishedOn.clear();
        for (int node : alsoOn.keySet()) {
            if (alsoOn.get(node) != Standing.REPLICA || !finishedOn.isEmpty()) {
                continue;
            }
            if (decision.beganOn(node) && !tour.findings().followsPrimary()) {
                tour.visit(node, this::finishOn);
            } else if (decision.origin == null && !decision.isSettled()) {
                finishIfItsOwn(node);
            }
        }
        return !finishedOn.isEmpty();
    }

    /** The primary does not have the branch. So a copy is gone once the replica has replayed all that the primary has done. */
    private void finishIfItsOwn(int replica) throws XAException {
        List<String> positions = new ArrayList<>();
        for (int node = 0; node < tour.findings().nodes().size(); node++) {
            if (tour.holds(node)) {
                tour.visit(
                        node,
                        stop -> positions.add(
                                ReplicaCatchUp.position(stop.connection().connection())));
            }
        }
        if (positions.isEmpty()) {
            throw inDoubt(
                    "The branch is on a replica, and can be finished only on its primary, which nodes does not list."
                            + " If a listed node is a primary that also replicates, name it with accept-primary");
        }
        tour.visit(replica, stop -> {
            for (String position : positions) {
                if (!ReplicaCatchUp.awaitReplayed(stop.connection().connection(), position)) {
                    throw inDoubt("The branch is only on a replica, which is not known to have caught up");
                }
            }
            if (stop.connection().link().reached().takesWrites()) {
                finishOn(stop);
            } else if (PreparedBranches.include(stop.connection(), decision.id, false)) {
                // No pool began it here. It dates from an earlier primary, whose successor never received it.
                alsoOn.put(replica, Standing.ABANDONED);
            }
        });
    }

    /** No node where an outcome counts has the branch. */
    private void settleAsAbsent() throws XAException {
        if (decision.isSettled()) {
            return;
        }
        Topology findings = tour.findings();
        PreparingSession origin = decision.origin;
        if (origin != null) {
            requireReached(origin.node(), findings);
        }
        boolean leftBehind = alsoOn.containsValue(Standing.ABANDONED);
        boolean failedOver = origin != null
                && findings.followsPrimary()
                && (!tour.holds(origin.node()) || pool.view().findings().isSuperseded(origin.server()));
        if (decision.outcome == Outcome.ROLLBACK) {
            decision.settle(origin != null || leftBehind ? null : unknown());
        } else if (decision.sentTo != Decision.NOWHERE && alsoOn.get(decision.sentTo) != Standing.ABANDONED) {
            decision.settle(null);
        } else {
            decision.sentTo = Decision.NOWHERE;
            decision.settle(leftBehind || failedOver ? reportLoss(pool, decision) : unknown());
        }
    }

    /** Only a primary has a successor that speaks for it. */
    private void requireReached(int origin, Topology findings) throws XAException {
        XAException failure = tour.missed().get(origin);
        if (failure != null && !findings.followsPrimary() && !findings.is(origin, Finding.ABANDONED)) {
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
