package io.bucketpool.rar.xa;

import io.bucketpool.internal.function.Step;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A further participant in a transaction, through which a test acts between the phases. */
class Bystander implements XAResource {
    private final Step<?> atPrepare;

    /** Enlisted last, it acts once all the others are prepared and before any is told the outcome. */
    Bystander(Step<?> atPrepare) {
        this.atPrepare = atPrepare;
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        try {
            atPrepare.run();
            return XA_RDONLY;
        } catch (Exception e) {
            throw XaErrors.of(XAException.XA_RBROLLBACK, "The bystander votes no", e);
        }
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {}

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {}

    @Override
    public void rollback(Xid xid) throws XAException {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public Xid[] recover(int flags) {
        return new Xid[0];
    }

    @Override
    public boolean isSameRM(XAResource other) {
        return this == other;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }
}
