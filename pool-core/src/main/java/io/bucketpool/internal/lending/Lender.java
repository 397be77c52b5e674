package io.bucketpool.internal.lending;

import static io.bucketpool.internal.slot.SlotWord.LENT;
import static io.bucketpool.internal.slot.SlotWord.RESETTING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.BorrowException;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.admission.Admission;
import io.bucketpool.internal.admission.Ticket;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Borrow and return. Each is one compare-and-set on a {@link Slot}, and neither takes the pool's lock. A borrower that
 * {@link Admission} looks at must be admitted first.
 *
 * <p>A borrower never talks to the network: connects and checks run elsewhere while the {@link Dispatcher} has it
 * parked, which is how the timeout bounds the whole call.
 *
 * <p>A borrower allocates nothing while it owns a slot or a place in the queue, so a full heap loses neither.
 */
public final class Lender<C> {
    /** How often a borrower that waits for no return looks whether others have taken all that it was waiting for. */
    private static final long LOOK_AGAIN = MILLISECONDS.toNanos(10);

    /** How long a borrower that comes with its interrupt flag set waits for a check or a connect. */
    private static final long INTERRUPTED_PATIENCE = SECONDS.toNanos(2);

    private final PoolContext<C> pool;
    private final Scheduler scheduler;
    private final Admission admission;
    private final WaitQueue<C> queue;
    private final Rotation rotation;
    private final Dispatcher<C> dispatcher;
    private final Validator<C> validator;

    public Lender(PoolContext<C> pool, Dispatcher<C> dispatcher, Validator<C> validator) {
        this.pool = pool;
        this.scheduler = pool.scheduler;
        this.admission = pool.admission;
        this.rotation = dispatcher.rotation;
        this.queue = dispatcher.queue;
        this.dispatcher = dispatcher;
        this.validator = validator;
    }

    /**
     * Returns a slot that is now lent to the caller. The real clock judges whether that needs a check, wherever the pool can afford
     * it: when a frozen process thaws, the coarse one still has the time from before.
     */
    Slot<C> borrow() throws BorrowException, InterruptedException {
        long now = scheduler.coarseNanos();
        return admission.looksAt(now)
                ? borrowWithTicket()
                : lend(null, admission.isHurried() ? now : scheduler.nanos());
    }

    /** Never throws. After a failure in the pool's own code the connection's state is unknown, so it is aborted. */
    void giveBack(Slot<C> slot, long number) {
        try {
            resetAndRelease(slot, number);
        } catch (RuntimeException | Error failure) {
            slot.abort(number);
            pool.alarm.ring();
        }
    }

    void markBroken(Slot<C> slot, long number) {
        boolean first = !isBroken(slot.word());
        if (slot.retire(number, CloseReason.BROKEN) && first) {
            validator.suspectNodeOf(slot);
        }
    }

    void abort(Slot<C> slot, long number) {
        slot.abortIf(word -> SlotWord.isLentUnder(word, number), CloseReason.ABORTED);
        pool.alarm.ring();
    }

    private void resetAndRelease(Slot<C> slot, long number) {
        long word = slot.word();
        if (!SlotWord.isLentUnder(word, number)) {
            return;
        }
        if (slot.observedFrom != Slot.UNOBSERVED) {
            pool.observers.used(scheduler.nanos() - slot.observedFrom);
            slot.observedFrom = Slot.UNOBSERVED;
        }
        long now = scheduler.coarseNanos();
        if (pool.layout.isExpired(slot, now)) {
            slot.retire(number, CloseReason.EXPIRED);
        }
        if (isBroken(word) || !needsReset(slot)) {
            release(slot, LENT, number, now);
        } else if (slot.beginReset(number, now)) {
            reset(slot);
            release(slot, RESETTING, number, scheduler.coarseNanos());
        }
    }

    private void release(Slot<C> slot, int state, long number, long now) {
        slot.stampReturn(now);
        if (pool.layout.lendsWarm) {
            slot.moveCursorHere();
        }
        boolean released = slot.release(state, number);
        boolean givesWay = released && dispatcher.shouldGiveWay();
        if (released && dispatcher.afterRelease(slot)) {
            dispatcher.servedByReturns.increment();
        }
        admission.returned(slot, number);
        if (givesWay) {
            scheduler.giveWay();
        }
    }

    private boolean isTrusted(Slot<C> slot, Layout<C> layout, long now) {
        return layout.isFresh(slot, now) && !slot.isSuspect();
    }

    private Slot<C> begin(Slot<C> slot, @Nullable Ticket ticket, Layout<C> layout, long now, long waited) {
        if (ticket != null) {
            ticket.hold(slot, scheduler.nanos());
        }
        pool.alarm.ringIfResting();
        if (pool.observers.any()) {
            pool.observers.waited(waited);
            slot.observedFrom = scheduler.nanos();
        }
        slot.stamp(now, layout.tracesBorrows ? trace() : null);
        return slot;
    }

    private static @Nullable Throwable trace() {
        try {
            return new Throwable();
        } catch (OutOfMemoryError full) {
            return null;
        }
    }

    private Slot<C> borrowWithTicket() throws BorrowException, InterruptedException {
        long start = scheduler.nanos();
        Ticket ticket = admission.ticket(start, start + pool.layout.settings.nanos(Setting.BORROW_TIMEOUT_MILLIS));
        try {
            admission.join(ticket);
            return ticket.isAdmitted() ? lend(ticket, start) : borrowSlowly(null, ticket);
        } finally {
            admission.leave(ticket);
        }
    }

    private Slot<C> lend(@Nullable Ticket ticket, long now) throws BorrowException, InterruptedException {
        Layout<C> layout = pool.layout;
        Slot<C> slot = layout.mode == Layout.Mode.RUNNING && !queue.isOwed() ? rotation.lend(layout, now) : null;
        if (slot != null && !layout.isExpired(slot, now) && isTrusted(slot, layout, now)) {
            return begin(slot, ticket, layout, now, 0);
        }
        return borrowSlowly(slot, ticket);
    }

    /**
     * A thread that was interrupted before it came may need a connection to clean up. So it waits a little for the pool's own
     * work, though not for other borrowers.
     */
    private Slot<C> borrowSlowly(@Nullable Slot<C> found, @Nullable Ticket given)
            throws BorrowException, InterruptedException {
        boolean flagged =
                Thread.currentThread().isInterrupted() && (found != null || hasRoomFor(given)) && Thread.interrupted();
        try {
            return waitForFitSlot(found, given, flagged);
        } catch (InterruptedException e) {
            flagged = false;
            throw e;
        } finally {
            if (flagged) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean hasRoomFor(@Nullable Ticket ticket) {
        return (ticket == null || ticket.isAdmitted()) && pool.layout.mode == Layout.Mode.RUNNING && !isAllLent();
    }

    /**
     * A borrower that began without a ticket takes one if admission comes to look at all while it waits.
     *
     * @param flagged whether its interrupt flag has been put aside
     */
    private Slot<C> waitForFitSlot(@Nullable Slot<C> found, @Nullable Ticket given, boolean flagged)
            throws BorrowException, InterruptedException {
        long start = given == null ? scheduler.nanos() : given.since();
        LiveSettings settings = pool.layout.settings;
        long interruptAt = flagged ? start + INTERRUPTED_PATIENCE : Scheduler.NEVER;
        long deadline = Math.min(interruptAt, start + settings.nanos(Setting.BORROW_TIMEOUT_MILLIS));
        Ticket ticket = given;
        try {
            Slot<C> offered = found != null ? found : await(ticket, start, waitUntil(settings, deadline), false);
            while (true) {
                Slot<C> slot = offered != null ? vet(offered, ticket, start, deadline) : null;
                long now = scheduler.nanos();
                throwIfInterrupted(slot, now - start, now >= interruptAt);
                if (slot != null) {
                    pool.waits.record(now - start, false);
                    pool.events.flight.waited(now - start);
                    return begin(slot, ticket, pool.layout, now, now - start);
                }
                throwIfHopeless(ticket, settings, now - start, now >= deadline);
                if (offered == null && (ticket != null || admission.looksAtAll())) {
                    ticket = ticket != null ? ticket : admission.ticket(start, deadline);
                    admission.join(ticket);
                }
                offered = await(ticket, start, waitUntil(settings, deadline), offered != null);
            }
        } finally {
            if (given == null && ticket != null) {
                admission.leave(ticket);
            }
        }
    }

    private void throwIfInterrupted(@Nullable Slot<C> slot, long waited, boolean outOfPatience)
            throws InterruptedException {
        if (Thread.interrupted() || (outOfPatience && slot == null)) {
            if (slot != null) {
                dispatcher.putBack(slot);
            }
            dispatcher.serveWaiters(); // This thread may have been woken to take a free slot.
            pool.waits.count(waited, false);
            throw new InterruptedException("Interrupted while waiting for pool " + pool.shownName);
        }
    }

    private void throwIfHopeless(@Nullable Ticket ticket, LiveSettings settings, long waited, boolean late)
            throws BorrowException {
        if (pool.isClosed()) {
            throw pool.closed();
        }
        if (ticket != null && !ticket.refusal().isEmpty()) {
            throw new Exhaustion<>(pool, ticket, dispatcher).refusal(ticket.refusal());
        }
        boolean heldBack = ticket != null && !ticket.isAdmitted();
        if (late || pool.failsFast || (!settings.waitsForReturns && (heldBack || isAllLent()))) {
            dispatcher.serveWaiters();
            pool.waits.record(waited, true);
            throw new Exhaustion<>(pool, ticket, dispatcher).timeout(waited);
        }
    }

    private long waitUntil(LiveSettings settings, long deadline) {
        if (settings.waitsForReturns) {
            return deadline;
        }
        return isAllLent() ? 0 : Math.min(deadline, scheduler.nanos() + LOOK_AGAIN);
    }

    /** Whether only a return could serve another borrower. */
    private boolean isAllLent() {
        return pool.layout.slots().filter(slot -> slot.state() == LENT).count() >= pool.ceiling.connections();
    }

    /** @param hadTurn whether it was given a connection that it could not use */
    private @Nullable Slot<C> await(@Nullable Ticket ticket, long start, long deadline, boolean hadTurn) {
        if (ticket == null) {
            return awaitSlot(start, deadline, hadTurn, false);
        }
        return admission.await(ticket, admission.patience(ticket, deadline))
                ? awaitSlot(start, admission.patience(ticket, deadline), hadTurn || ticket.isNested(), true)
                : null;
    }

    private @Nullable Slot<C> awaitSlot(long start, long deadline, boolean first, boolean admitted) {
        // A borrower that goes first takes one free slot, ahead of the queue.
        Slot<C> free = first ? dispatcher.lendAny() : null;
        if (free != null || pool.failsFast) {
            return free;
        }
        Waiter<C> waiter = queue.join(start, first);
        Slot<C> slot = null;
        try {
            if (!admitted) {
                sendToAdmissionIfDue(waiter);
            }
            slot = dispatcher.await(waiter, deadline);
            return slot;
        } finally {
            if (slot == null) {
                queue.leave(waiter);
            }
        }
    }

    /** Whoever makes admission look at all then dismisses the waiters, so one that has joined too late for that sees it here. */
    private void sendToAdmissionIfDue(Waiter<C> waiter) {
        int most = pool.layout.settings.count(Setting.MAX_WAITERS);
        if (admission.looksAtAll()) {
            waiter.dismiss();
        } else if (most > 0 && queue.size() > most) {
            admission.overrun();
            dispatcher.dismissWaiters();
        }
    }

    /** Returns the slot if its connection is fit to use. Otherwise the connection has been dealt with. */
    private @Nullable Slot<C> vet(Slot<C> slot, @Nullable Ticket ticket, long start, long deadline) {
        if (rejects(slot)) {
            return null;
        }
        // Any check or connect that began during this borrow is enough, or slow checks would be repeated without end.
        boolean justChecked = slot.checkedAt > start && !slot.isSuspect();
        if (justChecked || isTrusted(slot, pool.layout, scheduler.nanos())) {
            return slot;
        }
        if (ticket != null) {
            ticket.checking = slot;
        }
        boolean fit = validator.checkFor(slot, deadline) && !rejects(slot);
        if (ticket != null) {
            ticket.checking = null;
        }
        return fit ? slot : null;
    }

    /** Puts a slot back if its connection has expired, or its node has fallen into doubt since it was offered. */
    private boolean rejects(Slot<C> slot) {
        boolean expired = pool.layout.isExpired(slot, scheduler.nanos());
        if (expired) {
            slot.retire(CloseReason.EXPIRED);
        } else if (pool.layout.lendsFrom(slot.node)) {
            return false;
        }
        dispatcher.putBack(slot);
        return true;
    }

    /** If the connector cannot tell, the reset is tried, and it decides whether the connection stays. */
    private boolean needsReset(Slot<C> slot) {
        try {
            return pool.connector.needsReset(slot.connection());
        } catch (Throwable failure) {
            return true;
        }
    }

    private void reset(Slot<C> slot) {
        try {
            pool.connector.reset(slot.connection());
            pool.lostReturns.kept();
        } catch (NotReusable spoiled) {
            slot.retire(CloseReason.FLUSHED);
            pool.lostReturns.lost(String.valueOf(spoiled.getMessage()));
        } catch (Throwable failure) {
            slot.retire(CloseReason.BROKEN);
            validator.suspectNodeOf(slot);
            pool.events.log(Level.DEBUG, "Connection " + slot.connectionId + " could not be reset: " + failure);
            pool.lostReturns.lost(failure.toString());
        }
    }

    private static boolean isBroken(long word) {
        return SlotWord.retiredFor(word) == CloseReason.BROKEN;
    }
}
