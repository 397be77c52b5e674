package io.bucketpool.internal.upkeep;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.time.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Closes connections on workers.
 *
 * <p>A slot is refilled only once its old connection has closed, so that the database does not see both. A close that
 * hangs frees the slot anyway, is aborted in the end, and counts toward {@code connectionLimit} until it is over.
 */
final class Closer<C> {
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final ConnectionBudget<C> budget;
    private final CloseWorkers workers;

    @GuardedBy(PoolLock.HELD)
    private final List<Closing> underWay = new ArrayList<>();

    @GuardedBy(PoolLock.HELD)
    private final Map<BucketSlot<C>, Closing> bySlot = new HashMap<>();

    @GuardedBy(PoolLock.HELD)
    private final Map<CloseReason, Long> counts = new EnumMap<>(CloseReason.class);

    private volatile boolean abortsOnly;

    private final class Closing {
        final C connection;
        final ConnectorCall<?> first;

        @Nullable
        ConnectorCall<?> abort;

        Closing(C connection, boolean forced) {
            this.connection = connection;
            this.first = ConnectorCall.of(() -> {
                if (forced || abortsOnly) {
                    pool.connector.abort(connection);
                } else {
                    pool.connector.close(connection);
                }
            });
            this.abort = forced ? first : null;
        }

        void abort() {
            abort = ConnectorCall.run(pool, () -> pool.connector.abort(connection));
        }

        boolean isOver() {
            return first.isDone() || (abort != null && abort.isDone());
        }

        long slotFreeAt(long now) {
            return first.startedAt(now) + pool.layout.settings.bypassAfter();
        }

        long abortAt(long now) {
            return abort == null ? first.startedAt(now) + pool.layout.settings.checkTimeout() : Scheduler.NEVER;
        }
    }

    Closer(PoolContext<C> pool, Buckets<C> buckets, ConnectionBudget<C> budget) {
        this.pool = pool;
        this.buckets = buckets;
        this.budget = budget;
        this.workers = new CloseWorkers(pool);
        for (CloseReason reason : CloseReason.values()) {
            counts.put(reason, 0L);
        }
    }

    /** Frees what has closed, and starts on what should. Returns when it next has something to do. */
    @GuardedBy(PoolLock.HELD)
    long work(long now) {
        for (BucketSlot<C> slot : buckets.slots()) {
            slot.finished = isGone(slot, now);
        }
        buckets.vacate(now);
        for (BucketSlot<C> slot : buckets.slots()) {
            long word = slot.word();
            if (SlotWord.state(word) == SlotWord.CLOSING && !bySlot.containsKey(slot)) {
                CloseReason reason = requireNonNullElse(SlotWord.retiredFor(word), CloseReason.RECLAIMED);
                bySlot.put(slot, start(slot.connection(), reason, (word & SlotWord.ABORTED) != 0));
            }
        }
        workers.giveUpIfBusySince(now - pool.layout.settings.bypassAfter());
        workers.start();
        int before = underWay.size();
        underWay.removeIf(Closing::isOver);
        budget.refund(before - underWay.size());
        long due = Scheduler.NEVER;
        for (Closing closing : underWay) {
            if (now >= closing.abortAt(now)) {
                closing.abort();
            }
            due = Math.min(due, now < closing.slotFreeAt(now) ? closing.slotFreeAt(now) : closing.abortAt(now));
        }
        return due;
    }

    /** Closes a new connection that has no slot. */
    @GuardedBy(PoolLock.HELD)
    void closeUnwanted(C connection, CloseReason reason) {
        start(connection, reason, false);
    }

    /** For when there is no later time: aborts whatever has not closed yet, and all that comes after. */
    @GuardedBy(PoolLock.HELD)
    void abortAll() {
        abortsOnly = true;
        workers.giveUpIfBusySince(Scheduler.NEVER);
        underWay.stream()
                .filter(closing -> closing.first.hasStarted() && closing.abort == null && !closing.isOver())
                .forEach(Closing::abort);
    }

    @GuardedBy(PoolLock.HELD)
    boolean isIdle() {
        return underWay.isEmpty();
    }

    @GuardedBy(PoolLock.HELD)
    Map<CloseReason, Long> counts() {
        return Collections.unmodifiableMap(new EnumMap<>(counts));
    }

    @GuardedBy(PoolLock.HELD)
    private boolean isGone(BucketSlot<C> slot, long now) {
        Closing closing = bySlot.get(slot);
        return closing != null && (closing.isOver() || now >= closing.slotFreeAt(now)) && bySlot.remove(slot) != null;
    }

    @GuardedBy(PoolLock.HELD)
    private Closing start(C connection, CloseReason reason, boolean forced) {
        Closing closing = new Closing(connection, forced || abortsOnly);
        underWay.add(closing);
        workers.add(closing.first);
        counts.merge(reason, 1L, Long::sum);
        return closing;
    }
}
