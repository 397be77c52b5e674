package io.bucketpool;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Validates connections, always on a worker, so that a silent network holds up no borrower and no sweep. */
final class Checker<C> {
    private final PoolContext<C> pool;
    private final Lender<C> lender;

    /** A connection that was last checked at a lower count is suspect. */
    private final AtomicInteger fatalErrors = new AtomicInteger();

    Checker(PoolContext<C> pool, Lender<C> lender) {
        this.pool = pool;
        this.lender = lender;
    }

    int fatalErrors() {
        return fatalErrors.get();
    }

    boolean isSuspect(Slot<C> slot) {
        return slot.trustedThrough != fatalErrors.get();
    }

    void suspectAll() {
        fatalErrors.incrementAndGet();
        pool.alarm.ring();
    }

    /** As {@link #suspectAll}, unless this connection's trouble is old news. One outage is one round of checks. */
    void suspectAllLike(Slot<C> slot) {
        int seen = slot.trustedThrough;
        fatalErrors.compareAndSet(seen, seen + 1);
        pool.alarm.ring();
    }

    /** Checks a connection for the borrower that found it. Past the deadline, it goes on for the pool's sake. */
    @Nullable
    Lease<C> checkFor(Lease<C> lease, long deadline) {
        Slot<C> slot = lease.slot;
        if (!slot.unlendForCheck(lease.number, pool.scheduler.nanos())) {
            return null;
        }
        Waiter<C> borrower = new Waiter<>(pool.scheduler);
        pool.scheduler.execute(() -> {
            if (!passes(slot) || !slot.lendChecked()) {
                end(slot);
                borrower.dismiss();
            } else if (!borrower.offer(lease)) {
                lender.putBack(lease);
            }
        });
        Lease<C> checked = borrower.await(deadline, pool::isClosed);
        if (checked == null) {
            // If one connection is silent the rest may be, and finding that out one by one would take too long.
            suspectAllLike(slot);
        }
        return checked;
    }

    /** Checks a connection in the background, if it is still idle. */
    boolean checkIdle(Slot<C> slot, long now) {
        if (!slot.beginCheck(now)) {
            return false;
        }
        pool.scheduler.execute(() -> {
            if (!passes(slot)) {
                suspectAllLike(slot);
            }
            end(slot);
            pool.alarm.ring(); // More may be due than could start at once.
        });
        return true;
    }

    private boolean passes(Slot<C> slot) {
        int errorsBefore = fatalErrors.get();
        try {
            if (pool.connector.isAlive(slot.connection(), Duration.ofNanos(pool.layout.checkTimeout()))) {
                slot.trustedAt = pool.scheduler.nanos();
                slot.trustedThrough = errorsBefore;
                return true;
            }
        } catch (Throwable failure) {
            pool.events.log(Level.DEBUG, "Connection " + slot.connectionId + " failed its check: " + failure);
        }
        slot.retire(CloseReason.BROKEN);
        return false;
    }

    private void end(Slot<C> slot) {
        slot.endCheck();
        lender.afterRelease(slot);
    }
}
