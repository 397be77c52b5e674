package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Step;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Something got from a handle. It works only while that handle is open and on the lease that it came from. */
class ChildWrapper implements GuardedWrapper {
    final GuardedLease lease;
    final Handle handle;
    private final Object target;

    /** False where the handle is its own lease, and so has no hook. */
    final boolean isMovable;

    ChildWrapper(Handle handle, GuardedLease lease, Object target) {
        this.handle = handle;
        this.lease = lease;
        this.target = target;
        this.isMovable = handle != lease;
    }

    @Override
    public GuardedLease beginCall() throws SQLException {
        if (isMovable) {
            beforeMovableCall();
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

    /** For a value of any type. The commonest leave at once. */
    final @Nullable Object wrapAny(@Nullable Object value) throws SQLException {
        return value == null || value instanceof String || value instanceof Number
                ? value
                : handle.wrapValue(lease, value);
    }

    /** For {@code getObject(column, type)}. To ask for one of the driver's own classes is to unwrap. */
    final <T> @Nullable T wrapAs(@Nullable T value, Class<T> type) throws SQLException {
        Object wrapped = wrapAny(value);
        if (type.isInstance(wrapped)) {
            return type.cast(wrapped);
        }
        if (wrapped != value) {
            lease.physical().exposed();
        }
        return value;
    }

    final boolean isReachable() {
        return hasItsHandle() && lease.isOpen();
    }

    /** Whether it can be read, and so be an argument, after its handle has closed. */
    boolean outlastsHandle() {
        return false;
    }

    /** For a question to the database's metadata: null while the driver can be asked, or if no answer was kept. */
    final @Nullable Object answerAfterClose(String method) {
        return isReachable() ? null : lease.physical().described(method);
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

    /** As {@link #release}, for a large object. To let go of one is a call to the database, which may open a transaction. */
    final void releaseOnServer(Step<SQLException> release) throws SQLException {
        release(() -> {
            lease.physical().reachDriver();
            release.run();
        });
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

    private void beforeMovableCall() throws SQLException {
        if (hasItsHandle()) {
            handle.beforeCall();
        }
        // Asked again, because the hook may have moved the handle.
        if (!hasItsHandle()) {
            throw GuardedLease.closed();
        }
    }

    private boolean hasItsHandle() {
        return !isMovable || handle.lease() == lease;
    }
}
