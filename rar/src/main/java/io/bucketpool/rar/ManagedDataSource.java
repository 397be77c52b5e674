package io.bucketpool.rar;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.rar.lease.TransactionalLease;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Optional;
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

    /** A borrow that goes through the server. */
    interface Borrow {
        Connection run() throws ResourceException, SQLException;
    }

    /** Has only the pool's name. Stored sessions hold this field, so it keeps its name and what it refers to. */
    private final ConfigProperties factory;

    /** Null in a copy. */
    private final transient @Nullable Borrow borrow;

    private transient @Nullable Reference reference;
    private transient volatile @Nullable PrintWriter logWriter;

    ManagedDataSource(ConfigProperties nameOnly, Borrow borrow) {
        this.factory = nameOnly;
        this.borrow = borrow;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            return borrow == null ? original().getConnection() : borrow.run();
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
                lease.owner().pool().requireOwnCredentials(user, password);
            }
            return handle;
        } catch (SQLException e) {
            handle.close();
            throw e;
        }
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter logWriter) {
        this.logWriter = logWriter;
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

    private DataSource original() throws SQLException {
        return DefinedPool.named(factory.getPoolName())
                .flatMap(pool -> Optional.ofNullable(pool.dataSource))
                .orElseThrow(() -> new SQLException(
                        "Pool " + SafeText.value(factory.getPoolName()) + " is not running in this server"));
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
