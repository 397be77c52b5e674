package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The handle in a server, which may move it from one {@link SharedLease} to another. {@code ra.xml} names it. */
public final class MovableHandle implements ConnectionHandle {
    private static final VarHandle LEASE = Fields.handle(MethodHandles.lookup(), "lease", SharedLease.class);

    @SuppressWarnings("UnusedVariable") // Reached through LEASE, which spares each borrow a volatile write.
    private @Nullable SharedLease lease;

    public MovableHandle(SharedLease lease) {
        this.lease = lease;
    }

    @Override
    public @Nullable SharedLease lease() {
        return (SharedLease) LEASE.getAcquire(this);
    }

    @Override
    public void beforeCall() throws SQLException {
        requireLease().beforeCall();
    }

    @Override
    public void close() {
        SharedLease left = (SharedLease) LEASE.getAndSet(this, (SharedLease) null);
        if (left != null) {
            left.closeHandle(this);
        }
    }

    @Override
    public String toString() {
        return GuardedLease.describe(lease());
    }

    /** Points this at another lease. All that it gave out before refuses work from now on. */
    public void moveTo(SharedLease next) throws SQLException {
        SharedLease previous;
        do {
            previous = requireLease();
        } while (!LEASE.compareAndSet(this, previous, next));
        if (previous != next) {
            previous.closeResourcesOf(this);
        }
    }

    private SharedLease requireLease() throws SQLException {
        SharedLease current = lease();
        if (current == null) {
            throw GuardedLease.closed();
        }
        return current;
    }
}
