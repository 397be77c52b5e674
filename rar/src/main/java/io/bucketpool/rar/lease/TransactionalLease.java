package io.bucketpool.rar.lease;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.SharedLease;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;

/**
 * The lease of a managed connection, and the steps of its transactions on the database.
 *
 * <p>{@link LeaseScope} holds its lock both for these steps and to close the lease. So if a step finds the lease open,
 * the connection cannot go to another borrower before the step ends.
 */
public final class TransactionalLease extends SharedLease {
    /** How long a rollback waits for a cancelled statement before it gives up the connection. */
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(5);

    private static final String ROLLED_BACK = "The transaction has been rolled back, perhaps because it timed out";

    private final LeaseOwner owner;
    private final CallerTransaction caller;
    private boolean autoCommitOutside;

    /** True between one transaction and the next, for handles that are kept. */
    private volatile boolean outlivedTransaction;

    TransactionalLease(LeaseOwner owner, Lender<PhysicalConnection> lender, CallerTransaction caller)
            throws BorrowException, InterruptedException, SQLException {
        super(lender);
        this.owner = owner;
        this.caller = caller;
    }

    public LeaseOwner owner() {
        return owner;
    }

    void begin() throws SQLException {
        requireOpen();
        autoCommitOutside = switchAutoCommit(false);
        setEnlisted(true);
        outlivedTransaction = false;
        liftFence();
    }

    /**
     * Checks that a commit would store all of the work, and shields the lease from an operator's abort. Unlike a
     * rollback, it does not cancel running statements, since a part of their work would then be committed.
     */
    public void readyToCommit() throws SQLException {
        shield();
        requireOpen();
        physical().requireCommittable();
    }

    /**
     * {@linkplain #fence Fences} the lease, which bars the application's calls, and then rolls back. If that fails, the
     * connection goes back to the pool, which discards the work.
     *
     * <p>The fence stays up afterwards. The application's thread may be just about to run a statement, which would then
     * be committed on its own. So only that thread lifts the fence, when it next calls a handle.
     */
    public void rollBack(Step<?> rollback) {
        if (!fence(ROLLED_BACK, CANCEL_WAIT)) {
            abort();
        }
        attemptQuietly(() -> {
            requireOpen();
            rollback.run();
        });
    }

    /** Readies the handles that are still open for work outside a transaction. */
    void carryOn() {
        setEnlisted(false);
        outlivedTransaction = true;
        unshield();
        attemptQuietly(() -> {
            requireOpen();
            switchAutoCommit(autoCommitOutside);
        });
    }

    /** Gives the connection up for good. The handles stay until they are closed, and refuse all work. */
    public void discard() {
        retire();
        close();
    }

    /** A failed step leaves the connection in an unknown state, so it goes back to the pool to be reset or closed. */
    void attempt(Step<?> step) throws SQLException {
        try {
            physical().link().callDirectly(step::run);
        } catch (Exception e) {
            SQLException failure = failed(e instanceof SQLException own ? own : new SQLException(e));
            close();
            throw failure;
        }
    }

    @Override
    protected void beforeCall() throws SQLException {
        if (outlivedTransaction) {
            caller.requireNotRolledBack();
            if (caller.isOpen()) {
                throw new SQLException(
                        "This connection was kept from an earlier transaction, and the server has not enlisted it in"
                                + " the present one; close it and get another",
                        "25000");
            }
            liftFence();
        }
    }

    @Override
    protected void handleClosed(Handle handle) {
        owner.closed(handle, this);
    }

    @Override
    protected void ownTransactionStarted() {
        owner.tell(ConnectionEventListener::localTransactionStarted, ConnectionEvent.LOCAL_TRANSACTION_STARTED);
    }

    @Override
    protected void ownTransactionEnded(boolean committed) {
        if (committed) {
            owner.tell(ConnectionEventListener::localTransactionCommitted, ConnectionEvent.LOCAL_TRANSACTION_COMMITTED);
        } else {
            owner.tell(
                    ConnectionEventListener::localTransactionRolledback, ConnectionEvent.LOCAL_TRANSACTION_ROLLEDBACK);
        }
    }

    private void attemptQuietly(Step<?> step) {
        try {
            attempt(step);
        } catch (SQLException e) {
            // Nothing is stored, which is all that the caller needs. The handles will say that they are closed.
        }
    }

    private void requireOpen() throws SQLException {
        if (!isOpen()) {
            throw new SQLNonTransientConnectionException("The connection was closed or aborted", "08003");
        }
    }
}
