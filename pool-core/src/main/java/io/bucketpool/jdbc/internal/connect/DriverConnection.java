package io.bucketpool.jdbc.internal.connect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What one connect produced. It keeps the driver's classes loadable until it is closed, even after its pool. */
public final class DriverConnection implements AutoCloseable {
    private final Connection connection;
    private final @Nullable XAConnection xaConnection;
    private final Runnable afterClose;
    private final AtomicBoolean closed = new AtomicBoolean();

    DriverConnection(Connection connection, @Nullable XAConnection xaConnection, Runnable afterClose) {
        this.connection = connection;
        this.xaConnection = xaConnection;
        this.afterClose = afterClose;
    }

    public Connection connection() {
        return connection;
    }

    public XAResource xaResource() throws SQLException {
        if (xaConnection == null) {
            throw new SQLFeatureNotSupportedException("The pool has no xaDataSourceClass");
        }
        return xaConnection.getXAResource();
    }

    @Override
    public void close() throws SQLException {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            if (xaConnection == null) {
                connection.close();
            } else {
                xaConnection.close();
            }
        } finally {
            afterClose.run();
        }
    }
}
