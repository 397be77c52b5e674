package io.bucketpool.rar;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.rar.lease.TransactionalLease;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.PrintWriter;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.naming.Reference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What an application finds in JNDI. Every borrow goes through the server, which enlists it.
 *
 * <p>Its serialized form holds only the pool's name. A copy borrows from the pool of that name wherever it is read, so
 * it can be passivated, or replicated to another server.
 */
public final class ManagedDataSource implements DataSource, Referenceable, Serializable {
    private static final long serialVersionUID = 1L;

    private final BucketManagedConnectionFactory factory;
    /** Null in a copy. */
    private final transient @Nullable ConnectionManager server;

    private @Nullable Reference reference;

    ManagedDataSource(BucketManagedConnectionFactory factory, @Nullable ConnectionManager server) {
        this.factory = factory;
        this.server = server;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            if (server == null) {
                return PoolRegistry.dataSourceOf(String.valueOf(factory.getPoolName()))
                        .getConnection();
            }
            // WildFly would find this transaction's old managed connection, which another thread may have by now, and
            // destroy it.
            factory.caller(factory.pools().host()).requireNotRolledBack();
            return (Connection) server.allocateConnection(factory, null);
        } catch (ResourceException e) {
            throw ownCause(e);
        }
    }

    /** Works only with the pool's own user and password. The server chooses the pool, so that is checked afterwards. */
    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        MovableHandle handle = (MovableHandle) getConnection();
        try {
            // A handle that has lost its lease already reaches nothing.
            if (handle.lease() instanceof TransactionalLease lease) {
                lease.managed().pool().requireOwnCredentials(user, password);
            }
            return handle;
        } catch (SQLException e) {
            handle.close();
            throw e;
        }
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return factory.getLogWriter();
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter logWriter) {
        factory.setLogWriter(logWriter);
    }

    /** Zero, which JDBC reads as the system's default: here that is {@code borrowTimeoutMillis}. */
    @Override
    public int getLoginTimeout() {
        return 0;
    }

    /** Refused, because one application would be changing the pool of all. */
    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        if (seconds != 0) {
            throw new SQLFeatureNotSupportedException(
                    "Set borrowTimeoutMillis on pool " + SafeText.value(factory.getPoolName()) + " instead");
        }
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getLogger("io.bucketpool");
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (!isWrapperFor(type)) {
            throw new SQLException(this + " is no " + type.getName());
        }
        return type.cast(this);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }

    @Override
    public @Nullable Reference getReference() {
        return reference;
    }

    @Override
    public void setReference(Reference reference) {
        this.reference = reference;
    }

    @Override
    public String toString() {
        return "Bucketpool data source " + SafeText.value(factory.getPoolName());
    }

    private Object writeReplace() {
        BucketManagedConnectionFactory nameOnly = new BucketManagedConnectionFactory();
        nameOnly.setPoolName(factory.getPoolName());
        return new ManagedDataSource(nameOnly, null);
    }

    /** Servers wrap what a managed connection throws, several causes deep. */
    private static SQLException ownCause(ResourceException wrapped) {
        for (Throwable cause = wrapped; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException own) {
                return own;
            }
        }
        return new SQLException(wrapped.getMessage(), wrapped);
    }
}
