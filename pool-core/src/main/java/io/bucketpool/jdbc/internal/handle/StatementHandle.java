package io.bucketpool.jdbc.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What statements of all three kinds do beyond delegating. */
class StatementHandle extends StatementDelegate {
    private final Statement statement;
    private @Nullable ResultSetHandle latest;

    StatementHandle(Handle handle, GuardedLease lease, Statement statement) {
        super(handle, lease, statement);
        this.statement = statement;
    }

    /** Comes from another thread than the statement's, and so skips the lease's hook. */
    @Override
    public final void cancel() throws SQLException {
        if (!isReachable()) {
            throw GuardedLease.closed();
        }
        release(statement::cancel);
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        run(entered -> {
            if (entered.physical().dialect().sharesQueryTimeout()) {
                entered.physical().changed(ConnectionProperty.QUERY_TIMEOUT);
            }
            statement.setQueryTimeout(seconds);
        });
    }

    /** Wraps one of this statement's own results. The driver closes those with the statement. */
    final ResultSet wrapResults(ResultSet results) {
        ResultSetHandle wrapped = latest;
        if (wrapped == null || wrapped.target(lease) != results) {
            wrapped = new ResultSetHandle(handle(), lease, results, this);
            latest = wrapped;
        }
        return wrapped;
    }

    final void cancelTarget() throws SQLException {
        statement.cancel();
    }

    @Override
    final void closeTarget() throws SQLException {
        statement.close();
    }

    @Override
    final boolean isTargetClosed() throws SQLException {
        return statement.isClosed();
    }
}
