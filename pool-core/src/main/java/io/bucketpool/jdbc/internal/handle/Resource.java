package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.jdbc.internal.physical.OpenResource;
import io.bucketpool.jdbc.internal.physical.UncountedReads;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A statement or result set, which must be closed before its connection is lent again. */
abstract class Resource extends ChildWrapper implements OpenResource {
    private @Nullable OpenResource newer;
    private @Nullable OpenResource older;

    /** The lease's owner, while it may read this result's plain values past the gate. See {@link UncountedReads}. */
    @Nullable
    Thread uncountedReader;

    Resource(Handle handle, GuardedLease lease, Object target) {
        super(handle, lease, target);
    }

    /** Has the reset close it, if the application does not. */
    static <R extends Resource> R track(R resource) throws SQLException {
        resource.lease.physical().resources().add(resource.lease, resource);
        return resource;
    }

    /** Runs inside each call that runs a statement, with the SQL that the call was given, if any. */
    void beginStatement(@Nullable String sql, boolean batch) throws SQLException {
        lease.beginStatement(Traits.ROW_CHANGE, batch, lease.physical().recorder.settings());
    }

    /** Begins the read of a plain value. Returns whether that has passed the gate, and so must exit. */
    final boolean beginRead() throws SQLException {
        if (uncountedReader == Thread.currentThread() && !lease.looksClosed) {
            return false;
        }
        beginCall();
        return true;
    }

    /** For the error of a read that passed no gate. Judging it may call the driver, so that does. */
    final SQLException failedUncounted(SQLException error) {
        if (!tryEnter()) {
            return lease.refusal();
        }
        try {
            return lease.failed(error);
        } finally {
            lease.exit();
        }
    }

    @Override
    public final boolean belongsTo(Object other) {
        return handle == other;
    }

    @Override
    public final @Nullable OpenResource newer() {
        return newer;
    }

    @Override
    public final @Nullable OpenResource older() {
        return older;
    }

    @Override
    public final void link(@Nullable OpenResource newer, @Nullable OpenResource older) {
        this.newer = newer;
        this.older = older;
    }

    public final boolean isClosed() throws SQLException {
        return !isReachable() || isTargetClosed();
    }

    public final void close() throws SQLException {
        // Not a lambda for release: the compiler would work through the driver's close once more for that.
        if (tryEnter()) {
            try {
                closeTarget();
                lease.physical().resources().remove(lease, this);
            } catch (SQLException e) {
                throw lease.failed(e);
            } finally {
                lease.exit();
            }
        }
    }
}
