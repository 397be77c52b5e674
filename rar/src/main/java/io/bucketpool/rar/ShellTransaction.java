package io.bucketpool.rar;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A shell's local transactions, one after another. */
final class ShellTransaction implements LocalTransaction {
    private final Tenancy tenancy;
    private volatile @Nullable Local current;

    private static final class Local extends Enlistment {
        void commit() throws SQLException {
            ShellSession work = session;
            if (work != null) {
                work.attempt(() -> {
                    work.readyToCommit();
                    work.physical().connection().commit();
                });
            }
        }

        /** Cannot fail: if the connection will not roll back, the pool closes it. */
        void rollback() {
            ShellSession work = session;
            if (work != null) {
                work.rollBack(() -> work.physical().connection().rollback());
            }
        }
    }

    ShellTransaction(Tenancy tenancy) {
        this.tenancy = tenancy;
    }

    @Override
    public void begin() throws ResourceException {
        Local next = new Local();
        try {
            tenancy.enlist(next);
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
            tenancy.commit(ending, ending::commit);
        } catch (SQLException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }

    @Override
    public void rollback() {
        Local ending = takeCurrent();
        if (ending != null) {
            tenancy.rollBack(ending, ending::rollback);
        }
    }

    private @Nullable Local takeCurrent() {
        Local taken = current;
        current = null;
        return taken;
    }
}
