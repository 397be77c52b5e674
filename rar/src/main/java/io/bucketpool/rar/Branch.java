package io.bucketpool.rar;

import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;

import io.bucketpool.jdbc.internal.JdbcPool;
import java.sql.SQLException;
import java.util.Arrays;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One XA branch on its own connection. The tenancy's lock is held for each step.
 *
 * <p>The connection serves this branch alone until it is complete. So the driver sees one {@code start}, and one {@code
 * end} just before the outcome; suspending, resuming and joining, which drivers support poorly, never reach it.
 */
final class Branch extends Enlistment {
    private final JdbcPool pool;
    private final Xid xid;
    private volatile boolean failed;

    /** The database may hold the branch as prepared, and will until it is told the outcome. */
    private volatile boolean inDoubt;

    /** The outcome went out on the branch's own connection, and may have arrived. */
    private volatile boolean outcomeSent;

    private interface Call {
        void on(XAResource driver) throws XAException;
    }

    Branch(JdbcPool pool, Xid xid) {
        this.pool = pool;
        this.xid = xid;
    }

    /** Servers wrap and copy ids, so only their contents can be compared. */
    static boolean same(Xid one, Xid other) {
        return one.getFormatId() == other.getFormatId()
                && Arrays.equals(one.getGlobalTransactionId(), other.getGlobalTransactionId())
                && Arrays.equals(one.getBranchQualifier(), other.getBranchQualifier());
    }

    boolean is(Xid other) {
        return same(xid, other);
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    boolean wasOutcomeSent() {
        return outcomeSent;
    }

    void markFailed() {
        failed = true;
    }

    @Override
    void begin(ShellSession joined) throws SQLException {
        try {
            joined.physical().xaResource().start(xid, XAResource.TMNOFLAGS);
        } catch (XAException e) {
            joined.retire();
            throw new SQLException("The XA branch could not be started", "25000", pool.scrub(e));
        }
    }

    /** The driver still believes in the branch, so its connection must not be lent again. */
    @Override
    void abandon() {
        if (session != null) {
            session.retire();
        }
    }

    /** Leaves the branch {@linkplain #isInDoubt in doubt} unless it had nothing to commit. */
    void prepare() throws XAException {
        ShellSession work = readyToCommit();
        if (work == null) {
            return;
        }
        setInDoubt(work, true);
        try {
            call(work, driver -> {
                driver.end(xid, XAResource.TMSUCCESS);
                setInDoubt(work, driver.prepare(xid) == XAResource.XA_OK);
            });
        } catch (XAException e) {
            inDoubt = !XaErrors.isRollback(e);
            throw failure(e, "prepared");
        }
    }

    void commitInOnePhase() throws XAException {
        ShellSession work = readyToCommit();
        if (work == null) {
            return;
        }
        try {
            call(work, driver -> {
                driver.end(xid, XAResource.TMSUCCESS);
                driver.commit(xid, true);
            });
        } catch (XAException e) {
            throw failure(e, "committed");
        }
    }

    /** If the branch is still in doubt afterwards, its connection is gone and another must finish it. */
    void commitPrepared() throws XAException {
        finishPrepared(driver -> driver.commit(xid, false));
    }

    /** As {@link #commitPrepared}. A branch that was never prepared ends with its connection, if not before. */
    void rollback() throws XAException {
        ShellSession work = session;
        if (inDoubt) {
            finishPrepared(driver -> driver.rollback(xid));
        } else if (work != null) {
            work.rollBack(() -> call(work, this::endAndRollBack));
        }
    }

    private void endAndRollBack(XAResource driver) throws XAException {
        // Not TMFAIL, which drivers may answer with an error even though nothing is wrong with the connection.
        driver.end(xid, XAResource.TMSUCCESS);
        driver.rollback(xid);
    }

    private void finishPrepared(Call outcome) throws XAException {
        ShellSession work = session;
        if (work == null || !work.isOpen()) {
            return;
        }
        try {
            outcomeSent = true;
            call(work, outcome);
            setInDoubt(work, false);
        } catch (XAException e) {
            if (XaErrors.isVerdict(e)) {
                inDoubt = false;
                throw XaErrors.of(e.errorCode, "The database had decided the branch already", pool.scrub(e));
            }
        }
    }

    /** Returns the session, or null if there was no work. */
    private @Nullable ShellSession readyToCommit() throws XAException {
        ShellSession work = session;
        try {
            if (failed) {
                throw new SQLException("The branch was ended as failed");
            }
            if (work != null) {
                work.readyToCommit();
            }
            return work;
        } catch (SQLException e) {
            rollback();
            throw XaErrors.of(XA_RBROLLBACK, "The branch has been rolled back", pool.scrub(e));
        }
    }

    private void setInDoubt(ShellSession work, boolean value) {
        inDoubt = value;
        work.physical().setPrepared(value);
    }

    private XAException failure(XAException cause, String step) {
        return XaErrors.of(XaErrors.codeFor(cause), "The branch could not be " + step, pool.scrub(cause));
    }

    /** After any failure the driver's idea of the branch is unknown, so the connection is discarded. */
    private static void call(ShellSession work, Call call) throws XAException {
        try {
            call.on(work.physical().xaResource());
        } catch (XAException | SQLException | RuntimeException e) {
            work.failed(new SQLException(e));
            work.discard();
            throw e instanceof XAException own ? own : XaErrors.of(XAER_RMFAIL, "The driver failed", e);
        }
    }
}
