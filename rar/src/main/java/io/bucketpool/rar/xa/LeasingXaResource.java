package io.bucketpool.rar.xa;

import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_OUTSIDE;
import static javax.transaction.xa.XAException.XAER_RMERR;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.rar.lease.LeaseScope;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A managed connection's XA resource. Its present {@link Branch} is completed on that branch's own connection, and any
 * other id through {@link Recovery}.
 *
 * <p>It must not be serializable: WildFly would try to write it into its transaction log.
 */
public final class LeasingXaResource implements XAResource {
    private final LeaseScope scope;
    private final JdbcPool pool;
    private final Recovery recovery;

    /**
     * Kept through a cleanup or a destroy, since servers go on to complete a branch on a managed connection that they
     * discarded.
     */
    private volatile @Nullable Branch latest;

    private volatile int timeoutSeconds;

    public LeasingXaResource(LeaseScope scope, JdbcPool pool, Recovery recovery) {
        this.scope = scope;
        this.pool = pool;
        this.recovery = recovery;
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        Branch known = find(xid);
        if (known != null && scope.isEnlisted(known)) {
            return;
        }
        if (flags != TMNOFLAGS) {
            throw XaErrors.of(XAER_NOTA, "There is no such branch to join or resume", null);
        }
        Branch branch = new Branch(pool, recovery, xid, timeoutSeconds);
        try {
            scope.enlist(branch);
            latest = branch;
        } catch (SQLException e) {
            boolean inAnotherTransaction = "25001".equals(e.getSQLState());
            throw XaErrors.of(inAnotherTransaction ? XAER_OUTSIDE : XAER_RMERR, "The branch could not be started", e);
        }
    }

    @Override
    public void end(Xid xid, int flags) {
        Branch branch = find(xid);
        if (branch != null && flags == TMFAIL) {
            branch.markFailed();
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        Branch branch = require(xid);
        scope.advance(branch, branch::prepare, () -> !branch.isInDoubt());
        return branch.isInDoubt() ? XA_OK : XA_RDONLY;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        Branch branch = onePhase ? require(xid) : find(xid);
        if (branch != null && onePhase) {
            scope.commit(branch, branch::commitInOnePhase);
        } else if (branch == null || !branch.isInDoubt()) {
            recovery.finish(new Decision(BranchId.of(xid), Outcome.COMMIT, null));
        } else {
            scope.commit(branch, branch::commitPrepared);
            finishElsewhere(branch, Outcome.COMMIT);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        Branch branch = find(xid);
        if (branch == null) {
            recovery.finish(new Decision(BranchId.of(xid), Outcome.ROLLBACK, null));
        } else {
            scope.rollBack(branch, branch::rollback);
            finishElsewhere(branch, Outcome.ROLLBACK);
        }
    }

    /** The whole list comes at the start of a scan. */
    @Override
    public Xid[] recover(int flags) throws XAException {
        return (flags & TMSTARTRSCAN) == 0 ? new Xid[0] : recovery.listInDoubt().toArray(new Xid[0]);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        recovery.forget(BranchId.of(xid));
    }

    /** Two managed connections would otherwise be joined in one branch, which cannot span two connections. */
    @Override
    public boolean isSameRM(XAResource other) {
        return this == other;
    }

    @Override
    public int getTransactionTimeout() {
        return timeoutSeconds;
    }

    /** The next branch passes it on, so that a database which can will end that branch if the server is lost. */
    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        if (seconds < 0) {
            throw XaErrors.of(XAException.XAER_INVAL, "The timeout must not be negative, but is " + seconds, null);
        }
        timeoutSeconds = seconds;
        return true;
    }

    /** Servers log this. */
    @Override
    public String toString() {
        return "Bucketpool XA resource " + SafeText.value(pool.pool().name());
    }

    private void finishElsewhere(Branch branch, Outcome outcome) throws XAException {
        if (branch.isInDoubt()) {
            recovery.finish(branch.decided(outcome));
        }
    }

    private @Nullable Branch find(Xid xid) {
        Branch branch = latest;
        return branch != null && branch.is(xid) ? branch : null;
    }

    private Branch require(Xid xid) throws XAException {
        Branch branch = find(xid);
        if (branch == null) {
            throw XaErrors.of(XAER_NOTA, "The branch was not started on this resource", null);
        }
        return branch;
    }
}
