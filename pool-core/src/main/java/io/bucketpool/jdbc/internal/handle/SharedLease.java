package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.physical.Mode;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lease that an application server controls. It has any number of handles, which may come from and
 * go to other shared leases, and it outlives them: only {@link #close} returns the connection.
 */
public abstract class SharedLease extends GuardedLease {
    /** A fence counts as a call in flight, so two at once would wait for each other. */
    private final ReentrantLock fencing;

    private volatile boolean enlisted;
    /** Whether the application has run a statement with autocommit off, outside any transaction of the server's. */
    private volatile boolean inOwnTransaction;

    private volatile String fenceReason = "";

    /** Borrows. Call it through {@code JdbcPool.borrow}, which gives each failure its SQL state. */
    protected SharedLease(Lender<PhysicalConnection> lender)
            throws BorrowException, InterruptedException, SQLException {
        this(lender, new ReentrantLock());
    }

    /** The lock is made before the borrow, since running out of memory after it would lose the connection. */
    private SharedLease(Lender<PhysicalConnection> lender, ReentrantLock fencing)
            throws BorrowException, InterruptedException, SQLException {
        super(lender);
        this.fencing = fencing;
    }

    /**
     * Runs on the application's thread before each call through a handle or anything got from it, even
     * when this lease is closed or fenced. It may refuse the call. Closing, freeing and cancelling do not come here.
     */
    protected void beforeCall() throws SQLException {}

    /** Runs once for each handle that is closed or aborted, after its statements are closed. */
    protected abstract void handleClosed(Handle handle);

    /** Runs before the first statement of a transaction that the application controls through its handle. */
    protected void ownTransactionStarted() {}

    /** Runs once for each {@link #ownTransactionStarted}. */
    protected void ownTransactionEnded(boolean committed) {}

    /**
     * Refuses if the application has unfinished work, which a server's transaction would commit or undo with its own.
     */
    public final void requireNoOwnTransaction() throws SQLException {
        if (!tryEnter()) {
            return;
        }
        try {
            // A transaction that SQL began, or a call on the driver's own objects, is known only to the database.
            if (!enlisted && (inOwnTransaction || physical().isInTransaction())) {
                throw new SQLException(
                        "The connection has work of its own that is not committed, so it cannot join another"
                                + " transaction; call commit() or rollback() on it first",
                        "25001");
            }
        } finally {
            exit();
        }
    }

    /** While enlisted, handles refuse {@code commit()}, {@code rollback()} and {@code setAutoCommit(true)}. */
    public final void setEnlisted(boolean enlisted) {
        if (enlisted) {
            physical().transaction().clear();
        } else if (isOpen()) {
            physical().transaction().clear();
            physical().recorder.transactionEnded();
        }
        this.enlisted = enlisted;
    }

    @Override
    public final boolean isEnlisted() {
        return enlisted;
    }

    // A server controls its transactions past the gate, and keeps the lease from closing meanwhile.

    /** Returns the autocommit that there was before. */
    protected final boolean switchAutoCommit(boolean on) throws SQLException {
        physical().use();
        boolean before = mode(Mode.AUTO_COMMIT) != 0;
        if (!defer(Mode.AUTO_COMMIT, Mode.value(on), 0)) {
            physical().modes.set(Mode.AUTO_COMMIT, Mode.value(on));
        }
        return before;
    }

    /** Commits or rolls back the server's local transaction. */
    public final void endLocalTransaction(Action<Connection, SQLException> end) throws SQLException {
        physical().reachDriver();
        endTransaction(0, () -> end.on(driver()));
    }

    /** Runs the step that commits or rolls back an XA branch. Some drivers allow that beside a transaction of the session's own. */
    public final <E extends Exception> void endBranch(Step<E> end) throws E {
        if (physical().dialect().has(Quirk.PLAIN_TRANSACTIONS)) {
            endTransaction(0, end);
        } else {
            end.run();
        }
    }

    /**
     * Refuses new calls until {@link #liftFence}, cancels running statements and waits for calls in
     * flight. The caller can then roll back, and no statement slips in behind it.
     *
     * @param reason the message with which calls are refused
     * @return false if the connection is still busy after {@code cancelWait}; the caller should abort the lease
     */
    public final boolean fence(String reason, Duration cancelWait) {
        long deadline = System.nanoTime() + cancelWait.toNanos();
        fencing.lock();
        try {
            fenceReason = reason;
            if (!enterAndFence()) {
                return callsInFlight() == 0;
            }
            try {
                return cancelOtherCalls(1, deadline) && !physical().isBlocked(until(deadline));
            } finally {
                leave();
            }
        } finally {
            fencing.unlock();
        }
    }

    @Override
    final void beforeStatement() throws SQLException {
        if (!enlisted && !inOwnTransaction && !driver().getAutoCommit()) {
            inOwnTransaction = true;
            ownTransactionStarted();
        }
    }

    @Override
    public final void endOwnTransaction(boolean committed) {
        if (inOwnTransaction) {
            inOwnTransaction = false;
            ownTransactionEnded(committed);
        }
    }

    /** For a handle that has just let go of this lease. */
    final void closeHandle(Handle handle) {
        try {
            closeResourcesOf(handle);
        } finally {
            handleClosed(handle);
        }
    }

    @Override
    final SQLException refusal() {
        return isOpen() ? new SQLException(fenceReason, "25000") : super.refusal();
    }

    /** Whatever cannot be closed now, without waiting for another call, is closed on return. */
    final void closeResourcesOf(Handle handle) {
        if (!tryEnter()) {
            return;
        }
        try {
            if (callsInFlight() == 1) {
                physical().resources().close(resource -> resource.belongsTo(handle));
            }
        } catch (SQLException e) {
            if (!judge(e)) {
                retire();
            }
        } finally {
            exit();
        }
    }
}
