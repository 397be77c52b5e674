package io.bucketpool;

import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.tuning.Tuning;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool of connections that grows and shrinks a bucket at a time. Every method is safe on any thread.
 *
 * <pre>{@code
 * try (BucketPool<Socket> pool = BucketPool.start("cache", PoolSettings.defaults(), connector);
 *         Lease<Socket> lease = pool.borrow()) {
 *     lease.connection().getOutputStream().write(request);
 * }
 * }</pre>
 *
 * <p>Operators steer a pool through its MBeans: see {@code PoolMBeans}.
 *
 * @param <C> the kind of connection
 */
public final class BucketPool<C> implements AutoCloseable {
    private final Lender<C> lender;
    private final Engine<C> engine;

    BucketPool(String name, Tuning tuning, Connector<C> connector, Scheduler scheduler) {
        this.engine = new Engine<>(name, tuning, connector, scheduler);
        this.lender = engine.lender;
    }

    /**
     * Starts a pool. It opens {@code minBuckets} in the background, so this works while the other end is down.
     *
     * @throws IllegalArgumentException if the name has over 256 characters, or {@code connectionLimit} leaves nothing
     *     to lend
     */
    public static <C> BucketPool<C> start(String name, PoolSettings settings, Connector<C> connector) {
        return start(name, settings, connector, null);
    }

    /**
     * Starts a pool with the settings that an operator has saved in a file, on top of those given. A file that cannot be
     * used never stops the pool: the log says why.
     */
    @SuppressWarnings("exports") // Users need not have the null annotations.
    public static <C> BucketPool<C> start(
            String name, PoolSettings settings, Connector<C> connector, @Nullable Path tuningFile) {
        PoolNames.check(name);
        ReservedConnections.of(connector).check(settings);
        Tuning tuning = new Tuning(
                name, settings, saved -> ReservedConnections.of(connector).check(saved), tuningFile);
        try {
            return new BucketPool<>(name, tuning, connector, SharedScheduler.acquire());
        } catch (RuntimeException | Error e) {
            tuning.release();
            throw e;
        }
    }

    /**
     * Borrows a connection, waiting up to {@code borrowTimeoutMillis} in all.
     *
     * @throws BorrowException on a timeout, saying how full the pool is and why, or if the pool is closed
     */
    public Lease<C> borrow() throws BorrowException, InterruptedException {
        return new SlotLease<>(lender);
    }

    /** The name that the pool was started with. */
    public String name() {
        return engine.pool.name;
    }

    /** The settings in force. */
    public PoolSettings settings() {
        return engine.pool.layout.settings.values();
    }

    /** The settings that were given to {@code start}. */
    public PoolSettings configuredSettings() {
        return engine.tuning.configured;
    }

    /**
     * Changes several settings as one, and returns the settings now in force.
     *
     * @throws IllegalArgumentException naming the setting, its value and what is allowed; nothing has changed
     * @throws IllegalStateException if the pool is closed
     */
    public PoolSettings configure(Map<String, String> changes) {
        return engine.operations.configure(changes);
    }

    /** Every bucket and slot, now. */
    public PoolSnapshot snapshot() {
        return engine.snapshots.ofPool();
    }

    /** The counters and recent waits. */
    public PoolStatistics statistics() {
        return engine.statistics.read();
    }

    /** The last 200 events, oldest first. */
    public List<PoolEvent> recentEvents() {
        return engine.pool.events.recent();
    }

    /** Delivers later events in order, on a thread of the pool. A listener that falls far behind loses the oldest. */
    public void addListener(Consumer<PoolEvent> listener) {
        engine.pool.events.addListener(listener);
    }

    /** Tells an observer of later borrows, returns and connects. Without any, the pool does not time them. */
    public void addObserver(PoolObserver observer) {
        engine.pool.observers.add(observer);
    }

    /** Does nothing if the observer was not added. */
    public void removeObserver(PoolObserver observer) {
        engine.pool.observers.remove(observer);
    }

    /** Releases all waiters, gives borrowers {@code closeGraceMillis} to finish, and aborts what is still held. */
    @Override
    public void close() {
        engine.close();
    }
}
