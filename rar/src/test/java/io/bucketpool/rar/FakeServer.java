package io.bucketpool.rar;

import io.bucketpool.rar.lease.CallerTransaction;
import io.bucketpool.rar.server.ServerQuirks;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.UUID;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.sql.DataSource;

/** The least of a server that an adapter needs. Tests play the rest, so that they choose the order of events. */
final class FakeServer implements AutoCloseable {
    final BucketResourceAdapter adapter = new BucketResourceAdapter();

    /** What the registry says of every thread's transaction. */
    volatile int status = Status.STATUS_NO_TRANSACTION;

    void start() throws ResourceException {
        var registry = answering(TransactionSynchronizationRegistry.class, () -> status);
        adapter.start(answering(BootstrapContext.class, () -> registry));
    }

    void start(ServerQuirks quirks) throws ResourceException {
        adapter.pools().start(new Host(new CallerTransaction(() -> status), quirks));
    }

    /** A factory for two connections to a new database. */
    BucketManagedConnectionFactory factory(String poolName) {
        BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
        factory.setResourceAdapter(adapter);
        factory.setPoolName(poolName);
        factory.setUrl("jdbc:h2:mem:" + UUID.randomUUID());
        factory.setUser("app");
        factory.setPassword("marker-secret");
        factory.setBucketSize("2");
        factory.setBucketCount("1");
        return factory;
    }

    /** Wraps failures as real servers do. */
    static DataSource bind(BucketManagedConnectionFactory factory) throws ResourceException {
        ConnectionManager server = (asked, request) -> {
            try {
                return asked.createManagedConnection(null, request).getConnection(null, request);
            } catch (ResourceException e) {
                throw new ResourceException("The server's own words", new IllegalStateException(e));
            }
        };
        return (DataSource) factory.createConnectionFactory(server);
    }

    static boolean isPublished(String poolName) throws JMException {
        return ManagementFactory.getPlatformMBeanServer()
                .isRegistered(new ObjectName("io.bucketpool:type=Pool,name=" + poolName));
    }

    @Override
    public void close() {
        adapter.stop();
    }

    private static <T> T answering(Class<T> type, Supplier<Object> answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> answer.get()));
    }
}
