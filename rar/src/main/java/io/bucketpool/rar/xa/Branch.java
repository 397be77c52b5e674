package io.bucketpool.rar.xa;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAResource.XA_OK;

import io.bucketpool.internal.function.Action;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import io.bucketpool.rar.lease.Enlistment;
import io.bucketpool.rar.lease.TransactionalLease;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One XA branch on its own connection. The scope's lock is held for each step.
 *
 * <p>The connection serves this branch alone until it is complete. So the driver sees one {@code start}, and one {@code
 * end} just before the outcome; suspending, resuming and joining, which drivers support poorly, never reach it.
 */
final class Branch extends Enlistment {
    /** An outcome this soon after the prepare needs no ping first, since nobody can have decided the branch by hand. */
    private static final long UNDISTURBED_NANOS = MILLISECONDS.toNanos(5);

    private final JdbcPool pool;
    private final Recovery recovery;
    private final Xid xid;
    private final BranchId id;
    private final int timeoutSeconds;
    private volatile boolean failed;

    /** The database may hold the branch as prepared, and will until it is told the outcome. */
    private volatile boolean inDoubt;

    /** The database may have no trace of the branch for a good reason: the outcome has reached it, or it only read. */
    private volatile boolean mayBeGone;

    /** The driver has been told that the branch's work is over, which it must hear only once. */
    private volatile boolean ended;

    private volatile long preparedAt;

    Branch(JdbcPool pool, Recovery recovery, Xid xid, int timeoutSeconds) {
        this.timeoutSeconds = timeoutSeconds;
        this.pool = pool;
        this.recovery = recovery;
        this.xid = xid;
        this.id = BranchId.of(xid);
    }

    boolean is(Xid other) {
        return id.equals(BranchId.of(other));
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    /** For {@link Recovery}, if the branch is still in doubt when its own connection can do no more. */
    Decision decided(Outcome outcome) {
        PreparingSession session = session();
        Decision decision = new Decision(id, outcome, session);
        if (mayBeGone && session != null) {
            decision.sentTo = session.node();
        }
        return decision;
    }

    void markFailed() {
        failed = true;
    }

    @Override
    protected void begin(TransactionalLease joined) throws SQLException {
        try {
            joined.physical().reachDriver();
            XAResource driver = joined.physical().xaResource();
            passTimeoutOn(driver);
            driver.start(xid, XAResource.TMNOFLAGS);
        } catch (XAException e) {
            joined.retire();
            throw new SQLException("The XA branch could not be started", "25000", pool.scrub(e));
        }
    }

    /** The driver still believes in the branch, so its connection must not be lent again. */
    @Override
    protected void abandon() {
        if (lease != null) {
            lease.retire();
        }
    }

    /** Leaves the branch {@linkplain #isInDoubt in doubt} unless it had nothing to commit. */
    void prepare() throws XAException {
        TransactionalLease work = endWork(true);
        if (work == null) {
            return;
        }
        setInDoubt(work, true);
        try {
            decide(work, "prepared", driver -> setInDoubt(work, driver.prepare(xid) == XA_OK || mayBePrepared(driver)));
            preparedAt = System.nanoTime();
        } catch (XAException e) {
            inDoubt = !XaErrors.isRollback(e);
            if (inDoubt) {
                recovery.rollBackLater(id, session());
            }
            throw e;
        }
    }

    void commitInOnePhase() throws XAException {
        TransactionalLease work = endWork(false);
        if (work != null) {
            decide(work, "committed", driver -> work.endBranch(() -> driver.commit(xid, true)));
        }
    }

    /** If the branch is still in doubt afterwards, its connection is gone and another must finish it. */
    void commitPrepared() throws XAException {
        finishPrepared(Outcome.COMMIT);
    }

    /** As {@link #commitPrepared}. A branch that was never prepared ends with its connection, if not before. */
    void rollback() throws XAException {
        TransactionalLease work = lease;
        if (inDoubt) {
            finishPrepared(Outcome.ROLLBACK);
        } else if (work != null && !ended) {
            ended = true;
            work.rollBack(() -> call(work, driver -> work.endBranch(() -> endAndRollBack(driver))));
        }
    }

    private @Nullable PreparingSession session() {
        TransactionalLease work = lease;
        if (work == null) {
            return null;
        }
        PhysicalConnection connection = work.physical();
        return new PreparingSession(pool, connection.node(), connection.link().reached(), connection.remoteId());
    }

    private void passTimeoutOn(XAResource driver) {
        try {
            driver.setTransactionTimeout(timeoutSeconds);
        } catch (XAException unsupported) {
            // Then the server's timeout is the only one.
        }
    }

    private void endAndRollBack(XAResource driver) throws XAException {
        // Not TMFAIL, which drivers may answer with an error even though nothing is wrong with the connection.
        driver.end(xid, XAResource.TMSUCCESS);
        driver.rollback(xid);
    }

    /**
     * Checks a read-only vote against the database's list. PostgreSQL's driver gives that vote for any connection that
     * is marked read-only, though it has prepared the branch, writes and all.
     */
    private boolean mayBePrepared(XAResource driver) {
        try {
            return PreparedBranches.include(driver, id);
        } catch (XAException notAllowedToList) {
            mayBeGone = true;
            return true;
        }
    }

    private void finishPrepared(Outcome outcome) throws XAException {
        TransactionalLease work = lease;
        if (work == null || !work.isOpen()) {
            return;
        }
        PhysicalConnection connection = work.physical();
        if (recovery.hasLeft(connection)) {
            work.discard();
            return;
        }
        if (!isStillConnected(work)) {
            work.markBroken();
            work.discard();
            return;
        }
        try {
            call(work, driver -> work.endBranch(() -> send(outcome, connection)));
            setInDoubt(work, false);
            recovery.finished(id, outcome, connection);
        } catch (XAException e) {
            if (XaErrors.isHeuristic(e)) {
                inDoubt = false;
                throw XaErrors.of(e.errorCode, "The database had decided the branch already", pool.scrub(e));
            }
            // Unless the database said that it has no such branch, the outcome may have taken effect.
            mayBeGone |= !XaErrors.isUnknownBranch(e);
        }
    }

    /** A driver whose read-only vote could not be checked may really have forgotten the branch. */
    private void send(Outcome outcome, PhysicalConnection connection) throws Exception {
        try {
            outcome.send(connection, xid);
        } catch (XAException e) {
            if (!mayBeGone || !XaErrors.isUnknownBranch(e)) {
                throw e;
            }
        }
    }

    /**
     * An outcome that is sent on a dead connection looks like one whose answer was lost. If someone had meanwhile
     * rolled the branch back by hand, its absence would then pass for a commit.
     */
    private boolean isStillConnected(TransactionalLease work) {
        try {
            return System.nanoTime() - preparedAt < UNDISTURBED_NANOS
                    || work.physical().connection().isValid(TransactionRules.ANSWER_SECONDS);
        } catch (SQLException e) {
            return false;
        }
    }

    /** Returns the lease, or null if there was no work. A failure is a certain rollback, as no commit was sent. */
    private @Nullable TransactionalLease endWork(boolean toPrepare) throws XAException {
        TransactionalLease work = lease;
        try {
            if (failed) {
                throw new SQLException("The branch was ended as failed");
            }
            if (work != null) {
                if (recovery.hasLeft(work.physical())) {
                    throw new SQLException("The branch's node is no longer the primary");
                }
                work.physical().link().callDirectly(() -> {
                    work.readyToCommit();
                    if (toPrepare) {
                        pool.requireRecoverable(work.physical());
                    }
                });
                call(work, driver -> driver.end(xid, XAResource.TMSUCCESS));
                ended = true;
            }
            return work;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            rollback();
            throw XaErrors.of(XA_RBROLLBACK, "The branch has been rolled back", pool.scrub(e));
        }
    }

    /** Sends a prepare or a one-phase commit. A failure is a rollback only if that is certain. */
    private void decide(TransactionalLease work, String step, Action<XAResource, Exception> call) throws XAException {
        try {
            callDriver(work, call);
        } catch (Exception e) {
            int code = work.physical().wasRolledBackAtCommit(e) ? XA_RBROLLBACK : XAER_RMFAIL;
            discardAfter(work, e);
            throw XaErrors.of(
                    e instanceof XAException own && XaErrors.tellsOutcome(own) ? own.errorCode : code,
                    "The branch could not be " + step,
                    pool.scrub(e));
        }
    }

    private void setInDoubt(TransactionalLease work, boolean value) {
        inDoubt = value;
        work.physical().setPrepared(value);
    }

    private void call(TransactionalLease work, Action<XAResource, Exception> call) throws XAException {
        try {
            callDriver(work, call);
        } catch (Exception e) {
            discardAfter(work, e);
            throw e instanceof XAException own ? own : XaErrors.of(XAER_RMFAIL, "The driver failed", e);
        }
    }

    private static void callDriver(TransactionalLease work, Action<XAResource, Exception> call) throws Exception {
        work.physical().link().callDirectly(() -> call.on(work.physical().xaResource()));
    }

    /** After any failure the driver's idea of the branch is unknown, so the connection is not lent again. */
    private static void discardAfter(TransactionalLease work, Exception failure) {
        work.failed(new SQLException(failure));
        work.discard();
    }
}
