package io.bucketpool.internal.admission;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.time.Alarm;
import io.bucketpool.internal.time.Scheduler;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of the lender, and admits no more borrowers than the pool can have connections. The rest wait here, where
 * {@link Precedence} chooses among them. {@link Attention} says which borrows come this way at all.
 *
 * <p>No wake-up is lost, because both sides write before they read. A borrower joins a line and then looks at the slots;
 * whoever frees a slot does so and then looks at the lines. A round may take the monitor.
 *
 * <p>A virtual thread that blocks under a monitor keeps its carrier. So the alarm and the log, which may start a worker, are
 * called only after the monitor has been left.
 */
public final class Admission {
    /** How often a busy pool looks for long holds, and a nested waiter for a stall. */
    public static final long LOOK_AGAIN = MILLISECONDS.toNanos(100);

    /** In a busy pool, nesting is worth the cost of admission only for this long after the pool was last crowded. */
    private static final long CROWD_LASTS = SECONDS.toNanos(5);

    private final Scheduler scheduler;
    private final Alarm alarm;
    private final Events events;
    private final Supplier<Layout<?>> layout;
    private final Attention attention = new Attention();
    private final Holders holders = new Holders();
    private final Lines lines = new Lines();
    private final Nesting nesting;

    private int capacity;
    private long joined;
    private long crowdedUntil;

    /** Whether the next borrower's trace will be read, so that it can do that before it takes the monitor. */
    private volatile boolean readsTraces;

    private volatile int wanting;

    public Admission(Scheduler scheduler, Alarm alarm, Events events, Supplier<Layout<?>> layout, Uses<?> uses) {
        this.scheduler = scheduler;
        this.alarm = alarm;
        this.layout = layout;
        this.nesting = new Nesting(holders, uses);
        this.events = events;
    }

    // For borrowers

    /** Whether a borrow that begins now needs a ticket. */
    public boolean looksAt(long now) {
        return attention.looksAt(now);
    }

    /** Whether borrows come so fast that reading the real clock for each would show. */
    public boolean isHurried() {
        return attention.isHurried();
    }

    /** Whether every borrower needs one, even one that is already waiting. */
    public boolean looksAtAll() {
        return attention.looksAtAll();
    }

    /** Makes this thread a ticket. It must {@link #join}, and then hold a slot or {@link #leave}. */
    public Ticket ticket(long since, long deadline) {
        Ticket ticket = new Ticket(since, deadline, Thread.currentThread().getId(), holders.untraced);
        ticket.thread = Thread.currentThread();
        boolean sample = attention.isSampleDue(scheduler.nanos());
        if (sample || attention.tracesAll()) {
            ticket.trace = new Throwable();
        }
        if (sample || readsTraces) {
            ticket.readTrace();
        }
        return ticket;
    }

    /** Admits the ticket, or leaves it in a line. One that joins again gives up its admission, but keeps its place. */
    public void join(Ticket ticket) {
        boolean first = ticket.order == 0;
        boolean wasBusy = attention.isBusy();
        enter(ticket, first);
        if ((!wasBusy && attention.isBusy()) || (!first && ticket.isNested())) {
            alarm.ring();
        }
        if (!ticket.admitted) {
            alarm.ringIfResting();
            alarm.ringForDemand();
        }
        if (!ticket.news.isEmpty()) {
            events.publish(PoolEvent.Kind.NESTED_BORROW, ticket.news);
            ticket.news = "";
        }
    }

    /** When a borrower should give up waiting and {@link #join} again, since time alone may have changed its lot. */
    public long patience(Ticket ticket, long deadline) {
        long now = scheduler.nanos();
        if (ticket.isNested() || ((ticket.holdsOthers() || ticket.hasStale) && !ticket.admitted)) {
            return Math.min(deadline, now + LOOK_AGAIN);
        }
        if (ticket.admitted || now >= ticket.lastChance) {
            return deadline;
        }
        return Math.min(deadline, now < ticket.halfway ? ticket.halfway : ticket.lastChance);
    }

    /** Parks until the ticket is admitted or refused, or the thread is interrupted or out of time. True if it is admitted. */
    public boolean await(Ticket ticket, long deadline) {
        while (!ticket.admitted
                && ticket.refusal.isEmpty()
                && !Thread.currentThread().isInterrupted()
                && scheduler.nanos() < deadline) {
            scheduler.parkUntil(deadline);
        }
        return ticket.admitted;
    }

    /** Ends a ticket that has got no connection, and does nothing to one that has. */
    public void leave(Ticket ticket) {
        if (ticket.slot == null) {
            synchronized (this) {
                remove(ticket);
                nesting.waiters.remove(ticket);
            }
            serve();
        }
    }

    /** For whoever has just let go of this slot. */
    public void returned(Slot<?> slot, long lease) {
        if (lines.size() > 0 || slot.ticketedLease == lease) {
            serve();
        }
    }

    /** Says that a busy pool has more waiters than {@code maxWaiters}. Those must then be sent here. */
    public synchronized void overrun() {
        long now = scheduler.nanos();
        attention.troubled(now);
        decide(now);
    }

    /** Ends the ticket of a borrower that has timed out or was refused, and says what admission knows of the cause. */
    public synchronized Shortage explain(@Nullable Ticket ticket) {
        Ticket heldBack = ticket == null || ticket.admitted ? null : ticket;
        if (ticket != null) {
            remove(ticket);
            holders.identify(ticket, scheduler.nanos());
            ticket.caller.timeouts += ticket.refusal.isEmpty() ? 1 : 0;
        }
        return report().shortage(heldBack);
    }

    // For rounds and operators

    /** Everyone in the lines. */
    public int waiting() {
        return lines.size();
    }

    /** Those of them whom more connections would serve, since {@code callerLimits} is not what holds them. */
    public int wanting() {
        return Math.min(wanting, lines.size());
    }

    /** A busy pool needs a round every {@link #LOOK_AGAIN}. */
    public boolean isBusy() {
        return attention.isBusy();
    }

    /**
     * Takes in what a round has found.
     *
     * @param lendable how many borrowers can have a connection at once
     * @param calls every borrow so far
     * @return whether the lender's own waiters must be sent back here: they have no tickets, or too many were admitted
     */
    public synchronized boolean follow(int lendable, long calls, long now) {
        LiveSettings settings = layout.get().settings;
        capacity = lendable;
        if (!settings.callerLimits.equals(holders.table.limits())) {
            holders.table.limit(
                    settings.callerLimits,
                    Stream.concat(holders.tickets.stream().map(held -> held.caller), lines.byCaller.keySet().stream())
                            .distinct()
                            .toList());
        }
        boolean lookedAtAll = looksAtAll();
        attention.measure(calls, now);
        holders.identifyOld(now);
        update(now);
        Census census = census(now);
        if (census.heldLong > 0 && census.heldLong * 2 >= capacity && census.free() <= capacity / 4) {
            attention.troubled(now);
        }
        decide(now);
        admit(now);
        census = census(now);
        boolean tooMany = census.pending > 0 && census.free() < 0 && settings.waitsForReturns;
        return looksAtAll() && (!lookedAtAll || tooMany);
    }

    public synchronized Tally tally() {
        return new Tally(
                holders.holds,
                holders.heldMicros,
                lines.oldest().map(Ticket::since).orElse(Scheduler.NEVER));
    }

    /** Null unless a nested borrower has stalled. */
    public synchronized @Nullable Stall stall(long now) {
        update(now);
        return nesting.stall(now);
    }

    /** Turns a borrower away, with the reason as a clause. */
    public synchronized void refuse(Ticket ticket, String reason) {
        ticket.refusal = reason;
        ticket.caller.refusals++;
        lines.remove(ticket);
        nesting.waiters.remove(ticket);
        wake(ticket);
    }

    public synchronized CallerReport.Reading describe() {
        return report().read();
    }

    /** The name of each borrow's caller, by the borrow's id. */
    public synchronized Map<String, String> callerOfBorrow() {
        return report().callerOfBorrow();
    }

    private CallerReport report() {
        long now = scheduler.nanos();
        update(now);
        holders.identifyAll(now);
        return new CallerReport(holders, lines, census(now), layout.get().settings);
    }

    /** Never throws. On a full heap, the next round does the work. */
    private void serve() {
        try {
            synchronized (this) {
                admit(scheduler.nanos());
            }
        } catch (OutOfMemoryError full) {
            alarm.ring();
        }
    }

    private synchronized void enter(Ticket ticket, boolean first) {
        long now = scheduler.nanos();
        if (!ticket.refusal.isEmpty()) {
            return;
        }
        remove(ticket);
        update(now);
        if (first) {
            arrive(ticket, now);
        }
        nesting.examine(ticket, now);
        if (readsTraces || ticket.site != null || capacity - holders.inUse() < nesting.depth(now)) {
            holders.identify(ticket, now);
        }
        lines.add(ticket);
        admit(now);
        if (first && !ticket.isNested()) {
            refuseExcess(now);
        }
        if (attention.turnsBusy(now)) {
            decide(now);
        }
    }

    private void arrive(Ticket ticket, long now) {
        ticket.order = ++joined;
        if (ticket.site != null) {
            double standsFor = attention.isSampleDue(now) ? attention.sampled(now) : 1;
            ticket.weight = readsTraces && attention.tracesAll() ? 1 : standsFor;
        }
    }

    private void decide(long now) {
        attention.decide(!holders.table.limits().isEmpty(), nesting.depth(now) > 1 && now < crowdedUntil, now);
    }

    /** Learns from the slots who has come and gone. */
    private void update(long now) {
        holders.update(layout.get(), now);
        nesting.update();
        int taken = holders.tickets.size() + lines.size();
        boolean crowded = taken * 2 >= capacity;
        if (crowded) {
            crowdedUntil = now + CROWD_LASTS;
        }
        // Under a limit, a busy pool reads traces only once the limit could be reached.
        readsTraces = (crowded && attention.tracesAll())
                || holders.table.limits().entries().values().stream()
                        .anyMatch(most -> taken >= most || !attention.isBusy());
        if (readsTraces) {
            holders.identifyAll(now);
        }
    }

    private Census census(long now) {
        return new Census(holders, capacity, now);
    }

    /**
     * Admits all that can be. Whoever is left when the pool closes, or gets too busy for this, goes on to the lender. It looks
     * at the slots again for a borrower that has just joined, since a return before that has seen no line.
     */
    private void admit(long now) {
        update(now);
        if (lines.size() == 0) {
            return;
        }
        Census census = census(now);
        Precedence precedence = precedence(census);
        boolean all = !looksAtAll() || layout.get().mode == Layout.Mode.CLOSED;
        while (lines.size() > 0) {
            Optional<Ticket> next = all ? lines.oldest() : precedence.next();
            if (next.isEmpty()) {
                break;
            }
            Ticket ticket = next.get();
            holders.tickets.add(ticket);
            lines.remove(ticket);
            ticket.admitted = true;
            attention.admitted();
            wake(ticket);
            census.add(ticket);
        }
        wanting = lines.byCaller.keySet().stream()
                .mapToInt(caller -> Math.min(lines.size(caller), census.allowance(caller)))
                .sum();
    }

    private void refuseExcess(long now) {
        int most = layout.get().settings.count(Setting.MAX_WAITERS);
        for (int excess = most == 0 ? 0 : lines.size() - most; excess > 0; excess--) {
            attention.troubled(now);
            precedence(census(now))
                    .toRefuse()
                    .ifPresent(ticket -> refuse(ticket, "maxWaiters " + most + " are waiting already"));
        }
    }

    private Precedence precedence(Census census) {
        return new Precedence(census, lines, nesting, holders.untraced, layout.get().settings);
    }

    /** It allocates nothing. */
    private void remove(Ticket ticket) {
        lines.remove(ticket);
        if (ticket.admitted) {
            holders.tickets.remove(ticket);
            ticket.admitted = false;
        }
    }

    private void wake(Ticket ticket) {
        Thread thread = ticket.thread;
        if (thread != null && !thread.equals(Thread.currentThread())) {
            scheduler.unpark(thread);
        }
    }
}
