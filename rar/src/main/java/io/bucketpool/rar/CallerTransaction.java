package io.bucketpool.rar;

import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/** What the server says of the calling thread's transaction. A timeout can end it while the thread runs on. */
record CallerTransaction(TransactionSynchronizationRegistry registry) {

    /** Work done now would be stored at once, though the caller believes that it is in a transaction. */
    void requireNotRolledBack() throws SQLException {
        int status = registry.getTransactionStatus();
        if (status == Status.STATUS_ROLLING_BACK || status == Status.STATUS_ROLLEDBACK) {
            throw new SQLTransactionRollbackException(
                    "The transaction has been rolled back, perhaps because it timed out", "40000");
        }
    }

    /** Whether the caller expects its work to be part of a transaction. */
    boolean isOpen() {
        int status = registry.getTransactionStatus();
        return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK;
    }
}
