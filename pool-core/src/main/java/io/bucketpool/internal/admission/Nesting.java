package io.bucketpool.internal.admission;

import static java.util.Comparator.comparingInt;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.PoolEvent;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.spi.DatabaseConnector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which borrowers are <i>nested</i>: their thread is using one connection, and asks for another.
 *
 * <p>A connection that nobody has used yet may be on its way to another thread. So it counts as its borrower's only once
 * several threads have stalled while they held such connections.
 */
final class Nesting {
    /** A waiter has stalled when no connection has been lent or returned for this long. */
    static final long MOMENT = MILLISECONDS.toNanos(250);

    static final Comparator<Ticket> DEEPEST_FIRST =
            comparingInt((Ticket ticket) -> -ticket.depth).thenComparing(Lines.ARRIVAL);

    private static final long REMEMBERED = MINUTES.toNanos(1);

    /** A thread that holds more than this is probably leaking, and no more is kept back for it. */
    private static final int DEEPEST = 4;

    /** When every holder is older than this, none is expected to nest, so nothing is kept back from a waiter. */
    private static final long NESTS_WITHIN = SECONDS.toNanos(5);

    private static final int MOST_LOGGED = 50;

    /** The borrowers without a connection, admitted or not, whose threads hold others. */
    final List<Ticket> waiters = new ArrayList<>();

    private final Holders holders;
    private final ToLongFunction<Slot<?>> user;
    private final Events events;

    /** By depth. */
    private final long[] rememberedUntil = new long[DEEPEST + 1];

    private long unusedCountUntil;
    private int logged;

    Nesting(Holders holders, ToLongFunction<Slot<?>> user, Events events) {
        this.holders = holders;
        this.user = user;
        this.events = events;
    }

    /** Finds what the ticket's thread holds. It asks the connector, so it is for that thread, and never for a round. */
    void examine(Ticket ticket, long now) {
        List<Ticket> using = new ArrayList<>();
        List<Ticket> unused = new ArrayList<>();
        boolean handsOver = false;
        for (Ticket holder : holders.tickets) {
            Slot<?> slot = holder.slot;
            long usedBy = slot == null ? DatabaseConnector.UNSEEN : user.applyAsLong(slot);
            if (usedBy == ticket.threadId) {
                using.add(holder);
            } else if (holder.threadId == ticket.threadId && usedBy == DatabaseConnector.UNUSED) {
                unused.add(holder);
            } else {
                handsOver |= holder.threadId == ticket.threadId;
            }
        }
        ticket.using = using;
        ticket.unused = handsOver ? List.of() : unused;
        waiters.remove(ticket);
        if (!ticket.unused.isEmpty() && (now < unusedCountUntil || isStalledBesideAnother(ticket, now))) {
            unusedCountUntil = now + REMEMBERED;
        }
        ticket.depth = 1 + using.size() + (now < unusedCountUntil ? ticket.unused.size() : 0);
        if (ticket.holdsOthers()) {
            waiters.add(ticket);
        }
        if (ticket.isNested()) {
            rememberedUntil[Math.min(DEEPEST, ticket.depth)] = now + REMEMBERED;
            holders.identify(ticket, now);
            logOnce(ticket, now);
        }
    }

    /** Drops those that have their connection. */
    void update() {
        for (int index = waiters.size() - 1; index >= 0; index--) {
            if (waiters.get(index).slot != null) {
                Ticket served = waiters.remove(index);
                served.using = List.of();
                served.unused = List.of();
            }
        }
    }

    /** How deep borrows have gone in the last minute. 1 if none has nested. */
    int depth(long now) {
        int depth = DEEPEST;
        while (depth > 1 && now >= rememberedUntil[depth]) {
            depth--;
        }
        return depth;
    }

    /** How many connections this waiter must leave free, so that whoever is deepest can always go on. */
    int keptFrom(Ticket ticket, Census census) {
        boolean mayNest = census.youngest < Math.min(NESTS_WITHIN, ticket.halfway - ticket.since);
        boolean lapsed = ticket.isNested()
                ? census.pending == 0 && stalledFor(ticket, census.now) >= MOMENT
                : !mayNest && waiters.stream().noneMatch(Ticket::isNested);
        return lapsed ? 0 : Math.max(0, depth(census.now) - ticket.depth);
    }

    /** Null unless a nested borrower has stalled. */
    @Nullable
    Stall stall(long now) {
        List<Ticket> nested =
                waiters.stream().filter(Ticket::isNested).sorted(DEEPEST_FIRST).toList();
        long lasted = nested.stream()
                .mapToLong(ticket -> stalledFor(ticket, now))
                .max()
                .orElse(0);
        if (lasted < MOMENT) {
            return null;
        }
        List<Ticket> held = nested.stream()
                .flatMap(Nesting::heldBy)
                .filter(holder -> !holder.isReturned())
                .toList();
        boolean total = holders.tickets.stream().allMatch(holder -> holder.slot == null || held.contains(holder));
        List<Slot<?>> slots = held.stream()
                .filter(Ticket::takesRoom)
                .<Slot<?>>map(holder -> Objects.requireNonNull(holder.slot))
                .toList();
        return new Stall(lasted, nested.size(), total, slots, nested.get(nested.size() - 1));
    }

    private long stalledFor(Ticket ticket, long now) {
        return now - Math.max(ticket.since, holders.movedAt);
    }

    private boolean isStalledBesideAnother(Ticket ticket, long now) {
        boolean alike = waiters.stream().anyMatch(other -> !other.unused.isEmpty());
        return !waiters.isEmpty() && stalledFor(ticket, now) >= (alike ? MOMENT : NESTS_WITHIN);
    }

    private static Stream<Ticket> heldBy(Ticket waiter) {
        return Stream.concat(waiter.using.stream(), waiter.unused.stream()).limit(waiter.depth - 1L);
    }

    private void logOnce(Ticket ticket, long now) {
        if (ticket.caller.nests || ticket.caller.equals(holders.untraced)) {
            return;
        }
        ticket.caller.nests = true;
        if (logged < MOST_LOGGED) {
            logged++;
            events.publish(
                    PoolEvent.Kind.NESTED_BORROW,
                    String.join(" > ", ticket.caller.site.frames()) + " borrows while its thread is using another"
                            + " connection. Such borrows go first, and the pool keeps "
                            + (depth(now) - 1) + " back for them");
        }
    }
}
