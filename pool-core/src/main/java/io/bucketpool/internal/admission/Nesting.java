package io.bucketpool.internal.admission;

import static java.util.Comparator.comparingInt;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.spi.DatabaseConnector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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

    /** A nested waiter asks for a round ten times a second, so a gap this long between rounds is a pause of the JVM. */
    private static final long PAUSE = SECONDS.toNanos(1);

    /** So many borrows that are nested in the same one go first. More are a loop, which could otherwise starve everyone else. */
    private static final int FIRST_FEW = 4;

    private static final int MOST_LOGGED = 50;

    /** The borrowers without a connection, admitted or not, whose threads hold others. */
    final List<Ticket> waiters = new ArrayList<>();

    private final Holders holders;
    private final Uses<?> uses;

    /** By depth. */
    private final long[] rememberedUntil = new long[DEEPEST + 1];

    private long unusedCountUntil;
    private long lastRound;
    private int logged;

    Nesting(Holders holders, Uses<?> uses) {
        this.holders = holders;
        this.uses = uses;
    }

    /** Finds what the ticket's thread holds. It asks the connector, so it is for that thread, and never for a round. */
    void examine(Ticket ticket, long now) {
        boolean wasNested = ticket.isNested();
        findOthers(ticket, now);
        waiters.remove(ticket);
        if (!ticket.unused.isEmpty() && (now < unusedCountUntil || isStalledBesideAnother(ticket, now))) {
            unusedCountUntil = now + REMEMBERED;
        }
        ticket.depth = 1 + ticket.using.size() + (now < unusedCountUntil ? ticket.unused.size() : 0);
        if (ticket.holdsOthers()) {
            waiters.add(ticket);
        }
        if (ticket.isNested()) {
            rememberedUntil[Math.min(DEEPEST, ticket.depth)] = now + REMEMBERED;
            if (!wasNested) {
                note(ticket, now);
            }
        }
    }

    /** Drops those that have their connection. */
    void update() {
        waiters.removeIf(ticket -> ticket.slot != null);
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
        boolean lapsed = ticket.isNested()
                ? census.pending == 0 && waitsInVain(ticket, census)
                : !holders.mayEnclose(ticket.caller) || !needsRoom(ticket, census);
        return lapsed ? 0 : Math.max(0, depth(census.now) - ticket.depth);
    }

    /** For each round. Null unless a nested borrower has stalled. */
    @Nullable
    Stall stall(long now) {
        List<Ticket> nested =
                waiters.stream().filter(Ticket::isNested).sorted(DEEPEST_FIRST).toList();
        long lasted = nested.stream()
                .mapToLong(ticket -> stalledFor(ticket, now))
                .max()
                .orElse(0);
        if (Math.min(lasted, now - lastRound) > PAUSE) {
            // Neither another thread nor a fleet has had that time to end the stall.
            holders.movedAt = Math.max(holders.movedAt, now - MOMENT);
            lasted = now - holders.movedAt;
        }
        lastRound = now;
        if (lasted < MOMENT) {
            return null;
        }
        // A connection may yet turn out to be another thread's, if it is unused or if one thread has taken many.
        boolean mayHandOver = nested.size() == 1 || nested.get(0).depth > DEEPEST;
        boolean tooLong = lasted >= NESTS_WITHIN;
        long stuck = nested.stream()
                .filter(ticket -> tooLong || !mayHandOver)
                .flatMap(ticket -> tooLong ? ticket.outer() : ticket.using.stream())
                .filter(holder -> !holder.isReturned())
                .distinct()
                .count();
        List<Slot<?>> slots = nested.stream()
                .flatMap(Ticket::outer)
                .filter(holder -> !holder.isReturned() && holder.takesRoom())
                .<Slot<?>>map(holder -> Objects.requireNonNull(holder.slot))
                .toList();
        return new Stall(lasted, (int) stuck, slots, nested.get(nested.size() - 1));
    }

    private long stalledFor(Ticket ticket, long now) {
        return now - Math.max(ticket.since, holders.movedAt);
    }

    private void findOthers(Ticket ticket, long now) {
        List<Ticket> using = new ArrayList<>();
        List<Ticket> unused = new ArrayList<>();
        boolean handsOver = false;
        for (Ticket holder : holders.tickets) {
            Slot<?> slot = holder.slot;
            long user = slot == null ? DatabaseConnector.UNSEEN : uses.user(slot);
            boolean borrowedIt = holder.threadId == ticket.threadId;
            if (slot == null || !(user == ticket.threadId || (borrowedIt && user == DatabaseConnector.UNUSED))) {
                handsOver |= borrowedIt;
            } else if (uses.lastCall(slot) > ticket.since) {
                handsOver = true;
            } else if (!mayHaveLeaked(holder, uses.lastCall(slot), ticket, now)) {
                (user == ticket.threadId ? using : unused).add(holder);
            }
        }
        ticket.using = using;
        ticket.unused = handsOver ? List.of() : unused;
    }

    /**
     * A leak must not make all later work of a server's thread nested. So a connection that has long been left alone counts
     * at once only while the same work goes on nesting in it. Otherwise it counts when the borrower has had to wait, but
     * never lets the line that took it pass a limit.
     */
    private boolean mayHaveLeaked(Ticket holder, long lastCall, Ticket ticket, long now) {
        if (ticket.since - Math.max(lastCall, holder.lentAt) < NESTS_WITHIN) {
            return false;
        }
        ticket.hasStale = true;
        holders.identify(ticket, now);
        boolean waited = now - ticket.since >= MOMENT;
        if (holder.stackHash == ticket.stackHash) {
            return !waited || !ticket.caller.limitedAs.isEmpty();
        }
        boolean loopGoesOn = holder.inner > 0
                && ticket.since - holder.innerAt < NESTS_WITHIN
                && holder.caller.site.beginsLike(ticket.caller.site);
        return !waited && !loopGoesOn;
    }

    /** Other callers may keep the pool moving, and yet never free enough at once. */
    private boolean waitsInVain(Ticket ticket, Census census) {
        return census.deepestHolder == 0
                ? census.now - ticket.since >= MOMENT
                : stalledFor(ticket, census.now) >= MOMENT;
    }

    /** Room is needed while a borrower is nested or is likely to be, unless a loop at the greatest depth keeps making some. */
    private boolean needsRoom(Ticket ticket, Census census) {
        boolean mayNest = census.youngestOuter < Math.min(NESTS_WITHIN, ticket.halfway - ticket.since);
        return census.deepestLoop < depth(census.now)
                && (mayNest || waiters.stream().anyMatch(Ticket::isNested));
    }

    private boolean isStalledBesideAnother(Ticket ticket, long now) {
        boolean alike = waiters.stream().anyMatch(other -> !other.unused.isEmpty());
        return !waiters.isEmpty() && stalledFor(ticket, now) >= (alike ? MOMENT : NESTS_WITHIN);
    }

    /** Remembers who nests in whom, and has the code named in the log once. */
    private void note(Ticket ticket, long now) {
        holders.identify(ticket, now);
        ticket.outer().forEach(outer -> {
            holders.identify(outer, now);
            outer.caller.encloses = true;
            outer.inner++;
            outer.innerAt = now;
        });
        ticket.loops = ticket.outer().allMatch(outer -> outer.inner > FIRST_FEW);
        if (ticket.caller.nests || ticket.caller.equals(holders.untraced)) {
            return;
        }
        ticket.caller.nests = true;
        if (logged < MOST_LOGGED) {
            logged++;
            ticket.news = String.join(" > ", ticket.caller.site.frames()) + " borrows while its thread is using another"
                    + " connection. Such borrows go first, and the pool keeps " + (depth(now) - 1) + " back for them";
        }
    }
}
