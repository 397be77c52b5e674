package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.sql.SQLException;

/** The handle outside a server. It is its own lease, so a borrow allocates nothing else. */
public final class PlainHandle extends GuardedLease implements ConnectionHandle {
    public PlainHandle(Lender<PhysicalConnection> lender) throws BorrowException, InterruptedException, SQLException {
        super(lender);
    }

    @Override
    public GuardedLease lease() {
        return this;
    }

    @Override
    public void beforeCall() {}

    @Override
    public String toString() {
        return describe(this);
    }
}
