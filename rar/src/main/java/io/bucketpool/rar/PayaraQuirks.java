package io.bucketpool.rar;

import jakarta.resource.spi.ManagedConnectionFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Payara Server 6. This class has all of the adapter's knowledge of a server's internals, and only reads them. */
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

    private static IllegalStateException unknownVersion(ReflectiveOperationException e) {
        return new IllegalStateException("Bucketpool does not know this version of Payara or GlassFish", e);
    }
}
