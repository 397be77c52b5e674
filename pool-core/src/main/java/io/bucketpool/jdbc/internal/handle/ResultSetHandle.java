package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.jdbc.internal.physical.UncountedReads;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What a result set does beyond delegating. */
final class ResultSetHandle extends ResultSetDelegate {
    private final ResultSet results;
    private @Nullable Statement statement;

    /** Whether it has yet to ask for {@link UncountedReads}. One without a statement never does, since its end may go unseen. */
    private boolean mayAsk;

    /** The statement is null for metadata, arrays and cursors, where the driver may have used one of its own. */
    ResultSetHandle(Handle handle, GuardedLease lease, ResultSet results, @Nullable Statement statement) {
        super(handle, lease, results);
        this.results = results;
        this.statement = statement;
        this.mayAsk = statement != null && !isMovable;
    }

    /** For rows that no statement of ours would close. */
    static @Nullable ResultSet ownerless(Handle handle, GuardedLease lease, @Nullable ResultSet results)
            throws SQLException {
        return results == null ? null : track(new ResultSetHandle(handle, lease, results, null));
    }

    /** The database holds nothing for these rows, and callers free the array without closing them. */
    static @Nullable ResultSet ofArray(Handle handle, GuardedLease lease, @Nullable ResultSet results) {
        return results == null ? null : new ResultSetHandle(handle, lease, results, null);
    }

    @Override
    public boolean next() throws SQLException {
        beginCall();
        try {
            boolean found = results.next();
            if (!found) {
                endUncountedReads();
            } else if (mayAsk && lease.isOwners()) {
                mayAsk = false;
                uncountedReader = lease.physical().uncountedReads().admit() ? Thread.currentThread() : null;
            }
            return found;
        } catch (SQLException e) {
            throw lease.failed(e);
        } finally {
            lease.exit();
        }
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        run(entered -> {
            Statement drivers = results.getStatement();
            if (statement == null) {
                statement = handle.wrapStatement(entered, drivers);
            }
        });
        return statement;
    }

    @Override
    public void closeTarget() throws SQLException {
        endUncountedReads();
        results.close();
    }

    @Override
    public boolean isTargetClosed() throws SQLException {
        return results.isClosed();
    }

    void endUncountedReads() {
        if (uncountedReader == Thread.currentThread()) {
            uncountedReader = null;
            lease.physical().uncountedReads().resultEnded();
        }
    }
}
