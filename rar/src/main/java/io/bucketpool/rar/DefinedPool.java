package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.server.PublishedMetrics;
import io.bucketpool.rar.xa.Recovery;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One pool that a server has defined. Its monitor is held while it starts or closes, which delays no other pool. */
final class DefinedPool {
    /** Those of every adapter in this class loader. */
    private static final Set<DefinedPool> RUNNING = ConcurrentHashMap.newKeySet();

    final ManagedConnectionFactory factory;
    final JdbcSettings settings;

    /** Null before the start, and from the beginning of the close. */
    private volatile @Nullable RunningPool running;

    /** The newest that the server has asked for. Serialized copies borrow through it. */
    volatile @Nullable DataSource dataSource;

    private volatile boolean closed;

    private @Nullable PublishedMetrics metrics;

    DefinedPool(ManagedConnectionFactory factory, JdbcSettings settings) {
        this.factory = factory;
        this.settings = settings;
    }

    /** The running pool of this name, in any adapter. */
    static Optional<DefinedPool> named(@Nullable String poolName) {
        return RUNNING.stream()
                .filter(pool -> pool.settings.poolName().equals(poolName))
                .findAny();
    }

    Optional<RunningPool> running() {
        return Optional.ofNullable(running);
    }

    /** Starts the pool unless it runs already. False if it has been closed, which is for good. */
    synchronized boolean start(Host host) throws ResourceAdapterInternalException {
        if (!closed && running == null) {
            try {
                ConfigProperties trial =
                        factory instanceof ConfigProperties given && given.getPreflight() != null ? given : null;
                JdbcPool pool = trial == null
                        ? JdbcPool.start(
                                settings,
                                TrialPool.isTrial(settings) ? TrialPool.withoutFiles(host.quirks()) : host.quirks())
                        : TrialPool.start(
                                settings,
                                host.quirks(),
                                named(trial.getPoolName()).flatMap(DefinedPool::running));
                Recovery recovery = new Recovery(pool, host.quirks());
                recovery.start();
                running = new RunningPool(pool, recovery, host);
                RUNNING.add(this);
                if (trial == null) {
                    metrics = new PublishedMetrics(pool.pool());
                    metrics.addTo(host.quirks());
                }
                host.quirks().poolsChanged();
            } catch (IllegalArgumentException | IllegalStateException e) {
                closed = true;
                throw new ResourceAdapterInternalException(e.getMessage(), e);
            }
        }
        return !closed;
    }

    /** False from the moment that a thread begins to close it. */
    boolean isOpen() {
        return !closed;
    }

    /** Returns when the pool has closed, whichever thread closed it. */
    synchronized void close() {
        closed = true;
        RUNNING.remove(this);
        RunningPool closing = running;
        running = null;
        if (metrics != null) {
            metrics.remove();
        }
        if (closing != null) {
            closing.host().quirks().poolsChanged();
            closing.recovery().stop();
            closing.pool().close();
        }
    }
}
