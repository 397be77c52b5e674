package io.bucketpool.rar;

import static java.util.Objects.requireNonNull;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_RMFAIL;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.text.Shown;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.PhysicalConnection;
import java.sql.SQLException;
import javax.transaction.xa.XAException;

/**
 * One call of {@link Recovery} on its way round a pool's nodes, since a failover can move a branch to any of them.
 *
 * <p>A server takes a branch that is not found to be finished, and forgets what it had decided. So "not found" is said
 * only if every node was reached, and one of them was in a position to know.
 */
final class Tour {
    private final JdbcPool pool;
    private final Cluster cluster;
    private boolean atReplica;
    private boolean metPrimary;

    Tour(JdbcPool pool) {
        this.pool = pool;
        this.cluster = pool.settings().cluster();
    }

    int size() {
        return cluster.orOneUnnamed().size();
    }

    /** Call this before asking a node for its branches, or a promotion in between would vouch for a replica's list. */
    void arrive(PhysicalConnection connection) throws SQLException {
        atReplica = !cluster.nodes().isEmpty() && connection.transactionRules().isReplica(connection.connection());
        metPrimary |= !atReplica;
    }

    /** Takes a step on each node. It must work on one, and must not fail on the pool's primary. */
    void onEachNode(Action<Integer, XAException> step) throws XAException {
        boolean done = false;
        XAException failure = null;
        for (int node = 0; node < size(); node++) {
            try {
                step.on(node);
                done = true;
            } catch (XAException e) {
                boolean unknown = e.errorCode == XAER_NOTA;
                if (!unknown && (XaErrors.isVerdict(e) || isOwnPrimary(node))) {
                    throw e;
                }
                failure = failure == null || !unknown ? e : failure;
            }
        }
        if (!done) {
            if (requireNonNull(failure).errorCode == XAER_NOTA) {
                requirePrimary();
            }
            throw failure;
        }
    }

    /** Refuses to act on a node of a cluster that does not list the branch, or may list only a copy. */
    void requireOwner(boolean listed, boolean isOrigin) throws XAException {
        if (!listed && !cluster.nodes().isEmpty()) {
            throw XaErrors.of(XAER_NOTA, "No node has the branch", null);
        }
        // Only a pool that is lent replicas begins a branch on one.
        if (atReplica && (!isOrigin || wantsPrimary())) {
            throw XaErrors.of(XAER_RMFAIL, "The branch is on a replica, and can be finished only on a primary", null);
        }
    }

    void requirePrimary() throws XAException {
        if (wantsPrimary() && !metPrimary) {
            throw XaErrors.of(
                    XAER_RMFAIL,
                    "No node of pool " + Shown.value(pool.pool().name()) + " is a primary, so none knows its branches",
                    null);
        }
    }

    /** An old primary that has come back may finish its own copy of a branch, which settles nothing. */
    private boolean isOwnPrimary(int index) {
        return wantsPrimary() && pool.pool().snapshot().nodes().get(index).state() == NodeSnapshot.State.SERVING;
    }

    private boolean wantsPrimary() {
        return cluster.role() == Cluster.Wanted.PRIMARY;
    }
}
