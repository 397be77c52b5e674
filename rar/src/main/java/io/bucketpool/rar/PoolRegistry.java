package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.JdbcSettings;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One adapter's pools, by name.
 *
 * <p>WildFly defines pools before it starts the adapter, and does not stop an adapter that failed to start. Payara
 * defines them afterwards, again at every lookup. So a pool runs from whichever comes later, and a failed start closes
 * what it opened. Across adapters, a name is kept unique by its MBean.
 */
final class PoolRegistry {
    /** A running pool, and the server's view of its borrowers. */
    record Running(JdbcPool pool, CallerTransaction caller) {}

    private final Map<String, JdbcSettings> defined = new LinkedHashMap<>();
    private final Map<String, Running> running = new ConcurrentHashMap<>();

    /** Null unless the adapter is started. */
    private @Nullable CallerTransaction caller;

    synchronized void define(JdbcSettings settings) throws InvalidPropertyException, ResourceAdapterInternalException {
        JdbcSettings earlier = defined.get(settings.poolName());
        if (earlier == null) {
            if (caller != null) {
                run(settings, caller);
            }
            defined.put(settings.poolName(), settings);
        } else if (!earlier.equals(settings)) {
            throw new InvalidPropertyException("poolName=" + settings.poolName()
                    + " is refused: another connection definition has that name and different settings");
        }
    }

    synchronized void start(CallerTransaction caller) throws ResourceAdapterInternalException {
        try {
            for (JdbcSettings settings : defined.values()) {
                run(settings, caller);
            }
            this.caller = caller;
        } finally {
            if (this.caller == null) {
                stop();
            }
        }
    }

    synchronized void stop() {
        caller = null;
        // A pool stays here while it closes, since borrowers may finish their transactions in its grace period.
        running.values().forEach(each -> each.pool().close());
        running.clear();
        defined.clear();
    }

    Running find(String poolName) throws ResourceException {
        Running found = running.get(poolName);
        if (found == null) {
            throw new ResourceException("Pool " + poolName + " is not running");
        }
        return found;
    }

    private void run(JdbcSettings settings, CallerTransaction caller) throws ResourceAdapterInternalException {
        try {
            running.put(settings.poolName(), new Running(JdbcPool.start(settings), caller));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new ResourceAdapterInternalException(e.getMessage(), e);
        }
    }
}
