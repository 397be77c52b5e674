package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Step;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Something got from a handle. It works only while that handle is open and on the lease that it came from. */
class ChildWrapper implements Guarded {
    final GuardedLease lease;
    final Handle handle;
    private final Object target;

    ChildWrapper(Handle handle, GuardedLease lease, Object target) {
        this.handle = handle;
        this.lease = lease;
        this.target = target;
    }

    @Override
    public final GuardedLease beginCall() throws SQLException {
        if (hasItsHandle()) {
            handle.beforeCall();
        }
        // Asked again, because the hook may have moved the handle.
        if (!hasItsHandle()) {
            throw GuardedLease.closed();
        }
        lease.enter();
        return lease;
    }

    @Override
    public final Object target(GuardedLease lease) {
        return target;
    }

    /** The driver is asked for its connection only so that it can refuse, as a closed statement does. */
    final Connection insteadOf(@Nullable Connection drivers) {
        return handle;
    }

    final boolean isReachable() {
        return hasItsHandle() && lease.isOpen();
    }

    /** Whether it holds a copy of its data, and so can be an argument after its handle has closed. */
    boolean isCopied() {
        return false;
    }

    /** As {@link #beginCall}, for calls that do nothing rather than fail. */
    final boolean tryEnter() {
        return hasItsHandle() && lease.tryEnter();
    }

    /**
     * Closes or frees the driver's object. Once the handle is closed that is the reset's job, and this does nothing.
     */
    final void release(Step<SQLException> release) throws SQLException {
        if (tryEnter()) {
            try {
                release.run();
            } catch (SQLException e) {
                throw lease.failed(e);
            } finally {
                lease.exit();
            }
        }
    }

    /** The driver's text: people log statements by it, and PostgreSQL's driver binds a foreign array by it. */
    @Override
    public String toString() {
        if (!tryEnter()) {
            return "closed " + target.getClass().getSimpleName();
        }
        try {
            return target.toString();
        } finally {
            lease.exit();
        }
    }

    private boolean hasItsHandle() {
        return handle.lease() == lease;
    }
}
