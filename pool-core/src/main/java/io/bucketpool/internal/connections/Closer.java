package io.bucketpool.internal.connections;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Closes connections on workers.
 *
 * <p>A slot is refilled only when its old connection has closed, so that the database does not see both at once. If a
 * close hangs, the slot is freed after a short wait and the connection is aborted after a longer one. It counts toward
 * {@code connectionLimit} until the close or the abort returns.
 */
public final class Closer<C> implements Guarded {

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final CloseWorkers workers;
    private final @Nullable Lookout<C> lookout;

    @GuardedBy(HELD)
    private final List<Closing> underWay = new ArrayList<>();

    @GuardedBy(HELD)
    private final Map<CloseReason, AtomicLong> counts = new EnumMap<>(CloseReason.class);

    private volatile boolean abortsOnly;

    /** The connector has been told that the pool is drained, and no connection has closed since. */
    @GuardedBy(HELD)
    private boolean toldDrained = true;

    /** One connection on its way out. */
    private final class Closing {
        final C connection;
        final PoolNode node;

        /** Null for a new connection that never had a slot. */
        final @Nullable BucketSlot<C> slot;

        final ConnectorCall<?> close;

        /** Null until the connection is aborted. It is the same call as {@link #close} if that is an abort. */
        @Nullable
        ConnectorCall<?> abort;

        boolean queued;
        boolean refunded;

        Closing(C connection, PoolNode node, @Nullable BucketSlot<C> slot, boolean forced, boolean unanswered) {
            this.connection = connection;
            this.node = node;
            this.slot = slot;
            this.close = ConnectorCall.of(() -> {
                if (unanswered) {
                    requireNonNull(lookout).abandon(connection);
                } else if (forced || abortsOnly) {
                    pool.connector.abort(connection);
                } else {
                    pool.connector.close(connection);
                }
            });
            this.abort = forced ? close : null;
        }

        void abort() {
            abort = ConnectorCall.run(pool, () -> pool.connector.abort(connection));
            logAbort(slot, "it will not close");
        }

        boolean isOver() {
            return close.isDone() || (abort != null && abort.isDone());
        }

        long slotFreeAt(long now) {
            return close.startedAt(now) + pool.layout.settings.bypassAfter();
        }

        long abortAt(long now) {
            return abort == null ? close.startedAt(now) + pool.layout.settings.checkTimeout() : Scheduler.NEVER;
        }
    }

    public Closer(PoolContext<C> pool, Buckets<C> buckets, @Nullable Lookout<C> lookout) {
        this.lookout = lookout;
        this.pool = pool;
        this.buckets = buckets;
        this.workers = new CloseWorkers(pool);
        for (CloseReason reason : CloseReason.values()) {
            counts.put(reason, new AtomicLong());
        }
    }

    /**
     * Frees the slots of closed connections, and starts the closes and aborts that are due. Returns when to look again.
     */
    @GuardedBy(HELD)
    public long work(long now) {
        collect(now);
        buckets.vacate(now);
        for (BucketSlot<C> slot : buckets.slots()) {
            long word = slot.word();
            if (SlotWord.state(word) == SlotWord.CLOSING && !slot.closeBegun) {
                CloseReason reason = requireNonNullElse(SlotWord.retiredFor(word), CloseReason.RECLAIMED);
                boolean aborted = (word & SlotWord.ABORTED) != 0;
                add(new Closing(slot.connection(), slot.home, slot, abortsOnly || aborted, slot.unanswered), reason);
                slot.closeBegun = true;
                if (aborted || abortsOnly) {
                    logAbort(
                            slot,
                            slot.abortedSince.isEmpty() && pool.isClosed() ? "the pool is closing" : slot.abortedSince);
                }
            }
        }
        long due = Scheduler.NEVER;
        for (Closing closing : underWay) {
            if (!closing.queued) {
                workers.add(closing.close);
                closing.queued = true;
            }
            if (now >= closing.abortAt(now)) {
                closing.abort();
            }
            due = Math.min(due, now < closing.slotFreeAt(now) ? closing.slotFreeAt(now) : closing.abortAt(now));
        }
        workers.giveUpIfBusySince(now - pool.layout.settings.bypassAfter());
        workers.start();
        return due;
    }

    /** Closes a new connection that has no slot. Nobody has used it, so even its abort is no news. */
    @GuardedBy(HELD)
    void closeUnwanted(C connection, PoolNode node, CloseReason reason) {
        add(new Closing(connection, node, null, abortsOnly, false), reason);
    }

    /** The last step of closing the pool. Aborts the closes that still hang, and makes every later close an abort. */
    @GuardedBy(HELD)
    public void abortAll() {
        abortsOnly = true;
        workers.giveUpIfBusySince(Scheduler.NEVER);
        underWay.stream()
                .filter(closing -> closing.close.hasStarted() && closing.abort == null && !closing.isOver())
                .forEach(Closing::abort);
    }

    @GuardedBy(HELD)
    public boolean isIdle() {
        return underWay.isEmpty();
    }

    @GuardedBy(HELD)
    public Map<CloseReason, Long> counts() {
        Map<CloseReason, Long> copy = new EnumMap<>(CloseReason.class);
        counts.forEach((reason, count) -> copy.put(reason, count.get()));
        return Collections.unmodifiableMap(copy);
    }

    @GuardedBy(HELD)
    private void collect(long now) {
        for (Closing closing : underWay) {
            if (!closing.refunded && closing.isOver()) {
                closing.refunded = true;
                closing.node.connections--;
            }
            if (closing.slot != null && (closing.refunded || now >= closing.slotFreeAt(now))) {
                closing.slot.finished = true;
            }
        }
        underWay.removeIf(closing -> closing.refunded);
    }

    /** Says that a drain has ended, once no connection is open in the buckets or outside them. */
    @GuardedBy(HELD)
    public void tellIfDrained(boolean anyUnpooled) {
        if (anyUnpooled) {
            toldDrained = false;
            return;
        }
        if (!toldDrained
                && pool.database != null
                && buckets.mode() == Layout.Mode.SUSPENDED
                && buckets.all().isEmpty()
                && isIdle()) {
            ConnectorCall.run(pool, pool.database::drained);
            toldDrained = true;
        }
    }

    /** @param reason empty if an operator, a borrower or a server asked for it, or if it has been reported as a leak */
    private void logAbort(@Nullable BucketSlot<C> slot, String reason) {
        String which = slot == null ? "A new connection" : "Connection " + slot.connectionId;
        boolean used = slot != null && SlotWord.leaseNumber(slot.word()) > 0;
        pool.events.log(
                reason.isEmpty() ? Level.INFO : Level.WARNING,
                which + (used ? ", last borrowed by " + requireNonNull(slot).holder() + "," : "") + " is aborted"
                        + (reason.isEmpty() ? "" : ", since " + reason));
    }

    @GuardedBy(HELD)
    private void add(Closing closing, CloseReason reason) {
        underWay.add(closing);
        toldDrained = false;
        requireNonNull(counts.get(reason)).incrementAndGet();
    }
}
