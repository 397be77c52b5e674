package io.bucketpool;

import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.tuning.Tuning;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
 * <p>No operation waits for the network or for a borrower, except {@link #close} and {@link #cancel}. On a
 * closed pool, those that change it throw {@link IllegalStateException}.
 *
 * @param <C> the kind of connection
 */
public final class BucketPool<C> implements AutoCloseable {
    private final Lender<C> lender;
    private final Engine<C> engine;

    BucketPool(String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        this(name, new Tuning(name, settings, ReservedConnections.of(connector)::check, null), connector, scheduler);
    }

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
     * Starts a pool with the settings that {@link #save} has kept in a file, on top of those given. A file that cannot
     * be used never stops the pool: see {@link #tuningProblem}.
     */
    @SuppressWarnings("exports") // Users need not have the null annotations.
    public static <C> BucketPool<C> start(
            String name, PoolSettings settings, Connector<C> connector, @Nullable Path tuningFile) {
        PoolNames.check(name);
        ReservedConnections.of(connector).check(settings);
        Tuning tuning = new Tuning(name, settings, ReservedConnections.of(connector)::check, tuningFile);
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

    /** Why the tuning file is not used, or an empty string. */
    public String tuningProblem() {
        return engine.tuning.problem();
    }

    /**
     * Keeps the settings in force for the next start, and says what it did.
     *
     * @throws IllegalStateException if there is no tuning file, or it cannot be replaced; it is then as it was
     */
    public String save() {
        return engine.operations.save();
    }

    /** Drops the saved settings, and says what it did. Those in force stay. */
    public String forget() {
        return engine.operations.forget();
    }

    /**
     * Changes several settings as one, and returns the settings now in force.
     *
     * @throws IllegalArgumentException naming the setting, its value and what is allowed; nothing has changed
     */
    public PoolSettings configure(Map<String, String> changes) {
        return engine.operations.configure(changes);
    }

    /** Runs one ordinary sweep now, and says what it did. */
    public String sweep() {
        return engine.operations.sweep();
    }

    /**
     * Moves every busy connection that it can to a lower bucket, and reclaims the buckets left unused down to {@code
     * minBuckets}, whatever the delay and the window. Says what it did.
     */
    public String defragment() {
        return engine.operations.defragment();
    }

    /** Replaces idle connections now, and busy ones on return. */
    public void flush() {
        engine.operations.flush("");
    }

    /** Stops lending and connecting. New borrows wait out their timeout, and present work goes on. */
    public void suspend() {
        engine.operations.suspend();
    }

    /** Ends a suspension or a drain. */
    public void resume() {
        engine.operations.resume();
    }

    /** Suspends the pool and reclaims every bucket. */
    public void drain() {
        engine.operations.drain();
    }

    /**
     * Sends new borrows to the other nodes at once, and lets present work on this one finish. Its state in {@link
     * #snapshot()} becomes {@code DRAINED} when the pool has no connection to it.
     *
     * @throws IllegalArgumentException if the setting {@code nodes} has no such name
     */
    public void drainNode(String name) {
        engine.operations.drainNode(name);
    }

    /**
     * Says that a node is the true primary, whatever its history, as after a restore or an upgrade. Writes that only another
     * node has are out of the application's sight from then on. Returns what it did.
     *
     * @throws IllegalArgumentException if the setting {@code nodes} has no such name
     * @throws IllegalStateException if the node does not answer, or does not take writes
     */
    public String acceptPrimary(String name) {
        return engine.operations.acceptPrimary(name);
    }

    /** Undoes {@link #drainNode}. The node serves again once it answers. */
    public void resumeNode(String name) {
        engine.operations.resumeNode(name);
    }

    /**
     * Takes a connection from its borrower and {@linkplain Connector#abort aborts} it.
     *
     * @throws IllegalArgumentException if no borrower holds that connection
     * @throws IllegalStateException if it is completing a transaction
     */
    public void abort(long connectionId) {
        engine.operations.abort(BorrowId.bare(connectionId));
    }

    /**
     * As {@link #abort(long)}, for one borrow, such as {@code 17.4032}. A later borrower of the connection is never touched.
     * A bare {@code 17} means whoever has the connection now.
     */
    public void abort(String borrowId) {
        engine.operations.abort(BorrowId.parse(borrowId));
    }

    /**
     * Cancels the statement that is running on a connection of a JDBC pool. The borrower gets the driver's error, and keeps
     * its connection.
     *
     * @throws IllegalArgumentException if there is no such connection
     * @throws IllegalStateException if it runs no statement, or that has not ended within five seconds
     */
    public void cancel(long connectionId) {
        engine.operations.cancel(BorrowId.bare(connectionId));
    }

    /** As {@link #cancel(long)}, for one borrow, named as for {@link #abort(String)}. */
    public void cancel(String borrowId) {
        engine.operations.cancel(BorrowId.parse(borrowId));
    }

    /** The slowest statements of a JDBC pool, the worst first, from while {@code slowQueryMillis} was set. */
    public List<SlowQuery> slowQueries() {
        return engine.pool.database == null ? List.of() : engine.pool.database.slowQueries();
    }

    /** How often a JDBC pool has had to reset a borrower's session, and for which SQL. */
    public SessionResets sessionResets() {
        return engine.pool.database == null ? SessionResets.NONE : engine.pool.database.sessionResets();
    }

    /** Reclaims an active bucket now, pinned or not. If that leaves fewer than {@code minBuckets}, one is added. */
    public String reclaimBucket(long id) {
        return engine.operations.reclaimBucket(id);
    }

    /** Moves an active bucket down past those just below it that are unpinned and hold nothing. */
    public String promoteBucket(long id) {
        return engine.operations.promoteBucket(id);
    }

    /** As {@link #defragment}, for one unpinned bucket. */
    public String defragmentBucket(long id) {
        return engine.operations.defragmentBucket(id);
    }

    /** Sets whether sweeps and defragmentation leave an active bucket alone. */
    public void pinBucket(long id, boolean pinned) {
        engine.operations.pinBucket(id, pinned);
    }

    /** Every bucket and slot, now. */
    public PoolSnapshot snapshot() {
        return engine.snapshots.ofPool();
    }

    /** One bucket, or nothing if it is gone. Reading each in turn costs about as much as one {@link #snapshot()}. */
    public Optional<BucketSnapshot> snapshot(long bucketId) {
        return engine.snapshots.ofBucket(bucketId);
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
