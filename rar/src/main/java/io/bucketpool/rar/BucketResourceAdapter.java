package io.bucketpool.rar;

import io.bucketpool.rar.lease.CallerTransaction;
import io.bucketpool.rar.server.ThisServer;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionSynchronizationRegistry;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The adapter as a server starts and stops it. Its pools live exactly as long as it does. */
public final class BucketResourceAdapter implements ResourceAdapter {
    private final PoolRegistry pools = new PoolRegistry();

    /** Called by the server. */
    public BucketResourceAdapter() {}

    PoolRegistry pools() {
        return pools;
    }

    @Override
    public void start(BootstrapContext context) throws ResourceAdapterInternalException {
        TransactionSynchronizationRegistry transactions = context.getTransactionSynchronizationRegistry();
        pools.start(new Host(new CallerTransaction(transactions::getTransactionStatus), ThisServer.quirks()));
    }

    @Override
    public void stop() {
        pools.stop();
    }

    @Override
    public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec) throws ResourceException {
        throw new NotSupportedException("Bucketpool delivers no messages");
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {}

    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) {
        return new XAResource[0];
    }

    /** Two adapters are never alike, since each has its own pools. The specification wants that declared. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
