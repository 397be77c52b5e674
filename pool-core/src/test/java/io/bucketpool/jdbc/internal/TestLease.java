package io.bucketpool.jdbc.internal;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A shared lease as the adapter would write one, with hooks that a test can see and set. */
final class TestLease extends SharedLease {
    final List<ConnectionHandle> closedHandles = new CopyOnWriteArrayList<>();
    volatile Hook hook = handle -> {};

    interface Hook {
        void run(ConnectionHandle handle) throws SQLException;
    }

    private TestLease(BucketPool<PhysicalConnection> pool) throws BorrowException, InterruptedException, SQLException {
        super(pool);
    }

    static TestLease on(JdbcPool pool) throws SQLException {
        return pool.borrow(TestLease::new);
    }

    @Override
    protected void beforeCall(ConnectionHandle handle) throws SQLException {
        hook.run(handle);
    }

    @Override
    protected void handleClosed(ConnectionHandle handle) {
        closedHandles.add(handle);
    }
}
