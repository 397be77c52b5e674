package io.bucketpool.jdbc.internal.handle;

import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A large object that may still be in the database. A detached entity keeps one after its connection is closed. Most drivers
 * would then read it in another borrower's transaction, and with that borrower's rights.
 */
class LargeObject extends ChildWrapper {
    /** H2 reads these from its store, apart from any transaction and from all that a session can set. */
    private static final Set<String> APART_FROM_SESSION = Set.of("org.h2.jdbc.JdbcBlob", "org.h2.jdbc.JdbcClob");

    LargeObject(Handle handle, GuardedLease lease, Object target) {
        super(handle, lease, target);
    }

    /** Its state is that of an invalid locator, since one of class 08 would discredit the connection that is now in use. */
    static SQLException outlived(@Nullable SQLException cause) {
        return new SQLException(
                "The connection that this large object came from is closed. Read or save it in the transaction that"
                        + " loaded it, or load it as a byte[] or a String",
                "0F001",
                cause);
    }

    @Override
    public final GuardedLease beginCall() throws SQLException {
        if (!isReachable()) {
            throw outlived(null);
        }
        return super.beginCall();
    }

    @Override
    final boolean outlastsHandle() {
        return APART_FROM_SESSION.contains(target(lease).getClass().getName());
    }

    final SQLException failedAfterClose(SQLException error) {
        return outlived(error);
    }
}
