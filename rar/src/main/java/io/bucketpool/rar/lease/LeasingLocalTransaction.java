package io.bucketpool.rar.lease;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A managed connection's local transactions, one after another. */
public final class LeasingLocalTransaction implements LocalTransaction {
    private final LeaseScope scope;
    private volatile @Nullable Local current;

    private static final class Local extends Enlistment {
        void commit() throws SQLException {
            TransactionalLease work = lease;
            if (work != null) {
                work.attempt(() -> {
                    work.readyToCommit();
                    work.endLocalTransaction(Connection::commit);
                });
            }
        }

        /** Cannot fail: if the connection will not roll back, the pool closes it. */
        void rollback() {
            TransactionalLease work = lease;
            if (work != null) {
                work.rollBack(() -> work.endLocalTransaction(Connection::rollback));
            }
        }
    }

    public LeasingLocalTransaction(LeaseScope scope) {
        this.scope = scope;
    }

    @Override
    public void begin() throws ResourceException {
        Local next = new Local();
        try {
            scope.enlist(next);
            current = next;
        } catch (SQLException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }

    @Override
    public void commit() throws ResourceException {
        Local ending = takeCurrent();
        if (ending == null) {
            throw new LocalTransactionException("There is no transaction to commit; any work has been rolled back");
        }
        try {
            scope.commit(ending, ending::commit);
        } catch (SQLException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }

    @Override
    public void rollback() {
        Local ending = takeCurrent();
        if (ending != null) {
            scope.rollBack(ending, ending::rollback);
        }
    }

    private @Nullable Local takeCurrent() {
        Local taken = current;
        current = null;
        return taken;
    }
}
