package io.bucketpool.rar.xa;

import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XA_HEURCOM;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.rar.server.ServerQuirks;
import io.bucketpool.rar.xa.RecoveryScan.NodeKind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Finds and finishes one pool's prepared branches that have lost their connection, or whose node has lost its place. */
public final class Recovery {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final long RETRY_MILLIS = 2_000;

    /** A branch that is only passing through its two phases is gone by the second look. */
    private static final long SECOND_LOOK_MILLIS = 3_000;

    /** More logins with a wrong password would soon lock the account. */
    private static final long RETRY_LOGIN_MILLIS = 60_000;

    private final JdbcPool pool;
    private final ServerQuirks quirks;

    /** Stays empty unless the pool has nodes. */
    private final Decisions decisions = new Decisions();

    private @Nullable FailoverRecovery failover;
    private @Nullable Departures departures;

    public Recovery(JdbcPool pool, ServerQuirks quirks) {
        this.pool = pool;
        this.quirks = quirks;
    }

    public synchronized void start() {
        if (hasNodes() && pool.settings().isXa()) {
            failover = new FailoverRecovery(pool, decisions);
            departures = pool.settings().cluster().file() == null ? null : new Departures(pool, decisions);
            decisions.share();
        }
    }

    public synchronized void stop() {
        decisions.withdraw();
        if (failover != null) {
            failover.stop();
        }
        if (departures != null) {
            departures.stop();
        }
    }

    public boolean hasNodes() {
        return Topology.hasNodes(pool.settings());
    }

    /** Whether the pool knows that its first node is not the true primary. */
    public boolean hasLeftFirstNode() {
        Topology topology = Topology.of(pool);
        String first = topology.names().get(0);
        return !topology.areIndependent()
                && (topology.is(first, Finding.ABANDONED) || topology.is(first, Finding.DISPUTED));
    }

    /** Whether it still needs a node that has left {@code nodesFile}, of which a new pool would know nothing. */
    public boolean keepsFormerNodes() {
        return pool.view().findings().departures.stream()
                .anyMatch(departure -> !departure.keptBecause().isEmpty());
    }

    /** Counts the branches that stay in doubt for a few seconds. */
    public int countInDoubt() throws XAException, InterruptedException {
        List<BranchId> first = listAll().stream().map(BranchId::of).toList();
        if (first.isEmpty()) {
            return 0;
        }
        Thread.sleep(SECOND_LOOK_MILLIS);
        return (int)
                listAll().stream().map(BranchId::of).filter(first::contains).count();
    }

    /**
     * Where the server would never ask again, this waits for the database. It waits on after the pool has closed, or a
     * shutdown would make the server forget what it had decided. It does not wait for a missing grant, since the pool prepares
     * no branch without it, and waiting would stop the server's other XA transactions.
     */
    List<Xid> listInDoubt() throws XAException {
        for (boolean first = true; ; first = false) {
            try {
                return listAll();
            } catch (XAException e) {
                if (!quirks.trustsFailedScan()) {
                    throw e;
                }
                if (PreparedBranches.isMissingGrant(e)) {
                    LOG.log(
                            Level.ERROR,
                            e.getMessage()
                                    + ". The pool prepares no branch without that. If one is in doubt from earlier, finish it"
                                    + " by hand before you give the grant, since the server will now forget its decision");
                    throw e;
                }
                if (first) {
                    LOG.log(
                            Level.WARNING,
                            "Recovery waits for the database of pool "
                                    + SafeText.value(pool.pool().name())
                                    + ", and the server's XA transactions wait for recovery",
                            e);
                }
                pause(e);
            }
        }
    }

    /** Carries out what the server has decided, and throws unless the branch has ended so. */
    void finish(Decision asked) throws XAException {
        Decision decision = enter(asked);
        synchronized (decision) {
            try {
                if (!decision.isSettled() || decision.told) {
                    CompletionAttempt.attempt(pool, decision);
                }
            } finally {
                decisions.markNews();
            }
            decision.told = true;
            XAException error = decision.error();
            if (decision.outcome == asked.outcome && error != null) {
                throw error;
            }
            if (decision.outcome != asked.outcome && error == null) {
                throw XaErrors.of(XA_HEURCOM, "The server had committed the branch before the failover", null);
            }
        }
    }

    /** For a branch whose prepare was not answered, which no server can commit and not every one rolls back. */
    void rollBackLater(BranchId id, @Nullable PreparingSession session) {
        enter(new Decision(id, Outcome.ROLLBACK, session));
        decisions.markNews();
    }

    /** Notes that a branch was finished on its own connection. */
    void finished(BranchId id, Outcome outcome, PhysicalConnection connection) {
        if (hasNodes()) {
            decisions.addCarriedOut(id, outcome);
            if (isSuperseded(connection) || !pool.view().isLending(connection.node())) {
                decisions.markNews();
            }
        }
    }

    /** Whether the pool has left a connection's server for another primary, so that nothing that ends there would count. */
    boolean hasLeft(PhysicalConnection connection) {
        String node = connection.node();
        if (!hasNodes() || connection.link().reached().readOnly()) {
            return false;
        }
        boolean superseded = isSuperseded(connection);
        if (!superseded && pool.view().isLending(node)) {
            return false;
        }
        Topology topology = Topology.of(pool);
        return topology.followsPrimary() && (superseded || !topology.isBelieved(node));
    }

    void forget(BranchId id) throws XAException {
        List<String> forgottenOn = new ArrayList<>();
        RecoveryScan scan = new RecoveryScan(pool);
        scan.visitAll(visit -> {
            if (visit.kind() == NodeKind.AUTHORITY
                    && (PreparedBranches.include(visit.connection(), id, true) || !hasNodes())) {
                visit.connection().xaResource().forget(id);
                forgottenOn.add(visit.node());
            }
        });
        if (forgottenOn.isEmpty()) {
            scan.requireComplete();
            // An error that the pool raised by itself left nothing in the database.
            if (Decisions.ofAnyPool(id).isEmpty()) {
                throw XaErrors.of(XAER_NOTA, "No node has the branch", null);
            }
        }
    }

    /** An earlier decision stands, unless it was a rollback, which a server also gives to a branch that it does not know. */
    private synchronized Decision enter(Decision asked) {
        Decision earlier = Decisions.ofAnyPool(asked.id).orElse(null);
        if (earlier != null && (earlier.outcome == Outcome.COMMIT || asked.outcome == Outcome.ROLLBACK)) {
            return earlier;
        }
        if (hasNodes()) {
            decisions.add(asked);
        }
        return asked;
    }

    private List<Xid> listAll() throws XAException {
        Map<BranchId, Xid> all = new LinkedHashMap<>();
        List<Xid> copies = new ArrayList<>();
        RecoveryScan scan = new RecoveryScan(pool);
        scan.visitAll(visit -> {
            List<Xid> listed = PreparedBranches.on(visit.connection()).stream()
                    .filter(xid -> visit.kind() == NodeKind.AUTHORITY || !isSettled(xid))
                    .toList();
            NodeReport report = visit.connection().link().reached();
            if (report.role() == Role.REPLICA
                    && visit.kind() != NodeKind.AUTHORITY
                    && (!report.takesWrites() || scan.topology().onlyReads())) {
                copies.addAll(listed);
            } else {
                listed.forEach(xid -> all.putIfAbsent(BranchId.of(xid), xid));
            }
        });
        scan.requireComplete();
        // With no primary, the server would bring another pool's branch to this one, which could never finish it.
        if (!scan.topology().needsNoPrimary()) {
            copies.forEach(xid -> all.putIfAbsent(BranchId.of(xid), xid));
        }
        decisions.open().stream().filter(Decision::isAwaited).forEach(owed -> all.putIfAbsent(owed.id, owed.id));
        return List.copyOf(all.values());
    }

    /** Its node may still be the true primary, since a name can move. */
    private boolean isSuperseded(PhysicalConnection connection) {
        return pool.view().findings().isSuperseded(connection.link().reached());
    }

    private static boolean isSettled(Xid xid) {
        return Decisions.ofAnyPool(BranchId.of(xid)).filter(Decision::isSettled).isPresent();
    }

    private void pause(XAException ifInterrupted) throws XAException {
        try {
            Thread.sleep(pool.isRefusal(ifInterrupted) ? RETRY_LOGIN_MILLIS : RETRY_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ifInterrupted;
        }
    }
}
