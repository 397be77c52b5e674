package io.bucketpool.rar;

import io.bucketpool.internal.install.ProtectedSettings;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.lease.CallerTransaction;
import io.bucketpool.rar.server.ServerQuirks;
import io.bucketpool.rar.server.ThisServer;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.TransactionSupport;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * One pool's definition in a server. Each setting is a config property of the same name.
 *
 * <p>Settings are checked when the factory is first used, since servers also make factories that they never fill in.
 */
public final class BucketManagedConnectionFactory extends ConfigProperties
        implements ManagedConnectionFactory, ResourceAdapterAssociation, TransactionSupport {
    private static final long serialVersionUID = 1L;

    private transient volatile @Nullable BucketResourceAdapter adapter;
    private transient volatile @Nullable PrintWriter logWriter;
    private transient volatile @Nullable Map<String, String> protectedValues;

    /** Called by the server. */
    public BucketManagedConnectionFactory() {}

    @Override
    public Object createConnectionFactory(ConnectionManager server) throws ResourceException {
        if (getTransactionSupport() == TransactionSupportLevel.XATransaction
                && !ThisServer.quirks().recoversThisDefinition()) {
            throw new InvalidPropertyException(
                    "xaDataSourceClass is refused: this server never recovers the transactions"
                            + " of a pool that an application defines. Install the pool with the script");
        }
        DefinedPool pool = define();
        BucketManagedConnectionFactory nameOnly = new BucketManagedConnectionFactory();
        nameOnly.setPoolName(getPoolName());
        ManagedDataSource source = new ManagedDataSource(nameOnly, () -> borrowThrough(server));
        pool.dataSource = source;
        return source;
    }

    /**
     * A {@code DataSource} for use without a server, which enlists in no transaction. If this factory has no adapter it
     * is given one, and {@code getResourceAdapter().stop()} closes the pool.
     */
    @Override
    public Object createConnectionFactory() throws ResourceException {
        if (adapter == null) {
            BucketResourceAdapter own = new BucketResourceAdapter();
            own.pools().start(new Host(CallerTransaction.NONE, ServerQuirks.STANDARD));
            adapter = own;
        }
        ConnectionManager unmanaged = (factory, request) ->
                factory.createManagedConnection(null, request).getConnection(null, request);
        return createConnectionFactory(unmanaged);
    }

    @Override
    public ManagedConnection createManagedConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
            throws ResourceException {
        return new LeasingManagedConnection(this, pools().find(define().settings.poolName()), isTransactional());
    }

    /** An idle managed connection holds nothing, so any of this pool's will do. */
    @Override
    @SuppressWarnings("rawtypes") // As the interface has it.
    public @Nullable ManagedConnection matchManagedConnections(
            Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
        for (Object candidate : candidates) {
            if (candidate instanceof LeasingManagedConnection managed && equals(managed.factory())) {
                return managed;
            }
        }
        return null;
    }

    @Override
    public TransactionSupportLevel getTransactionSupport() {
        if (!isTransactional()) {
            return TransactionSupportLevel.NoTransaction;
        }
        String xaClass = getXaDataSourceClass();
        return xaClass == null || xaClass.isBlank()
                ? TransactionSupportLevel.LocalTransaction
                : TransactionSupportLevel.XATransaction;
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return adapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter adapter) {
        this.adapter = (BucketResourceAdapter) adapter;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter logWriter) {
        this.logWriter = logWriter;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof BucketManagedConnectionFactory factory && given().equals(factory.given()));
    }

    @Override
    public int hashCode() {
        return given().hashCode();
    }

    /** Servers log this. By default it would show a hash of the password. */
    @Override
    public String toString() {
        return "Bucketpool definition " + SafeText.value(getPoolName());
    }

    private Connection borrowThrough(ConnectionManager server) throws ResourceException, SQLException {
        Host host = pools().host();
        if (isTransactional()) {
            // WildFly would find this transaction's old managed connection, which another thread may have by now, and
            // destroy it.
            host.caller().requireNotRolledBack();
        }
        return (Connection) server.allocateConnection(this, null);
    }

    private boolean isTransactional() {
        String given = getTransactional();
        return given == null || !given.strip().equalsIgnoreCase("false");
    }

    PoolRegistry pools() throws ResourceException {
        BucketResourceAdapter owner = adapter;
        if (owner == null) {
            throw new ResourceException(this + " belongs to no resource adapter");
        }
        return owner.pools();
    }

    /** The server may have dropped the definition by a later call, while a change waits for its reload. */
    private Map<String, String> withProtected() {
        Map<String, String> settings = given();
        String definition = settings.remove(ProtectedSettings.POINTER);
        if (definition != null) {
            Map<String, String> known = protectedValues;
            if (known == null) {
                known = ProtectedSettings.resolved(ThisServer.quirks().recoveryPassword(definition));
                protectedValues = known;
            }
            known.forEach(settings::putIfAbsent);
        }
        return settings;
    }

    /** Makes sure that the pool of this name is this factory's. */
    private DefinedPool define() throws ResourceException {
        JdbcSettings settings;
        try {
            settings = JdbcSettings.parse(TrialPool.settings(withProtected()));
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(e.getMessage());
        }
        return pools().define(this, settings);
    }
}
