package io.bucketpool.internal.upkeep;

import static io.bucketpool.PoolEvent.Kind.OPERATION;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.Connector;
import io.bucketpool.PoolSettings;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * One pool's parts, and the only way in for those who need its lock. Each operator's action is checked first, done
 * whole under the lock, and logged once.
 */
@SuppressWarnings("GuardedBy") // Every lambda here runs under the lock, and nothing else here touches what it guards.
public final class Engine<C> {
    public final PoolContext<C> pool;
    public final Lender<C> lender;

    private final Housekeeper<C> housekeeper;
    private final Operations<C> operations;
    private final Snapshots<C> snapshots;
    private final AtomicBoolean closing = new AtomicBoolean();

    public Engine(String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        pool = new PoolContext<>(name, new LiveSettings(settings), connector, scheduler);
        lender = new Lender<>(pool);
        housekeeper = new Housekeeper<>(pool, lender);
        operations = new Operations<>(pool, housekeeper);
        snapshots = new Snapshots<>(pool, lender, housekeeper);
        warnOfSettings(List.of());
        try {
            housekeeper.start();
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    public PoolSettings preview(Map<String, String> changes) {
        return whileOpen(now -> operations.preview(changes));
    }

    public PoolSettings configure(Map<String, String> changes) {
        List<String> known = pool.overhead.warnings(pool.layout.settings);
        PoolSettings applied = whileOpen(now -> operations.configure(changes, now));
        warnOfSettings(known);
        return applied;
    }

    public String sweep() {
        return reported("Sweep", now -> housekeeper.sweeper.sweep(now, 0));
    }

    public String defragment() {
        return reported("Defragment", housekeeper.sweeper::defragment);
    }

    public void flush(String message) {
        logged(message, now -> operations.flush());
    }

    public void suspend() {
        logged("Suspended", now -> housekeeper.buckets.setMode(Layout.Mode.SUSPENDED));
    }

    public void resume() {
        logged("Resumed", now -> housekeeper.buckets.setMode(Layout.Mode.RUNNING));
    }

    public void drain() {
        logged("Suspended and draining", now -> operations.drain());
    }

    public void drainNode(String name) {
        announced(now -> housekeeper.nodes.drain(name));
    }

    public void resumeNode(String name) {
        announced(now -> housekeeper.nodes.resume(name));
    }

    public void abort(long connectionId) {
        logged("Aborted connection " + connectionId, now -> operations.abort(connectionId));
    }

    /** The driver may need the network for this, so it is done outside the lock. */
    public void cancel(long connectionId) {
        Slot<C> slot = whileOpen(now -> operations.find(connectionId));
        if (pool.database == null || pool.work(slot).activity() != SlotSnapshot.Activity.RUNNING) {
            throw new IllegalStateException("Connection " + connectionId + " is not running a statement");
        }
        if (!pool.database.cancel(slot.connection(), () -> true)) {
            throw new IllegalStateException("The statement on connection " + connectionId
                    + " has not ended, though it was cancelled; abort the connection instead");
        }
        pool.events.publish(OPERATION, "Cancelled the statement on connection " + connectionId);
    }

    public String stack(long connectionId) {
        Slot<C> slot = housekeeper.lock.hold(now -> operations.find(connectionId));
        Thread thread = pool.work(slot).thread();
        return thread == null ? "" : BucketReading.frames(thread.getStackTrace());
    }

    public String reclaimBucket(long id) {
        return reported("Reclaim bucket " + id, now -> operations.reclaimBucket(id));
    }

    public String promoteBucket(long id) {
        return reported("Promote bucket " + id, now -> operations.promoteBucket(id, now));
    }

    public String defragmentBucket(long id) {
        return reported("Defragment bucket " + id, now -> operations.defragmentBucket(id, now));
    }

    public void pinBucket(long id, boolean pinned) {
        logged((pinned ? "Pinned" : "Unpinned") + " bucket " + id, now -> operations.pinBucket(id, pinned));
    }

    public AsideConnection<C> connectAside(Connector<C> connector) throws Exception {
        AsideConnection<C> aside = new AsideConnection<>(pool, housekeeper, connector);
        aside.connect(() -> {
            // It shows just as well as a bucket's connect that the other end is back.
            if (connector == pool.connector && pool.cluster.nodes().isEmpty()) {
                change(now -> housekeeper.buckets.nodes.get(0).gate.succeeded());
            }
        });
        return aside;
    }

    /** Runs an action that may wait for a disk, and logs what it says. */
    public String outsideTheLock(Supplier<String> action) {
        requireOpen();
        String message = action.get();
        pool.events.publish(OPERATION, message);
        return message;
    }

    public PoolSnapshot snapshot() {
        return housekeeper.lock.hold(snapshots::readPool).get();
    }

    public Optional<BucketSnapshot> snapshot(long bucketId) {
        return housekeeper.lock.hold(now -> snapshots.readBucket(bucketId, now)).map(reading -> reading.describe(pool));
    }

    public PoolStatistics statistics() {
        return housekeeper.read(now -> snapshots.statistics());
    }

    /** Waiters go at once, borrowers get the grace period, and then their connections are aborted. */
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        try {
            change(now -> housekeeper.buckets.setMode(Layout.Mode.CLOSED));
            lender.dismissWaiters();
            await(pool.layout.settings.nanos(Setting.CLOSE_GRACE_MILLIS), () -> !operations.isAnyInUse());
            change(now -> operations.abortAll());
            await(pool.layout.settings.checkTimeout(), operations::endCloseIfAllClosed);
            change(now -> operations.endClose());
        } catch (RuntimeException | Error unfinished) {
            // The timer is left running, so that rounds close what is left, and the caller may try again.
            closing.set(false);
            throw unfinished;
        }
        pool.alarm.stop();
        pool.scheduler.release();
    }

    private void warnOfSettings(List<String> known) {
        pool.overhead.warnings(pool.layout.settings).stream()
                .filter(warning -> !known.contains(warning))
                .forEach(warning -> pool.events.log(Level.WARNING, warning));
    }

    /** An interrupt cuts the waiting short, but the pool still closes. */
    private void await(long nanos, BooleanSupplier condition) {
        try {
            housekeeper.lock.await(condition, pool.scheduler.nanos() + nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void change(LongConsumer steps) {
        housekeeper.change(now -> {
            steps.accept(now);
            return true;
        });
    }

    /** Logs and returns what the steps did to the buckets. */
    private String reported(String name, LongConsumer steps) {
        return announced(now -> name + ": " + housekeeper.sweeper.report(() -> steps.accept(now)));
    }

    private void logged(String message, LongConsumer steps) {
        announced(now -> {
            steps.accept(now);
            return message;
        });
    }

    private String announced(LongFunction<String> operation) {
        return whileOpen(now -> {
            String message = operation.apply(now);
            pool.events.publish(OPERATION, message);
            return message;
        });
    }

    private <T> T whileOpen(LongFunction<T> operation) {
        return housekeeper.change(now -> {
            requireOpen();
            return operation.apply(now);
        });
    }

    private void requireOpen() {
        if (pool.isClosed()) {
            throw new IllegalStateException("Pool " + pool.shownName + " is closed");
        }
    }
}
