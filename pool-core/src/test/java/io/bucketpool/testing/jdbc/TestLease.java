package io.bucketpool.testing.jdbc;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.jdbc.internal.handle.SharedLease;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A shared lease as the adapter would write one, with hooks that a test can see and set. */
public final class TestLease extends SharedLease {
    public final List<Handle> closedHandles = new CopyOnWriteArrayList<>();
    public volatile Hook hook = () -> {};

    public interface Hook {
        void run() throws SQLException;
    }

    private TestLease(Lender<PhysicalConnection> lender) throws BorrowException, InterruptedException, SQLException {
        super(lender);
    }

    public static TestLease on(JdbcPool pool) throws SQLException {
        return pool.borrow(TestLease::new);
    }

    public MovableHandle newHandle() {
        return new MovableHandle(this);
    }

    @Override
    protected void beforeCall() throws SQLException {
        hook.run();
    }

    @Override
    protected void handleClosed(Handle handle) {
        closedHandles.add(handle);
    }
}
