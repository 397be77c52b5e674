package io.bucketpool.rar.lease;

import jakarta.transaction.Status;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.function.IntSupplier;

/** What the server says of the calling thread's transaction. A timeout can end it while the thread runs on. */
public record CallerTransaction(IntSupplier status) {
    /** Where there is no transaction manager. */
    public static final CallerTransaction NONE = new CallerTransaction(() -> Status.STATUS_NO_TRANSACTION);

    /** Work done now would be stored at once, though the caller believes that it is in a transaction. */
    public void requireNotRolledBack() throws SQLException {
        int status = this.status.getAsInt();
        if (status == Status.STATUS_ROLLING_BACK || status == Status.STATUS_ROLLEDBACK) {
            throw new SQLTransactionRollbackException(
                    "The transaction has been rolled back, perhaps because it timed out", "40000");
        }
    }

    /** Whether the caller expects its work to be part of a transaction. */
    boolean isOpen() {
        int status = this.status.getAsInt();
        return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK;
    }
}
