package io.bucketpool.jdbc.internal.handle;

import java.sql.CallableStatement;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Wraps what only a connection gives out. See {@link ValueWrapping} for the rest. */
final class ConnectionWrapping {
    private ConnectionWrapping() {}

    static @Nullable PreparedStatement wrap(
            Handle handle, GuardedLease lease, @Nullable PreparedStatement value, String sql) throws SQLException {
        return value == null ? null : track(new PreparedStatementDelegate(handle, lease, value), sql);
    }

    static @Nullable CallableStatement wrap(
            Handle handle, GuardedLease lease, @Nullable CallableStatement value, String sql) throws SQLException {
        return value == null ? null : track(new CallableStatementDelegate(handle, lease, value), sql);
    }

    static @Nullable DatabaseMetaData wrap(Handle handle, GuardedLease lease, @Nullable DatabaseMetaData value) {
        return value == null ? null : new DatabaseMetaDataDelegate(handle, lease, value);
    }

    private static <S extends StatementHandle> S track(S statement, String sql) throws SQLException {
        statement.preparedWith(sql);
        return ValueWrapping.track(statement);
    }
}
