package io.bucketpool.rar;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One transaction's hold on a shell. It reaches the database only if the transaction gets a connection. */
abstract class Enlistment {
    private final Thread beganOn = Thread.currentThread();

    /** Null while there has been no work. Guarded by the tenancy's lock. */
    @Nullable
    ShellSession session;

    /** Begins the database's transaction. */
    final void join(ShellSession joined) throws SQLException {
        joined.requireNoOwnTransaction();
        joined.attempt(() -> {
            joined.begin();
            begin(joined);
        });
        session = joined;
    }

    /** False on the thread that ends a transaction at its timeout. */
    final boolean isOwnThread() {
        return beganOn == Thread.currentThread();
    }

    /** Whatever this kind of transaction needs besides autocommit being off. */
    void begin(ShellSession joined) throws SQLException {}

    /** The shell is giving the connection back with the transaction unfinished. */
    void abandon() {}
}
