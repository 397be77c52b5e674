package io.bucketpool.rar.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The work that a managed connection has: its handles and its transaction. It leases a connection for the first handle,
 * and returns it as soon as there is neither a handle nor a transaction.
 *
 * <p>{@link #enlist} never leases, because servers lose the cause of a failure there and retry it. The lock is not held
 * while waiting for the pool, so a timeout can end the transaction of a thread that waits.
 */
public final class LeaseScope {
    private final LeaseOwner owner;
    private final CallerTransaction caller;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private final List<MovableHandle> handles = new ArrayList<>(2);

    @GuardedBy("lock")
    private @Nullable TransactionalLease lease;

    /** Null outside a transaction. */
    @GuardedBy("lock")
    private @Nullable Enlistment enlistment;

    /** Never leases again. */
    @GuardedBy("lock")
    private boolean ended;

    public LeaseScope(LeaseOwner owner, CallerTransaction caller) {
        this.owner = owner;
        this.caller = caller;
    }

    /** Leases a connection if there is none yet, and has {@code admission} put a handle on it. */
    public MovableHandle admit(Call<TransactionalLease, MovableHandle, SQLException> admission) throws SQLException {
        lock.lock();
        try {
            return openHandle(admission);
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the handle was one of these. */
    public boolean dismiss(Handle handle) {
        lock.lock();
        try {
            boolean known = handles.remove(handle);
            returnIfIdle();
            return known;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Cuts off the handles and drops the transaction, which the pool rolls back. Returns whether more work may come.
     */
    public boolean clear() {
        lock.lock();
        try {
            handles.clear();
            if (enlistment != null) {
                enlistment.abandon();
                enlistment = null;
            }
            returnIfIdle();
            return !ended;
        } finally {
            lock.unlock();
        }
    }

    public void end() {
        lock.lock();
        try {
            ended = true;
            clear();
        } finally {
            lock.unlock();
        }
    }

    public void enlist(Enlistment next) throws SQLException {
        lock.lock();
        try {
            if (enlistment != null) {
                throw new SQLException("A transaction is already under way on this managed connection", "25001");
            }
            if (lease != null) {
                next.join(lease);
            }
            enlistment = next;
        } finally {
            lock.unlock();
        }
    }

    public boolean isVacant() {
        lock.lock();
        try {
            return handles.isEmpty() && enlistment == null;
        } finally {
            lock.unlock();
        }
    }

    public boolean isEnlisted(Enlistment candidate) {
        lock.lock();
        try {
            return enlistment == candidate;
        } finally {
            lock.unlock();
        }
    }

    public <E extends Exception> void commit(Enlistment ending, Step<E> step) throws E {
        advance(ending, step, () -> true);
    }

    public <E extends Exception> void rollBack(Enlistment ending, Step<E> step) throws E {
        lock.lock();
        try {
            // After a timeout the server reuses the managed connection, though the transaction's own thread may be just
            // about to take a handle from it. Ending the scope has the server discard it instead.
            ended |= enlistment == ending && !ending.isOwnThread() && handles.isEmpty();
            advance(ending, step, () -> true);
        } finally {
            lock.unlock();
        }
    }

    /** Takes a step of a transaction, and lets go of it if that was the last, whether or not the step succeeded. */
    public <E extends Exception> void advance(Enlistment which, Step<E> step, BooleanSupplier wasLast) throws E {
        lock.lock();
        try {
            takeStep(which, step, wasLast);
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private MovableHandle openHandle(Call<TransactionalLease, MovableHandle, SQLException> admission)
            throws SQLException {
        try {
            requireUsable();
            MovableHandle handle = admission.on(lease == null ? borrow() : lease);
            if (!handles.contains(handle)) {
                handles.add(handle);
            }
            return handle;
        } finally {
            returnIfIdle();
        }
    }

    @GuardedBy("lock")
    private <E extends Exception> void takeStep(Enlistment which, Step<E> step, BooleanSupplier wasLast) throws E {
        try {
            step.run();
        } catch (RuntimeException | Error unexpected) {
            // The work may be neither committed nor rolled back, and turning autocommit back on would commit it.
            if (enlistment == which && lease != null) {
                lease.discard();
            }
            throw unexpected;
        } finally {
            if (enlistment == which && wasLast.getAsBoolean()) {
                enlistment = null;
                if (lease != null && !handles.isEmpty()) {
                    lease.carryOn();
                    if (which.isOwnThread()) {
                        lease.liftFence();
                    }
                }
            }
            returnIfIdle();
        }
    }

    @GuardedBy("lock")
    private TransactionalLease borrow() throws SQLException {
        TransactionalLease leased = borrowWithoutLock();
        try {
            requireUsable();
            // Another thread of the same transaction may have been quicker.
            if (lease == null) {
                if (enlistment != null) {
                    enlistment.join(leased);
                }
                lease = leased;
            }
            return lease;
        } finally {
            if (lease != leased) {
                leased.close();
            }
        }
    }

    /** Gives up the lock while it waits for the pool. */
    private TransactionalLease borrowWithoutLock() throws SQLException {
        lock.unlock();
        try {
            return owner.pool().borrow(lender -> new TransactionalLease(owner, lender, caller));
        } finally {
            lock.lock();
        }
    }

    @GuardedBy("lock")
    private void requireUsable() throws SQLException {
        caller.requireNotRolledBack();
        if (ended) {
            throw new SQLNonTransientConnectionException("The server has discarded this managed connection", "08003");
        }
    }

    /** Never throws, since closing a lease does not. */
    @GuardedBy("lock")
    private void returnIfIdle() {
        if (lease != null && handles.isEmpty() && enlistment == null) {
            lease.close();
            lease = null;
        }
    }
}
