package io.bucketpool.rar;

import io.bucketpool.Lease;
import io.bucketpool.jdbc.internal.ConnectionHandle;
import io.bucketpool.jdbc.internal.PhysicalConnection;
import io.bucketpool.jdbc.internal.SharedSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;

/**
 * A shell's lease, and the database's side of its transactions.
 *
 * <p>Only the shell closes this, and it calls {@link #begin}, {@link #commit} and {@link #rollback} under the same lock.
 * So once those have seen the session open, the connection cannot go to another borrower.
 */
final class ShellSession extends SharedSession {
    /** How long a rollback waits for a cancelled statement before it gives up the connection. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final String ROLLED_BACK = "The transaction has been rolled back, perhaps because it timed out";

    private final Shell shell;
    private final CallerTransaction caller;
    private boolean autoCommitOutside;

    /** True between one transaction and the next, for handles that are kept. */
    private volatile boolean outlivedTransaction;

    ShellSession(Shell shell, Lease<PhysicalConnection> lease, CallerTransaction caller) throws SQLException {
        super(lease);
        this.shell = shell;
        this.caller = caller;
    }

    Shell shell() {
        return shell;
    }

    void begin() throws SQLException {
        Connection connection = openConnection();
        autoCommitOutside = connection.getAutoCommit();
        connection.setAutoCommit(false);
        setEnlisted(true);
        outlivedTransaction = false;
        liftFence();
    }

    /** Raises no fence: that cancels running statements, and would commit a part of their work. */
    void commit() throws SQLException {
        openConnection().commit();
        // An abort rolls back from another thread. If it came first, there was nothing left to commit.
        requireOpen();
    }

    /**
     * Leaves the fence up. A call may be between its check and the gate for any length of time, so only its own thread
     * can tell that it has none under way.
     */
    void rollback() throws SQLException {
        if (!fence(ROLLED_BACK, PATIENCE)) {
            lease().abort();
        }
        // An aborted or returned connection has been rolled back by the pool.
        if (isOpen()) {
            physical().connection().rollback();
        }
    }

    /** Readies the handles that are still open for work outside a transaction. */
    void carryOn() throws SQLException {
        setEnlisted(false);
        outlivedTransaction = true;
        openConnection().setAutoCommit(autoCommitOutside);
    }

    @Override
    protected void beforeCall(ConnectionHandle handle) throws SQLException {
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
    protected void handleClosed(ConnectionHandle handle) {
        shell.closed(handle);
    }

    private Connection openConnection() throws SQLException {
        requireOpen();
        return physical().connection();
    }

    private void requireOpen() throws SQLException {
        if (!isOpen()) {
            throw new SQLNonTransientConnectionException("The connection was closed or aborted", "08003");
        }
    }
}
