package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.physical.CallGate;
import io.bucketpool.jdbc.internal.physical.ConnectionProperty;
import io.bucketpool.jdbc.internal.physical.Mode;
import io.bucketpool.jdbc.internal.physical.Modes;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.physical.WorkRecorder;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.Traits;
import io.bucketpool.jdbc.internal.transaction.TransactionWatch;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lease, as its handles see it: a {@code PlainHandle} or a {@code SharedLease}. It judges their errors, and follows their
 * transactions.
 */
public abstract class GuardedLease extends CallGate<PhysicalConnection> {

    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    /** How long a call may outlast the close of its connection, before that is aborted. */
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(5);

    private final PhysicalConnection physical;

    GuardedLease(Lender<PhysicalConnection> lender) throws BorrowException, InterruptedException, SQLException {
        super(lender);
        try {
            this.physical = connection();
        } catch (IllegalStateException alreadyOver) {
            throw aborted();
        }
    }

    public final PhysicalConnection physical() {
        return physical;
    }

    /**
     * Refuses all further calls. The connection is returned now, or once the calls in flight have ended. Their statements
     * are cancelled, since a watchdog that closes a connection means its work to stop.
     */
    @Override
    public final void close() {
        if (!closeGate()) {
            return;
        }
        if (callsInFlight() == 0) {
            super.close();
        } else {
            returnAfterCalls();
        }
    }

    /** Learns from a driver's error whether the connection may be lent again, and returns the error to throw. */
    public final SQLException failed(SQLException error) {
        if (physical.isSilent()) {
            judge(error);
            return new SQLNonTransientConnectionException(
                    "The call was ended, since the database was out of reach for silenceTimeoutMillis."
                            + " If it was to commit anything, the outcome is unknown",
                    "08007",
                    physical.secrets().scrub(error));
        }
        // Any other error is the application's own business, and keeps the driver's class and words.
        return judge(error) ? physical.secrets().scrub(error) : error;
    }

    /** Marks the connection as any kind of error demands, and returns whether the error was fatal. */
    final boolean judge(Throwable error) {
        boolean fatal = physical.isFatal(error);
        physical.recorder.callFailed();
        tellTransaction(error, fatal);
        if (fatal) {
            markBroken();
            return true;
        }
        if (!physical.readOnly().isMeant() && Errors.anyMatch(error, physical.dialect()::isReadOnlyRefusal)) {
            physical.refusedWrite();
            retireBecause("the database refused a write as read-only");
        }
        return false;
    }

    /** A property is marked before its setter runs, since one that fails may have done half its work. */
    final void beforeChange(ConnectionProperty property) {
        physical.changed(property);
    }

    final void afterChange(ConnectionProperty property) {
        if (!physical.canRestore(property)) {
            retireBecause("the driver cannot restore the connection's " + property);
        }
    }

    /** Has the connection replaced on return, and tells operators why if that keeps happening. */
    private void retireBecause(String reason) {
        if (isStillLent()) {
            physical.retireBecause(reason);
            retire();
        }
    }

    /** Commits or rolls back. If no other call runs beside this one or follows it, the reset has nothing to roll back. */
    final <E extends Exception> void endTransaction(int ownCalls, Step<E> end) throws E {
        WorkRecorder recorder = physical.recorder;
        recorder.setEndedLast(true);
        boolean sure = callsInFlight() == ownCalls && !physical.mayMissTransaction();
        boolean ended = false;
        try {
            end.run();
            recorder.transactionEnded();
            ended = true;
        } finally {
            if (!sure || !ended) {
                recorder.setEndedLast(false);
            }
        }
    }

    /** For a caller that has entered, and must {@link #exitStatement}. */
    final void beginStatement(Traits statement, boolean batch, LiveSettings settings) throws SQLException {
        boolean enlisted = isEnlisted();
        if (statement.endsTransaction()) {
            refuseIfEnlisted("A statement that ends the transaction");
            beforeOwnEnd(statement.has(Trait.COMMITS));
        } else if (!enlisted && physical.transaction().wouldCommitHalf(statement)) {
            beforeOwnEnd(true);
        }
        WorkRecorder recorder = physical.recorder;
        recorder.statementBegins(statement, settings, enlisted, isOwners() ? null : Thread.currentThread());
        if (recorder.isInTransaction()) {
            physical.transaction().beforeStatement(statement, batch);
        }
        beforeStatement();
    }

    final void afterStatement() {
        if (physical.recorder.isInTransaction()) {
            physical.transaction().afterStatement();
        }
    }

    /** Runs before the application ends a transaction of its own, and refuses a commit if earlier work is gone. */
    final void beforeOwnEnd(boolean commits) throws SQLException {
        if (!commits) {
            physical.transaction().clear();
            return;
        }
        try {
            physical.transaction().beforeOwnCommit(physical.isExposed());
        } catch (SQLTransactionRollbackException rolledBack) {
            physical.recorder.transactionEnded();
            endOwnTransaction(false);
            throw rolledBack;
        }
    }

    final void refuseIfEnlisted(String call) throws SQLException {
        if (isEnlisted()) {
            throw new SQLException(
                    call + " is refused: the connection is enlisted in a transaction that the server controls",
                    "2D000");
        }
    }

    final void exitStatement() {
        try {
            physical.recorder.statementEnds();
        } finally {
            exit();
        }
    }

    boolean isEnlisted() {
        return false;
    }

    // Only a lease that a server controls has to tell it of the application's own transactions.

    void beforeStatement() throws SQLException {}

    /** The application has committed or rolled back, if it had anything to. */
    void endOwnTransaction(boolean committed) {}

    /** The driver's connection, for a caller that has entered. */
    final Connection driver() {
        return physical.driver();
    }

    /** Begins a call, which must {@link #exit}. The session then has the modes that the borrower has asked for. */
    final void enter() throws SQLException {
        if (!tryEnter()) {
            throw refusal();
        }
        if (physical.recorder.callBegins() || physical.modes.pending) {
            prepare(true);
        }
    }

    /** As {@link #enter}, for a call that opens no transaction, and to which the modes make no difference. */
    final void enterUnsettled() throws SQLException {
        if (!tryEnter()) {
            throw refusal();
        }
        if (!physical.recorder.hasHadCall()) {
            prepare(false);
        }
    }

    /** Returns whether a switch can wait. If not, the session has been settled for the caller to send it. */
    final boolean defer(Mode mode, int value, int ownCalls) throws SQLException {
        if (physical.deferMode(mode, value, this, ownCalls)) {
            return true;
        }
        physical.reachDriver();
        return false;
    }

    final int mode(Mode mode) throws SQLException {
        int known = physical.knownMode(mode);
        if (known != Modes.UNKNOWN) {
            return known;
        }
        physical.reachDriver();
        return switch (mode) {
            case AUTO_COMMIT -> Mode.value(driver().getAutoCommit());
            case READ_ONLY -> Mode.value(driver().isReadOnly());
            case ISOLATION -> driver().getTransactionIsolation();
        };
    }

    /** Runs a call that has entered, and exits. */
    final <T> T finish(Call<GuardedLease, T, SQLException> call) throws SQLException {
        try {
            return call.on(this);
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            exit();
        }
    }

    final void exit() {
        physical.recorder.callEnds();
        endCall();
    }

    /**
     * For a caller that has barred new calls, and is {@code ownCalls} of those in flight. It cancels again and again, because a call that has passed the
     * gate may not have reached the database yet.
     */
    final boolean cancelOtherCalls(int ownCalls, long deadline) {
        boolean interrupted = false;
        boolean cancelled = true;
        long pause = FIRST_PAUSE_NANOS;
        boolean quiet = callsInFlight() == ownCalls;
        while (cancelled && !quiet && deadline - System.nanoTime() > 0) {
            cancelled = physical.cancelStatements(until(deadline));
            LockSupport.parkNanos(this, pause);
            pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            interrupted |= Thread.interrupted();
            quiet = callsInFlight() == ownCalls;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        // A cancel that is still on its way would hit whatever the connection is doing by then.
        return cancelled && quiet;
    }

    static Duration until(long deadline) {
        return Duration.ofNanos(deadline - System.nanoTime());
    }

    /** Why the gate did not open. */
    SQLException refusal() {
        return isGateClosed() ? closed() : aborted();
    }

    /** A handle's text. It is not the driver's, which may hold the URL and a password in it. */
    static String describe(@Nullable GuardedLease lease) {
        return lease == null || !lease.isOpen()
                ? "Bucketpool connection, closed"
                : "Bucketpool connection " + lease.connectionId();
    }

    static SQLException closed() {
        return new SQLNonTransientConnectionException("The connection is closed", "08003");
    }

    private static SQLException aborted() {
        return new SQLNonTransientConnectionException(
                "The connection was aborted: by an operator, at leakAbortMillis, or because its pool closed", "08003");
    }

    private void tellTransaction(Throwable error, boolean fatal) {
        TransactionWatch transaction = physical.transaction();
        boolean exposed = physical.isExposed();
        // An application may carry on after an error that had nothing to undo. A server's branch may be doomed by it.
        boolean matters = isEnlisted()
                || (physical.recorder.isInTransaction()
                        && (transaction.hasWork() || exposed || error instanceof BatchUpdateException));
        // Once the lease is over, the connection's transaction is the next borrower's.
        if (!matters || !isOpen()) {
            return;
        }
        if (fatal) {
            transaction.afterFatalError();
        } else {
            transaction.afterError(error, exposed);
        }
    }

    private void returnAfterCalls() {
        try {
            TimedCall.start(this::cancelAndReturn);
        } catch (OutOfMemoryError noThread) {
            abort();
        }
    }

    private void cancelAndReturn() {
        try {
            if (cancelOtherCalls(0, System.nanoTime() + CANCEL_WAIT.toNanos())) {
                super.close();
            }
        } finally {
            // This does nothing once the connection is returned.
            abort();
        }
    }

    /** For a call that has entered, and exits if this fails. */
    private void prepare(boolean settles) throws SQLException {
        boolean ready = false;
        try {
            if (!physical.recorder.hasHadCall()) {
                physical.recorder.firstCall(this);
                physical.use();
            }
            if (settles) {
                physical.modes.settle();
            }
            ready = true;
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            if (!ready) {
                exit();
            }
        }
    }
}
