package io.bucketpool.rar.xa;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static javax.transaction.xa.XAException.XAER_RMFAIL;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.Setting;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.transaction.ReplicaCatchUp;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * One round of a pool's nodes, since a failover can move a branch to any of them. Each is visited on a connection outside the
 * buckets, so a scan works when the pool is exhausted or suspended, and holds nothing afterwards.
 *
 * <p>A server takes a branch that is not found to be finished, and forgets what it had decided. So "not found" may be said
 * only after {@link #requireComplete}.
 */
final class RecoveryScan {
    /** What a node's list of branches is worth. */
    enum NodeKind {
        /** The true primary, one of its equals, or a database of its own. An outcome there counts. */
        AUTHORITY,
        /** It lists nothing, or copies that its replication will finish. */
        REPLICA,
        /** It is on an abandoned timeline, so an outcome there settles nothing. */
        ABANDONED,
        /** It may yet turn out to be any of those. */
        UNBELIEVED
    }

    record Visit(String node, NodeKind kind, PhysicalConnection connection) {}

    private static final long HEARING_NANOS = SECONDS.toNanos(10);
    private static final long POLL_NANOS = MILLISECONDS.toNanos(10);

    private final JdbcPool pool;
    private final Map<String, NodeKind> reached = new LinkedHashMap<>();
    private final Map<String, XAException> missed = new LinkedHashMap<>();
    private Topology topology;
    private @Nullable XAException failureOnAuthority;

    /** Waits a little for a pool that has only just started, or has not been watching its nodes. */
    RecoveryScan(JdbcPool pool) {
        this.pool = pool;
        long start = System.nanoTime();
        while (Topology.hasNodes(pool.settings())
                && !pool.view().findings().hearNodes()
                && System.nanoTime() - start < HEARING_NANOS
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        this.topology = Topology.of(pool);
    }

    /** As it was when the last round ended. */
    Topology topology() {
        return topology;
    }

    /** Goes on past a node where the connect or the work fails. */
    void visitAll(Action<Visit, Exception> work) {
        for (String node : topology.names()) {
            try {
                visit(node, work);
            } catch (XAException e) {
                missed.put(node, e);
                if (reached.remove(node) == NodeKind.AUTHORITY) {
                    failureOnAuthority = e;
                }
            }
        }
        topology = Topology.of(pool);
        // A node is forgotten only once recovery can do without it.
        missed.keySet().retainAll(topology.names());
    }

    void visit(String node, Action<Visit, Exception> work) throws XAException {
        try (UnpooledConnection<PhysicalConnection> unpooled = pool.connectUnpooled(node)) {
            PhysicalConnection connection = unpooled.connection();
            // One thread recovers for the whole server, and a silent database must not keep it.
            long timeout = pool.pool().settings().millis(Setting.BORROW_TIMEOUT_MILLIS);
            connection.link().limitSilence(Duration.ofMillis(Math.max(timeout, 10_000)));
            connection.connection().setAutoCommit(true);
            // This comes first, or a promotion in between would vouch for a replica's list.
            NodeKind kind = kindOf(connection);
            if (connection.link().reached().isEqual() && topology.replicasHaveBranches()) {
                ReplicaCatchUp.keepUpWithGroup(connection.connection());
            }
            reached.put(node, kind);
            work.on(new Visit(node, kind, connection));
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // RMFAIL makes the transaction manager keep its record and come back.
            int code = e instanceof XAException error && XaErrors.tellsOutcome(error) ? error.errorCode : XAER_RMFAIL;
            throw XaErrors.of(code, failed(), pool.scrub(e));
        }
    }

    /** Whether a node was an authority at its visit, and no failover has come since. */
    boolean isAuthority(String node) {
        return reached.get(node) == NodeKind.AUTHORITY && (topology.areIndependent() || topology.isBelieved(node));
    }

    /** The nodes that could not be visited, each with its failure. */
    Map<String, XAException> missed() {
        return missed;
    }

    /** Whether recovery can do without a node that it has missed. */
    boolean canSpare(String node) {
        return canSpare(node, reached.keySet().stream().anyMatch(this::isAuthority));
    }

    /** Throws unless every branch that could still commit was on a list that this scan has read. */
    void requireComplete() throws XAException {
        if (failureOnAuthority != null) {
            throw failureOnAuthority;
        }
        boolean metAuthority = reached.keySet().stream().anyMatch(this::isAuthority);
        for (Map.Entry<String, XAException> miss : missed.entrySet()) {
            if (reached.isEmpty() || !canSpare(miss.getKey(), metAuthority)) {
                // A refused login comes first, since the caller must then wait longer before it tries again.
                throw missed.values().stream()
                        .filter(pool::isRefusal)
                        .findFirst()
                        .orElse(miss.getValue());
            }
        }
        if (!metAuthority && !topology.needsNoPrimary() && !hasReadAllThatStandIn()) {
            String nodes = topology.nodes().stream().map(RecoveryScan::describe).collect(Collectors.joining("; "));
            throw XaErrors.of(XAER_RMFAIL, failed() + ": only the true primary knows its branches, and " + nodes, null);
        }
    }

    /** Read-only servers may serve though they are not known as replicas. If each has listed its branches, none is missing. */
    private boolean hasReadAllThatStandIn() {
        return missed.isEmpty()
                && (topology.replicasHaveBranches() || !reached.containsValue(NodeKind.REPLICA))
                && reached.keySet().stream().noneMatch(topology::isBelieved)
                && reached.keySet().stream().anyMatch(node -> topology.isIn(node, NodeSnapshot.State.SERVING));
    }

    private boolean canSpare(String node, boolean metAuthority) {
        if (topology.areIndependent() && !topology.onlyReads()) {
            return topology.wasReplica(node) && !topology.replicasHaveBranches();
        }
        return metAuthority || topology.needsNoPrimary();
    }

    private NodeKind kindOf(PhysicalConnection connection) throws Exception {
        if (!topology.hasNodes() || pool.isOnTruePrimary(connection)) {
            return NodeKind.AUTHORITY;
        }
        if (!topology.areIndependent() && Topology.of(pool).is(connection.node(), Finding.ABANDONED)) {
            return NodeKind.ABANDONED;
        }
        Role role = connection.link().reached().role();
        // A read-only MariaDB or MySQL server may be a replica that has only been stopped.
        if (role == Role.REPLICA || (role == Role.READ_ONLY && topology.replicasHaveBranches())) {
            return NodeKind.REPLICA;
        }
        return topology.areIndependent() ? NodeKind.AUTHORITY : NodeKind.UNBELIEVED;
    }

    private static String describe(NodeSnapshot node) {
        return node.name() + " is " + node.state() + ", " + node.role()
                + (node.reason().isEmpty() ? "" : " (" + node.reason() + ")");
    }

    private String failed() {
        return "Recovery failed on pool " + SafeText.value(pool.pool().name());
    }
}
