package io.bucketpool.jdbc.internal.handle;

import java.sql.SQLException;
import java.util.Set;

/** The metadata of a result. */
class Columns extends ChildWrapper {
    /** These have the number and the names of their columns in memory. For a column's type they may send a query. */
    private static final Set<String> NAMED_IN_MEMORY = Set.of(
            "com.mysql.cj.jdbc.result.ResultSetMetaData",
            "org.mariadb.jdbc.client.result.ResultSetMetaData",
            "org.postgresql.jdbc.PgResultSetMetaData");

    Columns(Handle handle, GuardedLease lease, Object target) {
        super(handle, lease, target);
    }

    @Override
    final boolean outlastsHandle() {
        return NAMED_IN_MEMORY.contains(target(lease).getClass().getName());
    }

    final SQLException failedAfterClose(SQLException error) {
        return error;
    }
}
