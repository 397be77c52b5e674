package io.bucketpool.rar;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One adapter's pools, by name.
 *
 * <p>WildFly defines pools before it starts the adapter, and does not stop an adapter that failed to start. Payara
 * defines them afterwards, again at every lookup. So a pool runs from whichever comes later, and a failed start closes
 * what it opened. Across adapters, a name is kept unique by its MBean.
 */
final class PoolRegistry {
    private static final long WATCH_MILLIS = 1_000;
    private static final long START_SECONDS = 10;

    /** The server, as a started adapter knows it. */
    record Host(CallerTransaction caller, ServerQuirks quirks) {}

    record Running(JdbcPool pool, Host host) {}

    private record Definition(ManagedConnectionFactory factory, JdbcSettings settings) {}

    /** The newest data source of each pool of any adapter in this class loader, for serialized copies to find. */
    private static final Map<Running, DataSource> BOUND = new ConcurrentHashMap<>();

    private final Map<String, DataSource> sources = new ConcurrentHashMap<>();
    private final Map<String, Definition> defined = new LinkedHashMap<>();
    private final Map<String, Running> running = new ConcurrentHashMap<>();
    private final CountDownLatch startedOrStopped = new CountDownLatch(1);
    private @Nullable Timer watch;

    /** Null unless the adapter is started. */
    private volatile @Nullable Host host;

    synchronized void define(ManagedConnectionFactory factory, JdbcSettings settings)
            throws InvalidPropertyException, ResourceAdapterInternalException {
        Definition earlier = defined.get(settings.poolName());
        if (earlier != null && earlier.factory().equals(factory)) {
            return;
        }
        closeDropped();
        if (defined.containsKey(settings.poolName())) {
            throw new InvalidPropertyException("poolName=" + settings.poolName()
                    + " is refused: another connection definition has that name and different settings");
        }
        if (host != null) {
            run(settings, host);
        }
        defined.put(settings.poolName(), new Definition(factory, settings));
    }

    synchronized void start(Host started) throws ResourceAdapterInternalException {
        try {
            for (Definition definition : defined.values()) {
                run(definition.settings(), started);
            }
            host = started;
        } finally {
            if (host == null) {
                stop();
            }
            startedOrStopped.countDown();
        }
        if (started.quirks().dropsDefinitionsSilently()) {
            watch = new Timer("bucketpool-definitions", true);
            watch.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            closeDropped();
                        }
                    },
                    WATCH_MILLIS,
                    WATCH_MILLIS);
        }
    }

    synchronized void stop() {
        if (watch != null) {
            watch.cancel();
        }
        List.copyOf(defined.keySet()).forEach(this::close);
        host = null;
    }

    void bind(String poolName, DataSource source) {
        sources.put(poolName, source);
        Running found = running.get(poolName);
        if (found != null) {
            BOUND.put(found, source);
        }
    }

    static DataSource dataSourceOf(String poolName) throws ResourceException {
        return BOUND.entrySet().stream()
                .filter(bound -> bound.getKey().pool().settings().poolName().equals(poolName))
                .map(Map.Entry::getValue)
                .findAny()
                .orElseThrow(() -> new ResourceException("Pool " + poolName + " is not running in this server"));
    }

    Host host() throws ResourceException {
        Host started = host;
        if (started == null) {
            throw new ResourceException("The Bucketpool adapter is not running");
        }
        return started;
    }

    /** At boot, WildFly's first recovery scan can come just before it starts the adapter. */
    Running find(String poolName) throws ResourceException {
        try {
            if (!startedOrStopped.await(START_SECONDS, SECONDS)) {
                throw new ResourceException("The server has not started the Bucketpool adapter");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Running found = running.get(poolName);
        if (found == null) {
            throw new ResourceException("Pool " + poolName + " is not running");
        }
        return found;
    }

    private synchronized void closeDropped() {
        Host started = host;
        for (Definition definition : List.copyOf(defined.values())) {
            if (started != null && !started.quirks().holds(definition.factory())) {
                close(definition.settings().poolName());
            }
        }
    }

    private void close(String poolName) {
        defined.remove(poolName);
        sources.remove(poolName);
        Running closing = running.remove(poolName);
        if (closing != null) {
            BOUND.remove(closing);
            closing.pool().close();
        }
    }

    private void run(JdbcSettings settings, Host started) throws ResourceAdapterInternalException {
        try {
            running.put(settings.poolName(), new Running(JdbcPool.start(settings), started));
            Optional.ofNullable(sources.get(settings.poolName()))
                    .ifPresent(source -> bind(settings.poolName(), source));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new ResourceAdapterInternalException(e.getMessage(), e);
        }
    }
}
