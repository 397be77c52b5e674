package io.bucketpool.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Connector;
import io.bucketpool.PoolSettings;
import io.bucketpool.SessionResets;
import io.bucketpool.Setting;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.recording.Keeper;
import io.bucketpool.internal.report.Snapshots;
import io.bucketpool.internal.report.Statistics;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.Tuning;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One running pool, from its start to its close. The facade, the MBeans and the JDBC layer all work through this. */
@SuppressWarnings("GuardedBy") // Every lambda here runs under the lock.
public final class Engine<C> implements Guarded {
    public final PoolContext<C> pool;
    public final Lender<C> lender;
    public final Tuning tuning;
    public final Operations<C> operations;
    public final Snapshots<C> snapshots;
    public final Statistics statistics;
    public final Keeper history;

    private final Parts<C> parts;
    private final Housekeeper<C> housekeeper;
    private final AtomicBoolean closing = new AtomicBoolean();

    public Engine(String name, Tuning tuning, Connector<C> connector, Scheduler scheduler) {
        this.tuning = tuning;
        pool = new PoolContext<>(name, new LiveSettings(tuning.atNextStart()), connector, scheduler);
        try {
            parts = new Parts<>(pool, tuning.clusterFile());
        } catch (RuntimeException | Error refused) {
            pool.alarm.stop();
            scheduler.release();
            throw refused;
        }
        lender = parts.lender;
        housekeeper = new Housekeeper<>(parts);
        operations = new Operations<>(parts, housekeeper, tuning);
        snapshots = parts.snapshots;
        history = parts.history;
        statistics = new Statistics(pool, parts.lock, parts.buckets, parts.opener, parts.closer, parts.watchdog.leaks);
        pool.events.deferLogWhile(parts.lock::isHeldByThisThread);
        pool.events.recordIn(history::hear);
        operations.warnOfSettings(List.of());
        try {
            housekeeper.start();
        } catch (RuntimeException | Error failure) {
            closeConnections();
            throw failure;
        }
        tuning.report(pool.events);
    }

    /** The ceiling under these settings, such as those of a preview. The one in force is {@code pool.ceiling}. */
    public Ceiling ceiling(PoolSettings settings) {
        return parts.capacity.ceiling(settings);
    }

    public List<SlowQuery> slowQueries() {
        return pool.database == null ? List.of() : pool.database.slowQueries();
    }

    public SessionResets sessionResets() {
        return pool.database == null ? SessionResets.NONE : pool.database.sessionResets();
    }

    /** As {@link #connectUnpooled(Connector)}, through the pool's own connector. */
    public UnpooledConnection<C> connectUnpooled() throws Exception {
        return connectUnpooled(pool.connector);
    }

    /**
     * Opens one connection outside the buckets, even while the pool is exhausted or suspended. It counts toward {@code
     * connectionLimit}, and a pooled connection is closed if that is needed to make room.
     *
     * @throws java.util.concurrent.TimeoutException after the connect timeout
     * @throws Exception whatever the connector throws
     */
    public UnpooledConnection<C> connectUnpooled(Connector<C> connector) throws Exception {
        if (pool.isClosed()) {
            throw pool.closed();
        }
        UnpooledConnection<C> unpooled = new UnpooledConnection<>(parts, housekeeper, connector);
        unpooled.connect(() -> {
            if (connector == pool.connector) {
                housekeeper.apply(parts.nodes::loginWorked);
            }
        });
        return unpooled;
    }

    public void failFastAtFirst() {
        housekeeper.apply(() -> pool.failsFastAtFirst = true);
    }

    /** Why a pool that fails fast at first cannot connect. Null once it has, or if time runs out. */
    public @Nullable Throwable awaitFirstFailure(long nanos) {
        await(nanos, () -> !pool.failsFastAtFirst || pool.connectFailure != null);
        return pool.failsFastAtFirst ? pool.connectFailure : null;
    }

    /** False if time ran out. */
    public boolean awaitAllClosed(long nanos) {
        await(nanos, this::isAllClosed);
        return parts.lock.hold(now -> isAllClosed());
    }

    public void close() {
        if (!pool.isClosed()) {
            tuning.reportUnsaved(pool.settings().values(), pool.events);
        }
        tuning.release();
        closeConnections();
    }

    /** Waiters go at once, borrowers get the grace period, and then their connections are aborted. */
    private void closeConnections() {
        if (closing.getAndSet(true)) {
            return;
        }
        Buckets<C> buckets = parts.buckets;
        try {
            housekeeper.change(now -> {
                parts.recorder.end(now);
                buckets.setMode(Layout.Mode.CLOSED);
                return true;
            });
            parts.dispatcher.dismissWaiters();
            await(
                    pool.settings().nanos(Setting.CLOSE_GRACE_MILLIS),
                    () -> buckets.slots().stream().noneMatch(slot -> SlotWord.isBusy(slot.word())));
            housekeeper.apply(() -> buckets.slots().forEach(slot -> slot.abortIf(word -> true, CloseReason.ABORTED)));
            await(pool.settings().checkTimeout(), this::endCloseIfAllClosed);
            housekeeper.apply(this::endClose);
        } catch (RuntimeException | Error unfinished) {
            // The timer is left running, so that rounds close what is left, and the caller may try again.
            closing.set(false);
            throw unfinished;
        }
        pool.alarm.stop();
        history.close();
        pool.scheduler.release();
    }

    /** In one step, or a connect that ended in between would have its close aborted the moment that it began. */
    @GuardedBy(HELD)
    private boolean endCloseIfAllClosed() {
        boolean allClosed = isAllClosed();
        if (allClosed) {
            endClose();
        }
        return allClosed;
    }

    @GuardedBy(HELD)
    private boolean isAllClosed() {
        return parts.buckets.all().isEmpty() && parts.closer.isIdle() && !parts.nodes.isWatching();
    }

    @GuardedBy(HELD)
    private void endClose() {
        parts.closer.abortAll();
        parts.nodes.abandon();
    }

    /** An interrupt cuts the waiting short, but the pool still closes. */
    private void await(long nanos, BooleanSupplier condition) {
        try {
            parts.lock.await(condition, pool.scheduler.nanos() + nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
