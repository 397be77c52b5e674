package io.bucketpool.rar;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.jdbc.internal.handle.SharedLease;
import io.bucketpool.rar.lease.CallerTransaction;
import io.bucketpool.rar.lease.LeaseOwner;
import io.bucketpool.rar.lease.LeaseScope;
import io.bucketpool.rar.lease.LeasingLocalTransaction;
import io.bucketpool.rar.lease.TransactionalLease;
import io.bucketpool.rar.xa.LeasingXaResource;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.EISSystemException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import jakarta.resource.spi.ResourceAllocationException;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What the server pools. It has no connection of its own: its {@link LeaseScope} leases one while there is work. */
final class LeasingManagedConnection implements ManagedConnection, LeaseOwner {
    private final ConfigProperties factory;
    private final RunningPool running;
    private final boolean transactional;
    private final LeaseScope scope;
    private final LocalTransaction localTransaction;
    private final XAResource xaResource;
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private volatile @Nullable PrintWriter logWriter;

    LeasingManagedConnection(ConfigProperties factory, RunningPool running, boolean transactional) {
        this.factory = factory;
        this.running = running;
        this.transactional = transactional;
        this.scope = new LeaseScope(this, transactional ? running.host().caller() : CallerTransaction.NONE);
        this.localTransaction = new LeasingLocalTransaction(scope);
        this.xaResource = new LeasingXaResource(scope, running.pool(), running.recovery());
    }

    ConfigProperties factory() {
        return factory;
    }

    @Override
    public JdbcPool pool() {
        return running.pool();
    }

    @Override
    public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
            throws ResourceException {
        try {
            if (subject != null) {
                requireOwnUser(subject);
            }
            return scope.admit(MovableHandle::new);
        } catch (SQLException e) {
            if (running.host().quirks().losesFailedManagedConnections() && scope.isVacant()) {
                ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, e);
                listeners.forEach(listener -> listener.connectionErrorOccurred(event));
            }
            throw new ResourceAllocationException(e.getMessage(), e);
        }
    }

    @Override
    public void associateConnection(Object connection) throws ResourceException {
        // Payara moves a transaction's second handle back to its own managed connection just after it is closed.
        if (connection instanceof MovableHandle closed && closed.lease() == null) {
            return;
        }
        if (!(connection instanceof MovableHandle handle
                && handle.lease() instanceof TransactionalLease previous
                && previous.owner() instanceof LeasingManagedConnection from
                && from.running.equals(running))) {
            throw new ResourceException(
                    "Only an open connection of pool " + SafeText.value(factory.getPoolName()) + " can move here");
        }
        try {
            if (from != this) {
                previous.requireNoOwnTransaction();
            }
            scope.admit(lease -> {
                handle.moveTo(lease);
                return handle;
            });
        } catch (SQLException e) {
            throw new ResourceAllocationException(e.getMessage(), e);
        }
        if (from != this) {
            from.scope.dismiss(handle);
        }
    }

    /**
     * A handle from before a cleanup is not reported: the managed connection may be working for someone else by now.
     */
    @Override
    public void closed(Handle handle, SharedLease lease) {
        if (scope.dismiss(handle)) {
            if (!lease.isOpen()) {
                lease.endOwnTransaction(false);
            }
            ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
            event.setConnectionHandle(handle);
            listeners.forEach(listener -> listener.connectionClosed(event));
        }
    }

    @Override
    public void tell(BiConsumer<ConnectionEventListener, ConnectionEvent> method, int eventId) {
        // Payara throws if a pool that joins no transaction tells it of one.
        if (transactional) {
            ConnectionEvent event = new ConnectionEvent(this, eventId);
            listeners.forEach(listener -> method.accept(listener, event));
        }
    }

    @Override
    public void cleanup() throws ResourceException {
        if (!scope.clear()) {
            throw new ResourceException("A transaction on pool " + SafeText.value(factory.getPoolName())
                    + " was rolled back by another thread than its own, as at a timeout."
                    + " This managed connection must be discarded; no database connection is lost");
        }
    }

    @Override
    public void destroy() {
        scope.end();
    }

    @Override
    public LocalTransaction getLocalTransaction() {
        return localTransaction;
    }

    @Override
    public XAResource getXAResource() throws ResourceException {
        if (!running.pool().settings().isXa()) {
            throw new NotSupportedException("Pool " + SafeText.value(factory.getPoolName())
                    + " has no xaDataSourceClass, so it takes part in local transactions only");
        }
        return xaResource;
    }

    /** WildFly asks each new managed connection, also for recovery, so this must not wait for a free connection. */
    @Override
    public ManagedConnectionMetaData getMetaData() throws ResourceException {
        try {
            return new DatabaseDescription(pool().identity()
                    .orElseThrow(() -> new EISSystemException("Pool " + SafeText.value(factory.getPoolName())
                            + " has not connected to its database yet")));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ResourceException(e);
        }
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter logWriter) {
        this.logWriter = logWriter;
    }

    /** A server may pass an empty credential, or the configured user with a password that has since been rotated. */
    private void requireOwnUser(Subject subject) throws SQLException {
        // Payara passes a subject at every borrow, and asking it for one class of credentials would copy them.
        for (Object any : subject.getPrivateCredentials()) {
            if (any instanceof PasswordCredential credential) {
                String user = credential.getUserName();
                if (user != null && !user.isEmpty() && !user.equals(factory.getUser())) {
                    running.pool().requireOwnCredentials(user, new String(credential.getPassword()));
                }
            }
        }
    }
}
