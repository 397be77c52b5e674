package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.physical.ConnectionProperty;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What statements of all three kinds do beyond delegating. */
class StatementHandle extends StatementDelegate {
    private final Statement statement;

    /** What was prepared, or last added to the batch. */
    private @Nullable String sql;

    /** What all the texts in the batch show together. */
    private @Nullable Traits batched;

    /** The application's, or -1 while it has set none. */
    private int ownTimeout = -1;

    private int timeoutInForce;
    private @Nullable ResultSetHandle latest;

    StatementHandle(Handle handle, GuardedLease lease, Statement statement) {
        super(handle, lease, statement);
        this.statement = statement;
    }

    static @Nullable Statement wrap(Handle handle, GuardedLease lease, @Nullable Statement statement)
            throws SQLException {
        return statement == null ? null : track(new StatementHandle(handle, lease, statement));
    }

    static <S extends StatementHandle> S prepared(S statement, String sql) throws SQLException {
        ((StatementHandle) statement).sql = sql;
        return track(statement);
    }

    /** Comes from another thread than the statement's, and so skips the lease's hook. */
    @Override
    public final void cancel() throws SQLException {
        if (!isReachable()) {
            throw GuardedLease.closed();
        }
        release(() -> lease.physical().link().cancel(statement));
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        run(entered -> {
            setTimeout(seconds);
            ownTimeout = seconds;
        });
    }

    @Override
    public final int getQueryTimeout() throws SQLException {
        return call(entered -> {
            applyTimeout(entered.physical().recorder.settings().queryTimeoutSeconds);
            return statement.getQueryTimeout();
        });
    }

    @Override
    public final void addBatch(String added) throws SQLException {
        run(entered -> {
            Traits entry = entered.physical().note(Objects.toString(added, ""));
            statement.addBatch(added);
            batched = batched == null ? entry : batched.then(entry);
            sql = added;
        });
    }

    @Override
    final void beginStatement(@Nullable String given, boolean batch) throws SQLException {
        LiveSettings settings = lease.physical().recorder.settings();
        if (settings.queryTimeoutSeconds != 0 || timeoutInForce != 0) {
            applyTimeout(settings.queryTimeoutSeconds);
        }
        Traits traits = lease.physical().note(Objects.toString(given == null ? sql : given, ""));
        if (batch && batched != null) {
            traits = batched;
            batched = null;
        }
        lease.beginStatement(traits, batch, settings);
    }

    @Override
    public final void clearBatch() throws SQLException {
        super.clearBatch();
        batched = null;
    }

    /** Wraps one of this statement's own results. The driver closes those with the statement. */
    @Override
    final @Nullable ResultSet wrapResults(@Nullable ResultSet results) {
        if (results == null) {
            return null;
        }
        ResultSetHandle wrapped = latest;
        if (wrapped == null || wrapped.target(lease) != results) {
            endUncountedReads();
            wrapped = new ResultSetHandle(handle, lease, results, this);
            latest = wrapped;
        }
        return wrapped;
    }

    @Override
    public final Statement targetStatement() {
        return statement;
    }

    @Override
    public final void closeTarget() throws SQLException {
        endUncountedReads();
        statement.close();
    }

    @Override
    public final boolean isTargetClosed() throws SQLException {
        return statement.isClosed();
    }

    private void endUncountedReads() {
        ResultSetHandle results = latest;
        if (results != null) {
            results.endUncountedReads();
        }
    }

    /** Where statements share one timeout, another may have changed it since this one last ran. */
    private void applyTimeout(int pools) throws SQLException {
        int wanted = ownTimeout < 0 ? pools : ownTimeout;
        if (wanted != timeoutInForce
                || (pools != 0 && lease.physical().dialect().has(Quirk.SHARES_QUERY_TIMEOUT))) {
            setTimeout(wanted);
        }
    }

    private void setTimeout(int seconds) throws SQLException {
        if (lease.physical().dialect().has(Quirk.SHARES_QUERY_TIMEOUT)) {
            lease.physical().changed(ConnectionProperty.QUERY_TIMEOUT);
        }
        statement.setQueryTimeout(seconds);
        timeoutInForce = seconds;
    }
}
