package io.bucketpool.rar;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.time.Timer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One adapter's pools, by name. It has no lock, so no pool waits while another starts or closes.
 *
 * <p>WildFly defines pools before it starts the adapter, and does not stop an adapter that failed to start. Payara
 * defines them afterwards, again at every lookup. So a pool runs from whichever comes later, and a failed start closes
 * what it opened. Across adapters, a name is kept unique by its MBean.
 */
final class PoolRegistry {
    private static final long START_SECONDS = 10;

    private final Map<String, DefinedPool> pools = new ConcurrentHashMap<>();
    private final CountDownLatch startedOrStopped = new CountDownLatch(1);
    private final AtomicReference<Runnable> stopWatching = new AtomicReference<>(() -> {});

    /** Null unless the adapter is started. A start sets it and then reads the pools; a definition does the reverse. */
    private volatile @Nullable Host host;

    DefinedPool define(ManagedConnectionFactory factory, JdbcSettings settings)
            throws InvalidPropertyException, ResourceAdapterInternalException {
        while (true) {
            DefinedPool pool = pools.computeIfAbsent(settings.poolName(), name -> new DefinedPool(factory, settings));
            if (pool.factory.equals(factory)) {
                if (startIfHosted(pool)) {
                    return pool;
                }
            } else if (!isDropped(pool)) {
                throw new InvalidPropertyException("poolName=" + SafeText.value(settings.poolName())
                        + " is refused: another connection definition has that name and different settings");
            }
            close(pool);
        }
    }

    void start(Host started) throws ResourceAdapterInternalException {
        host = started;
        boolean allStarted = false;
        try {
            for (DefinedPool pool : pools.values()) {
                pool.start(started);
            }
            if (started.quirks().dropsDefinitionsSilently()) {
                watchForDropped();
            }
            allStarted = true;
        } finally {
            if (!allStarted) {
                stop();
            }
            startedOrStopped.countDown();
        }
    }

    /** Closes all pools at once, so that their grace periods do not add up. */
    void stop() {
        host = null;
        Scheduler scheduler = SharedScheduler.acquire();
        try {
            CompletableFuture.allOf(pools.values().stream()
                            .map(pool -> CompletableFuture.runAsync(() -> close(pool), scheduler::execute))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            stopWatching.getAndSet(() -> {}).run();
            scheduler.release();
        }
    }

    Host host() throws ResourceException {
        Host started = host;
        if (started == null) {
            throw new ResourceException("The Bucketpool adapter is not running");
        }
        return started;
    }

    /** At boot, WildFly's first recovery scan can come just before it starts the adapter. */
    RunningPool find(String poolName) throws ResourceException {
        try {
            if (!startedOrStopped.await(START_SECONDS, SECONDS)) {
                throw new ResourceException("The server has not started the Bucketpool adapter");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.ofNullable(pools.get(poolName))
                .flatMap(DefinedPool::running)
                .orElseThrow(() -> new ResourceException("Pool " + SafeText.value(poolName) + " is not running"));
    }

    /** False if the pool has been closed. One that cannot start is forgotten. */
    private boolean startIfHosted(DefinedPool pool) throws ResourceAdapterInternalException {
        Host started = host;
        try {
            return started == null || pool.start(started);
        } catch (ResourceAdapterInternalException e) {
            close(pool);
            throw e;
        }
    }

    private boolean isDropped(DefinedPool pool) {
        Host started = host;
        return started != null && !started.quirks().holds(pool.factory);
    }

    /** The timer is set only once, and so repeats every second. */
    private void watchForDropped() {
        Scheduler scheduler = SharedScheduler.acquire();
        Timer timer = scheduler.timer(() -> pools.values().stream()
                .filter(pool -> pool.isOpen() && isDropped(pool))
                .forEach(pool -> scheduler.execute(() -> close(pool))));
        timer.setFor(scheduler.nanos() + Timer.REPEAT);
        stopWatching.set(() -> {
            timer.cancel();
            scheduler.release();
        });
    }

    /** The name stays taken until the pool has closed, since its MBean holds it until then. */
    private void close(DefinedPool pool) {
        try {
            pool.close();
        } finally {
            pools.remove(pool.settings.poolName(), pool);
        }
    }
}
