package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.ConnectionHandle;
import io.bucketpool.jdbc.internal.JdbcPool;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The work that a shell has: its handles and its transaction. It leases a connection for the first handle, and returns
 * it as soon as there is neither a handle nor a transaction.
 *
 * <p>{@link #enlist} never leases, because servers lose the cause of a failure there and retry it. The lock is not held
 * while waiting for the pool, so a timeout can end the transaction of a thread that waits.
 */
final class Tenancy {
    /** Puts a handle on a session. */
    interface Admission {
        ConnectionHandle to(ShellSession session) throws SQLException;
    }

    interface Step<E extends Exception> {
        void run() throws E;
    }

    private final Shell shell;
    private final JdbcPool pool;
    private final CallerTransaction caller;

    // The lock guards the fields below it.
    private final ReentrantLock lock = new ReentrantLock();
    private final List<ConnectionHandle> handles = new ArrayList<>(2);
    private @Nullable ShellSession session;

    /** Null outside a transaction. */
    private @Nullable Enlistment enlistment;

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
            if (enlistment != null) {
                enlistment.abandon();
                enlistment = null;
            }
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

    void enlist(Enlistment next) throws SQLException {
        lock.lock();
        try {
            if (enlistment != null) {
                throw new SQLException("A transaction is already under way on this managed connection", "25001");
            }
            if (session != null) {
                next.join(session);
            }
            enlistment = next;
        } finally {
            lock.unlock();
        }
    }

    boolean isVacant() {
        lock.lock();
        try {
            return handles.isEmpty() && enlistment == null;
        } finally {
            lock.unlock();
        }
    }

    boolean isEnlisted(Enlistment candidate) {
        lock.lock();
        try {
            return enlistment == candidate;
        } finally {
            lock.unlock();
        }
    }

    <E extends Exception> void commit(Enlistment ending, Step<E> step) throws E {
        advance(ending, step, () -> true);
    }

    <E extends Exception> void rollBack(Enlistment ending, Step<E> step) throws E {
        lock.lock();
        try {
            // The server is about to reuse the shell, though the transaction's thread may be on its way into it.
            ended |= enlistment == ending && !ending.isOwnThread() && handles.isEmpty();
            advance(ending, step, () -> true);
        } finally {
            lock.unlock();
        }
    }

    /** Takes a step of a transaction, and lets go of it if that was the last, whether or not the step succeeded. */
    <E extends Exception> void advance(Enlistment which, Step<E> step, BooleanSupplier wasLast) throws E {
        lock.lock();
        try {
            step.run();
        } finally {
            if (enlistment == which && wasLast.getAsBoolean()) {
                enlistment = null;
                if (session != null && !handles.isEmpty()) {
                    session.carryOn();
                    if (which.isOwnThread()) {
                        session.liftFence();
                    }
                }
            }
            returnIfIdleAndUnlock();
        }
    }

    /** Called with the lock, which it gives up while it waits. */
    private ShellSession lease() throws SQLException {
        ShellSession leased;
        lock.unlock();
        try {
            leased = pool.borrow(buckets -> new ShellSession(shell, buckets, caller));
        } finally {
            lock.lock();
        }
        try {
            requireUsable();
            // Another thread of the same transaction may have been quicker.
            if (session == null) {
                if (enlistment != null) {
                    enlistment.join(leased);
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

    private void requireUsable() throws SQLException {
        caller.requireNotRolledBack();
        if (ended) {
            throw new SQLNonTransientConnectionException("The server has discarded this managed connection", "08003");
        }
    }

    private void returnIfIdleAndUnlock() {
        try {
            if (session != null && handles.isEmpty() && enlistment == null) {
                session.close();
                session = null;
            }
        } finally {
            lock.unlock();
        }
    }
}
