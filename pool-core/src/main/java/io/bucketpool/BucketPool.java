package io.bucketpool;

import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.NoConnection;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.upkeep.AsideConnection;
import io.bucketpool.internal.upkeep.Housekeeper;
import io.bucketpool.internal.upkeep.Operations;
import io.bucketpool.internal.upkeep.Shutdown;
import io.bucketpool.internal.upkeep.Snapshots;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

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
 * <p>No operation waits for the network or for a borrower, except {@link #close} and {@link #connectAside()}. On a
 * closed pool, those that change it throw {@link IllegalStateException}.
 *
 * @param <C> the kind of connection
 */
public final class BucketPool<C> implements AutoCloseable {
    private final PoolContext<C> pool;
    private final PoolSettings configured;
    final Lender<C> lender;
    private final Housekeeper<C> housekeeper;
    private final Operations<C> operations;
    private final Snapshots<C> snapshots;

    BucketPool(String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        this.pool = new PoolContext<>(name, new LiveSettings(settings), connector, scheduler);
        this.configured = settings;
        this.lender = new Lender<>(pool);
        this.housekeeper = new Housekeeper<>(pool, lender);
        this.operations = new Operations<>(pool, housekeeper);
        this.snapshots = new Snapshots<>(pool, lender, housekeeper);
        housekeeper.start();
    }

    /**
     * Starts a pool. It opens {@code minBuckets} in the background, so this works while the other end is down.
     *
     * @throws IllegalArgumentException if {@code connectionLimit} leaves nothing to lend
     */
    public static <C> BucketPool<C> start(String name, PoolSettings settings, Connector<C> connector) {
        Operations.requireRoomToLend(settings, connector);
        return new BucketPool<>(name, settings, connector, SharedScheduler.acquire());
    }

    /**
     * Borrows a connection, waiting up to {@code borrowTimeoutMillis} in all.
     *
     * @throws BorrowException on a timeout, saying how full the pool is and why, or if the pool is closed
     */
    public Lease<C> borrow() throws BorrowException, InterruptedException {
        return new Lease<>(this);
    }

    /** The name that the pool was started with. */
    public String name() {
        return pool.name;
    }

    /** The settings in force. */
    public PoolSettings settings() {
        return pool.layout.settings.values();
    }

    /** The settings that the pool was started with. */
    public PoolSettings configuredSettings() {
        return configured;
    }

    /**
     * Changes several settings as one, and returns the settings now in force.
     *
     * @throws IllegalArgumentException naming the setting, its value and what is allowed; nothing has changed
     */
    public PoolSettings configure(Map<String, String> changes) {
        return operations.configure(changes);
    }

    /** Returns or throws what {@link #configure} would, and changes nothing. */
    public PoolSettings preview(Map<String, String> changes) {
        return operations.preview(changes);
    }

    /** Runs one ordinary sweep now, and says what it did. */
    public String sweep() {
        return operations.sweep();
    }

    /**
     * Moves every busy connection that it can to a lower bucket, and reclaims the buckets left unused down to {@code
     * minBuckets}, whatever the delay and the window. Says what it did.
     */
    public String defragment() {
        return operations.defragment();
    }

    /** Replaces idle connections now, and busy ones on return. */
    public void flush() {
        operations.flush("Flushed");
    }

    /** As {@link #flush()}, with the reason in the event and the log. */
    public void flush(String reason) {
        operations.flush("Flushed: " + reason);
    }

    /** Stops lending and connecting. New borrows wait out their timeout, and present work goes on. */
    public void suspend() {
        operations.suspend();
    }

    /** Ends a suspension or a drain. */
    public void resume() {
        operations.resume();
    }

    /** Suspends the pool and reclaims every bucket. */
    public void drain() {
        operations.drain();
    }

    /**
     * Takes a connection from its borrower and {@linkplain Connector#abort aborts} it.
     *
     * @throws IllegalArgumentException if no borrower holds that connection
     * @throws IllegalStateException if its lease is {@linkplain Lease#shield shielded}
     */
    public void abort(long connectionId) {
        operations.abort(connectionId);
    }

    /** Reclaims an active bucket now, pinned or not. If that leaves fewer than {@code minBuckets}, one is added. */
    public String reclaimBucket(long id) {
        return operations.reclaimBucket(id);
    }

    /** Moves an active bucket down past those just below it that are unpinned and hold nothing. */
    public String promoteBucket(long id) {
        return operations.promoteBucket(id);
    }

    /** As {@link #defragment}, for one unpinned bucket. */
    public String defragmentBucket(long id) {
        return operations.defragmentBucket(id);
    }

    /** Sets whether sweeps and defragmentation leave an active bucket alone. */
    public void pinBucket(long id, boolean pinned) {
        operations.pinBucket(id, pinned);
    }

    /**
     * Opens one connection outside the buckets, even while the pool is exhausted or suspended. It counts toward {@code
     * connectionLimit}, and a pooled connection is closed if that is needed to make room.
     *
     * @throws java.util.concurrent.TimeoutException after the connect timeout
     * @throws Exception whatever the connector throws
     */
    public Aside<C> connectAside() throws Exception {
        return connectAside(pool.connector);
    }

    /** As {@link #connectAside()}, through another connector, such as one with new credentials. */
    public Aside<C> connectAside(Connector<C> connector) throws Exception {
        if (pool.isClosed()) {
            throw new BorrowException(NoConnection.closed(pool.name));
        }
        return new Aside<>(AsideConnection.connect(pool, housekeeper, connector));
    }

    /** Every bucket and slot, now. */
    public PoolSnapshot snapshot() {
        return snapshots.snapshot();
    }

    /** The counters and recent waits. */
    public PoolStatistics statistics() {
        return snapshots.statistics();
    }

    /** The last 200 events, oldest first. */
    public List<PoolEvent> recentEvents() {
        return pool.events.recent();
    }

    /** Delivers later events in order, on a thread of the pool. A listener that falls far behind loses the oldest. */
    public void addListener(Consumer<PoolEvent> listener) {
        pool.events.addListener(listener);
    }

    /** Releases all waiters, gives borrowers {@code closeGraceMillis} to finish, and aborts what is still held. */
    @Override
    public void close() {
        Shutdown.run(pool, lender, housekeeper);
    }
}
