package io.bucketpool.rar.lease;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's hold on a managed connection. It reaches the database only if the transaction gets a connection.
 */
public abstract class Enlistment {
    private final Thread beganOn = Thread.currentThread();

    /** Null while there has been no work. Guarded by the scope's lock. */
    @Nullable
    protected TransactionalLease lease;

    /** Begins the database's transaction. */
    final void join(TransactionalLease joined) throws SQLException {
        joined.requireNoOwnTransaction();
        joined.attempt(() -> {
            joined.begin();
            begin(joined);
        });
        lease = joined;
    }

    /** False on the thread that ends a transaction at its timeout. */
    final boolean isOwnThread() {
        return beganOn == Thread.currentThread();
    }

    /** Whatever this kind of transaction needs besides autocommit being off. */
    protected void begin(TransactionalLease joined) throws SQLException {}

    /** The managed connection is giving the connection back with the transaction unfinished. */
    protected void abandon() {}
}
