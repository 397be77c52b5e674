package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.jdbc.internal.dialect.TransactionRules;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Knows whether the transaction that a server began on a connection still holds all of its work.
 *
 * <p>An application may catch an error and carry on. If the database rolled the transaction back at that error, the
 * next statement starts a new one, and a commit would store only the second half. The error's code does not tell,
 * because it depends on the database's configuration. So the database is asked, and a transaction without errors costs
 * nothing, apart from a savepoint before each batch on MariaDB and MySQL.
 */
final class TransactionWatch {
    private final Connection connection;
    private final TransactionRules rules;

    // Volatile, because the server may end the transaction on another thread than the application's.
    private volatile boolean hasWork;
    private volatile boolean batchIsMarked;
    private volatile boolean hadError;
    private volatile boolean lostWork;

    TransactionWatch(Connection connection, TransactionRules rules) {
        this.connection = connection;
        this.rules = rules;
    }

    void begin() {
        hasWork = false;
        batchIsMarked = false;
        hadError = false;
        lostWork = false;
    }

    void beforeBatch() throws SQLException {
        batchIsMarked = rules.markBatch(connection);
    }

    void afterStatement() {
        hasWork = true;
        batchIsMarked = false;
    }

    void afterFatalError() {
        lostWork = true;
    }

    /** @param unseenWork whether the application has one of the driver's own objects, and so may have done more */
    void afterError(Throwable error, boolean unseenWork) {
        hadError = true;
        boolean inBatch = batchIsMarked;
        batchIsMarked = false;
        try {
            if (!lostWork && rules.wasRolledBackAt(error, connection, hasWork || unseenWork, inBatch)) {
                lostWork = true;
            }
        } catch (SQLException noAnswer) {
            lostWork = true;
        }
        // The entries of a batch that did not fail have done their work.
        hasWork |= inBatch || error instanceof BatchUpdateException;
    }

    /** Whether a commit now would store everything that the application saw succeed. */
    boolean isWhole(boolean unseenWork) throws SQLException {
        return !lostWork && !((hadError || unseenWork) && rules.isAborted(connection));
    }
}
