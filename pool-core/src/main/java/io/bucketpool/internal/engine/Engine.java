package io.bucketpool.internal.engine;

import static io.bucketpool.PoolEvent.Kind.OPERATION;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.Ceiling;
import io.bucketpool.Connector;
import io.bucketpool.PoolSettings;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.cluster.NodeMemory;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.report.BucketReading;
import io.bucketpool.internal.report.Snapshots;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.ClusterFile;
import java.lang.System.Logger.Level;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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

    public Engine(
            String name,
            PoolSettings settings,
            Connector<C> connector,
            Scheduler scheduler,
            @Nullable ClusterFile clusterFile) {
        pool = new PoolContext<>(name, new LiveSettings(settings), connector, scheduler);
        lender = new Lender<>(pool);
        housekeeper = new Housekeeper<>(pool, lender, new NodeMemory(pool, clusterFile));
        pool.events.deferLogWhile(housekeeper.lock::isHeldByThisThread);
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
        Map<String, String> copy = copyOf(changes);
        return whileOpen(now -> operations.preview(copy));
    }

    public PoolSettings configure(Map<String, String> changes) {
        Map<String, String> copy = copyOf(changes);
        LiveSettings before = pool.layout.settings;
        PoolSettings applied = whileOpen(now -> operations.configure(copy, now));
        warnOfSettings(pool.reserved.warnings(before));
        Ceiling ceiling = Capacity.ceiling(pool, applied);
        if (applied.effectiveMaxPoolSize() > before.values().effectiveMaxPoolSize()
                && !ceiling.advice().isEmpty()) {
            pool.events.log(Level.WARNING, "The maximum is only " + ceiling.connections() + ". " + ceiling.advice());
        }
        return applied;
    }

    /** The caller's map is its own code, which must not run under the lock. */
    private static Map<String, String> copyOf(Map<String, String> changes) {
        return new LinkedHashMap<>(changes);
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

    public String acceptPrimary(String name) {
        return announced(now -> housekeeper.nodes.judging.accept(housekeeper.nodes.named(name), now));
    }

    public void abort(BorrowId id) {
        logged("Aborted connection " + id, now -> operations.abort(id));
    }

    /** The driver may need the network for this, so it is done outside the lock. */
    public void cancel(BorrowId id) {
        Slot<C> slot = whileOpen(now -> operations.find(id.connection()));
        long number = Operations.numberOf(id, slot);
        BooleanSupplier isSameBorrow = () -> {
            // The answer vouches for what the caller has read before it.
            VarHandle.acquireFence();
            return SlotWord.isLentUnder(slot.word(), number);
        };
        boolean running = pool.work(slot).activity() == SlotSnapshot.Activity.RUNNING;
        if (running && pool.database != null && pool.database.cancel(slot.connection(), isSameBorrow)) {
            pool.events.publish(OPERATION, "Cancelled the statement on connection " + id);
        } else if (!isSameBorrow.getAsBoolean() && (running || !id.isBare())) {
            throw Operations.noLongerHeld(id, "cancelled");
        } else if (running) {
            throw new IllegalStateException("The statement on connection " + id
                    + " has not ended, though it was cancelled; abort the connection instead");
        } else {
            throw new IllegalStateException("Connection " + id + " is not running a statement");
        }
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

    public UnpooledConnection<C> connectAside(Connector<C> connector) throws Exception {
        UnpooledConnection<C> aside = new UnpooledConnection<>(pool, housekeeper, connector);
        aside.connect(() -> {
            // It shows just as well as a bucket's connect that the other end is back.
            if (connector == pool.connector && pool.cluster.nodes().isEmpty()) {
                change(now -> housekeeper.buckets.nodes.get(0).gate.succeeded());
            } else if (connector == pool.connector) {
                // It does not say which node answered, so each is tried again at once.
                change(now -> {
                    for (PoolNode node : housekeeper.buckets.nodes) {
                        node.gate.allowLogin();
                        node.gate.hurry(0);
                    }
                });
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
        pool.reserved.warnings(pool.layout.settings).stream()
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
