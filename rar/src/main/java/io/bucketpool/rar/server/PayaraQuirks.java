package io.bucketpool.rar.server;

import jakarta.resource.spi.ManagedConnectionFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Payara Server and Payara Micro. This class and {@link PayaraMetrics} have all that the adapter knows of their internals. */
final class PayaraQuirks implements ServerQuirks {
    /** The server's live table of its connector pools. */
    private final Map<?, ?> pools;

    private final Method factoryOfPool;

    private PayaraQuirks(Map<?, ?> pools, Method factoryOfPool) {
        this.pools = pools;
        this.factoryOfPool = factoryOfPool;
    }

    static Optional<ServerQuirks> detect() {
        Class<?> registry;
        try {
            registry = Class.forName("com.sun.enterprise.connectors.ConnectorRegistry");
        } catch (ClassNotFoundException anotherServer) {
            return Optional.empty();
        }
        try {
            Field pools = registry.getDeclaredField("factories");
            pools.setAccessible(true);
            return Optional.of(new PayaraQuirks(
                    (Map<?, ?>) pools.get(registry.getMethod("getInstance").invoke(null)),
                    Class.forName("com.sun.enterprise.connectors.PoolMetaData").getMethod("getMCF")));
        } catch (ReflectiveOperationException e) {
            throw unknownVersion(e);
        }
    }

    /** A full synchronisation of an instance leaves this folder alone. Payara Micro's default root is temporary. */
    @Override
    public Optional<Path> dataFolder() {
        return Optional.ofNullable(System.getProperty("com.sun.aas.instanceRoot"))
                .filter(root -> !root.contains("payaramicro-rt"))
                .map(root -> Path.of(root, "data"));
    }

    @Override
    public boolean dropsDefinitionsSilently() {
        return true;
    }

    @Override
    public boolean holds(ManagedConnectionFactory definition) {
        try {
            for (Object pool : List.copyOf(pools.values())) {
                if (definition.equals(factoryOfPool.invoke(pool))) {
                    return true;
                }
            }
            return false;
        } catch (ReflectiveOperationException e) {
            throw unknownVersion(e);
        }
    }

    @Override
    public boolean losesFailedManagedConnections() {
        return true;
    }

    /**
     * Payara scans once after it boots, and then erases its log. A branch that it had decided to commit but could not
     * see would be rolled back at some later boot, though the transaction's other branches were committed.
     */
    @Override
    public boolean trustsFailedScan() {
        return Thread.currentThread().getName().equals("JTS Resync Thread");
    }

    /**
     * Payara looks up {@code java:comp/DefaultDataSource} once, and keeps the answer until it stops. This empties that
     * cache, since the pool may be taking the default's place or leaving it.
     */
    @Override
    public void poolsChanged() {
        try {
            Class<?> proxy = Class.forName("org.glassfish.jdbcruntime.DefaultDataSource");
            Field cached = proxy.getDeclaredField("dataSource");
            cached.setAccessible(true);
            cached.set(service(proxy), null);
        } catch (ReflectiveOperationException | RuntimeException e) {
            System.getLogger("io.bucketpool")
                    .log(
                            System.Logger.Level.WARNING,
                            "If this pool is Payara's default datasource, restart the server",
                            e);
        }
    }

    @Override
    public Optional<MetricsEndpoint> metricsEndpoint() throws ReflectiveOperationException {
        return PayaraMetrics.find(PayaraQuirks::service);
    }

    private static Object service(Class<?> type) throws ReflectiveOperationException {
        return Class.forName("org.glassfish.internal.api.Globals")
                .getMethod("get", Class.class)
                .invoke(null, type);
    }

    private static IllegalStateException unknownVersion(ReflectiveOperationException e) {
        return new IllegalStateException("Bucketpool does not know this version of Payara or GlassFish", e);
    }
}
