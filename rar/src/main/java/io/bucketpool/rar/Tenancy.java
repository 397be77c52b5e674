package io.bucketpool.rar;

import io.bucketpool.Lease;
import io.bucketpool.jdbc.internal.ConnectionHandle;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.PhysicalConnection;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The work that a shell has: its handles and its transaction. It leases a connection for the first handle, and returns
 * it as soon as there is neither a handle nor a transaction.
 *
 * <p>{@link #begin} never leases, because servers lose the cause of a failure there and retry it. The lock is not held
 * while waiting for the pool, so a timeout can end the transaction of a thread that waits.
 */
final class Tenancy implements LocalTransaction {
    /** Puts a handle on a session. */
    interface Admission {
        ConnectionHandle to(ShellSession session) throws SQLException;
    }

    private interface Step {
        void on(ShellSession session) throws SQLException;
    }

    private final Shell shell;
    private final JdbcPool pool;
    private final CallerTransaction caller;

    // The lock guards the fields below it.
    private final ReentrantLock lock = new ReentrantLock();
    private final List<ConnectionHandle> handles = new ArrayList<>(2);
    private @Nullable ShellSession session;

    /** The thread that began the transaction; null outside one. */
    private @Nullable Thread beganOn;

    /** Never leases again. */
    private boolean ended;

    Tenancy(Shell shell, JdbcPool pool, CallerTransaction caller) {
        this.shell = shell;
        this.pool = pool;
        this.caller = caller;
    }

    ConnectionHandle admit(Admission admission) throws SQLException {
        lock.lock();
        try {
            requireUsable();
            ConnectionHandle handle = admission.to(session == null ? lease() : session);
            if (!handles.contains(handle)) {
                handles.add(handle);
            }
            return handle;
        } finally {
            returnIfIdleAndUnlock();
        }
    }

    /** Returns whether the handle was one of these. */
    boolean dismiss(ConnectionHandle handle) {
        lock.lock();
        try {
            return handles.remove(handle);
        } finally {
            returnIfIdleAndUnlock();
        }
    }

    /** Cuts off the handles and drops the transaction, which the pool rolls back. Returns whether more work may come. */
    boolean clear() {
        lock.lock();
        try {
            handles.clear();
            beganOn = null;
            return !ended;
        } finally {
            returnIfIdleAndUnlock();
        }
    }

    void end() {
        lock.lock();
        try {
            ended = true;
            clear();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void begin() throws ResourceException {
        lock.lock();
        try {
            if (beganOn != null) {
                throw new LocalTransactionException("A transaction is already under way on this managed connection");
            }
            perform(ShellSession::begin);
            beganOn = Thread.currentThread();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void commit() throws ResourceException {
        lock.lock();
        try {
            if (beganOn == null) {
                throw new LocalTransactionException("There is no transaction to commit; any work has been rolled back");
            }
            beganOn = null;
            perform(ShellSession::commit);
            carryOn();
        } finally {
            returnIfIdleAndUnlock();
        }
    }

    @Override
    public void rollback() {
        lock.lock();
        try {
            if (beganOn == null) {
                return;
            }
            boolean ownThread = beganOn == Thread.currentThread();
            beganOn = null;
            // The server is about to reuse the shell, though the transaction's thread may be on its way into it.
            ended |= !ownThread && handles.isEmpty();
            attempt(ShellSession::rollback);
            carryOn();
            if (ownThread && session != null) {
                session.liftFence();
            }
        } finally {
            returnIfIdleAndUnlock();
        }
    }

    /** Called with the lock, which it gives up while it waits. */
    private ShellSession lease() throws SQLException {
        Lease<PhysicalConnection> lease;
        lock.unlock();
        try {
            lease = pool.borrow();
        } finally {
            lock.lock();
        }
        ShellSession leased = new ShellSession(shell, lease, caller);
        try {
            requireUsable();
            // Another thread of the same transaction may have been quicker.
            if (session == null) {
                if (beganOn != null) {
                    join(leased);
                }
                session = leased;
            }
            return session;
        } finally {
            if (session != leased) {
                leased.close();
            }
        }
    }

    private static void join(ShellSession leased) throws SQLException {
        try {
            leased.begin();
        } catch (SQLException e) {
            throw leased.failed(e);
        }
    }

    private void requireUsable() throws SQLException {
        caller.requireNotRolledBack();
        if (ended) {
            throw new SQLNonTransientConnectionException("The server has discarded this managed connection", "08003");
        }
    }

    private void carryOn() {
        if (!handles.isEmpty()) {
            attempt(ShellSession::carryOn);
        }
    }

    private void perform(Step step) throws LocalTransactionException {
        SQLException failure = attempt(step);
        if (failure != null) {
            throw new LocalTransactionException(failure.getMessage(), failure);
        }
    }

    /**
     * A failed step leaves the connection in an unknown state, so it goes back to the pool, which rolls it back or
     * closes it. That is why a rollback cannot fail. The handles stay until they are closed, and refuse all work.
     */
    private @Nullable SQLException attempt(Step step) {
        if (session == null) {
            return null;
        }
        boolean done = false;
        try {
            step.on(session);
            done = true;
            return null;
        } catch (SQLException e) {
            return session.failed(e);
        } finally {
            if (!done) {
                session.close();
            }
        }
    }

    private void returnIfIdleAndUnlock() {
        try {
            if (session != null && handles.isEmpty() && beganOn == null) {
                session.close();
                session = null;
            }
        } finally {
            lock.unlock();
        }
    }
}
