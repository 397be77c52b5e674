package io.bucketpool.internal.lending;

import io.bucketpool.CloseReason;
import io.bucketpool.internal.slot.Slot;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Validates connections, always on a worker, so that a silent network holds up no borrower and no sweep. A check
 * that cannot be started looks like one that hangs, and upkeep replaces its connection. */
public final class Validator<C> {
    private final PoolContext<C> pool;
    private final Dispatcher<C> dispatcher;

    public Validator(PoolContext<C> pool, Dispatcher<C> dispatcher) {
        this.pool = pool;
        this.dispatcher = dispatcher;
    }

    /** Has every connection to this slot's node checked before it is lent again. */
    void suspectNodeOf(Slot<C> slot) {
        slot.node.suspect();
        pool.alarm.ring();
    }

    /** As {@link #suspectNodeOf}, unless this connection's trouble is old news. One outage is one round of checks. */
    public void suspectAllLike(Slot<C> slot) {
        slot.node.suspectIfNews(slot.trustedThrough);
        pool.alarm.ring();
    }

    /**
     * Checks a connection for the borrower that found it. If the borrower gives up, it goes on for the pool's sake.
     *
     * @return whether the slot is the borrower's again
     */
    boolean checkFor(Slot<C> slot, long deadline) {
        long now = pool.scheduler.nanos();
        long late = now + pool.layout.settings.bypassAfter();
        if (!slot.unlendForCheck(now)) {
            return false;
        }
        pool.alarm.ringIfResting();
        Waiter<C> borrower = new Waiter<>(pool.scheduler, 0);
        pool.scheduler.execute(() -> {
            check(slot);
            if (!slot.lendChecked()) {
                end(slot);
                borrower.dismiss();
            } else if (!borrower.offer(slot)) {
                dispatcher.putBack(slot);
            }
        });
        boolean checked = dispatcher.await(borrower, Math.min(deadline, late)) != null;
        if (!checked && pool.scheduler.nanos() >= late) {
            // If one connection is silent the rest may be, and finding that out one by one would take too long.
            suspectAllLike(slot);
        }
        return checked;
    }

    /**
     * Checks a connection in the background, if it is still idle.
     *
     * @param othersWait whether more are due than can run at once, so that the end of this one calls for a round
     */
    public void checkIdle(Slot<C> slot, long now, boolean othersWait) {
        if (!slot.beginCheck(now)) {
            return;
        }
        pool.scheduler.execute(() -> {
            check(slot);
            end(slot);
            if (othersWait) {
                pool.alarm.ring();
            }
        });
    }

    /**
     * Leaves the connection either trusted or retired. An answer counts as old as its question, since the process may have
     * been frozen between them.
     */
    private void check(Slot<C> slot) {
        int errorsBefore = slot.node.fatalErrors();
        long askedAt = pool.scheduler.nanos();
        try {
            if (pool.connector.isAlive(slot.connection(), Duration.ofNanos(pool.layout.settings.checkTimeout()))) {
                slot.checkedAt = askedAt;
                slot.trustedAt = askedAt;
                slot.trustedThrough = errorsBefore;
                slot.node.checkedAt = pool.scheduler.nanos();
                return;
            }
        } catch (Throwable failure) {
            pool.events.log(Level.DEBUG, "Connection " + slot.connectionId + " failed its check: " + failure);
        }
        slot.retire(CloseReason.BROKEN);
        suspectAllLike(slot);
    }

    private void end(Slot<C> slot) {
        slot.endCheck();
        dispatcher.afterRelease(slot);
    }
}
