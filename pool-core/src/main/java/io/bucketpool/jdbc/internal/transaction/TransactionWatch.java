package io.bucketpool.jdbc.internal.transaction;

import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/**
 * Knows whether a connection's transaction still holds all of its work.
 *
 * <p>An application may catch an error and carry on. If the database rolled the transaction back at that error, the
 * next statement starts a new one, and a commit would store only the second half. The error's code does not tell,
 * because it depends on the database's configuration. So the database is asked, and a transaction without errors costs
 * nothing, apart from a savepoint before each batch on MariaDB and MySQL.
 */
public final class TransactionWatch {
    private final Connection connection;
    private final TransactionRules rules;

    // Only statements and their errors read these.
    private boolean hasWork;
    private boolean batchIsMarked;

    /** The traits of the statement that is running. Storing its {@link Traits} would cost a GC barrier. */
    private int running;

    /** Volatile, because a server may end the transaction on another thread than the application's. Both only rise, until {@link #clear}. */
    private volatile boolean hadError;

    private volatile boolean lostWork;

    public TransactionWatch(Connection connection, TransactionRules rules) {
        this.connection = connection;
        this.rules = rules;
    }

    /** Forgets the transaction so far, since it has ended or is about to. */
    public void clear() {
        hasWork = false;
        forgetStatement();
        if (hadError) {
            hadError = false;
            lostWork = false;
        }
    }

    /** For a statement inside a transaction. */
    public void beforeStatement(Traits statement, boolean batch) throws SQLException {
        running = statement.bits();
        batchIsMarked = batch && !commitsFirst() && rules.markBatch(connection);
    }

    /** For a statement that has left a transaction open. */
    public void afterStatement() {
        hasWork = !commitsFirst() && (hasWork || Traits.has(running, Trait.WORKS));
        forgetStatement();
    }

    /** Whether a statement that may commit by the way would store what followed a loss, without what came before. */
    public boolean wouldCommitHalf(Traits statement) {
        if (!lostWork || !(statement.has(Trait.DEFINES) || statement.has(Trait.BEGINS))) {
            return false;
        }
        if (!hasWork && statement.has(Trait.BEGINS)) {
            // The application is starting over.
            clear();
        }
        return hasWork;
    }

    /** Whether an error now could undo anything. */
    public boolean hasWork() {
        return hasWork || batchIsMarked;
    }

    public void afterFatalError() {
        hadError = true;
        lostWork = true;
    }

    /** Notes an error. There may be unseen work if the application has one of the driver's own objects. */
    public void afterError(Throwable error, boolean unseenWork) {
        hadError = true;
        boolean inBatch = batchIsMarked;
        var failed = new TransactionRules.FailedStatement(
                (hasWork || unseenWork) && !commitsFirst(), inBatch, Traits.has(running, Trait.MAY_CHANGE_SESSION));
        forgetStatement();
        try {
            if (!lostWork && rules.wasRolledBackAt(error, connection, failed)) {
                lostWork = true;
                hasWork = false;
            }
        } catch (SQLException noAnswer) {
            lostWork = true;
        }
        // The entries of a batch that did not fail have done their work.
        hasWork |= inBatch || error instanceof BatchUpdateException;
    }

    /** Refuses a commit that would not store everything that the application saw succeed. */
    public void requireWhole(boolean unseenWork) throws SQLException {
        if (lostWork || ((hadError || unseenWork) && rules.isAborted(connection))) {
            throw new SQLTransactionRollbackException(
                    "The database gave up the transaction at an earlier error, so it cannot commit", "40000");
        }
    }

    /** Runs before the application commits for itself. Like any commit that fails, a refused one has rolled back. */
    public void beforeOwnCommit(boolean unseenWork) throws SQLException {
        try {
            requireWhole(unseenWork);
        } catch (SQLTransactionRollbackException lost) {
            if (connection.getAutoCommit()) {
                Queries.execute(connection, "ROLLBACK");
            } else {
                connection.rollback();
            }
            throw lost;
        } finally {
            clear();
        }
    }

    private void forgetStatement() {
        batchIsMarked = false;
        running = 0;
    }

    private boolean commitsFirst() {
        return Traits.has(running, Trait.DEFINES) && rules.commitsBeforeDdl();
    }
}
