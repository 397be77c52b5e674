package io.bucketpool.internal.admission;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;

import io.bucketpool.CallerSnapshot.Pace;
import io.bucketpool.Setting;
import io.bucketpool.internal.callers.Caller;
import io.bucketpool.internal.settings.LiveSettings;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules for who is admitted next, and who is turned away. */
record Precedence(Census census, Lines lines, Nesting nesting, Caller untraced, LiveSettings settings) {

    /**
     * Nested borrowers go first. Then come those that have used half of their timeout, so that nobody starves, and then the
     * caller that holds the fewest. A loop of nested borrows takes its turn with the rest.
     */
    Optional<Ticket> next() {
        Comparator<Ticket> byHolding = comparingInt(ticket -> !isolates() ? 0 : isLate(ticket) ? -1 : held(ticket));
        List<Ticket> nested = nesting.waiters.stream()
                .filter(ticket -> ticket.isNested() && !ticket.admitted && fits(ticket))
                .toList();
        return nested.stream()
                .filter(ticket -> !ticket.loops)
                .min(Nesting.DEEPEST_FIRST)
                .or(() -> Stream.concat(nested.stream(), headsThatFit()).min(byHolding.thenComparing(Lines.ARRIVAL)));
    }

    /** The newest waiter of the caller that burdens the pool most. A nested one is never turned away. */
    Optional<Ticket> toRefuse() {
        Comparator<Ticket> byBurden =
                comparingDouble(ticket -> isolates() ? census.burden(ticket.caller, lines.size(ticket.caller)) : 0);
        return lines.byCaller.values().stream()
                .flatMap(line -> line.descendingSet().stream()
                        .filter(ticket -> !ticket.isNested())
                        .limit(1))
                .max(byBurden.thenComparing(Lines.ARRIVAL));
    }

    /** While a waiter lacks only the room that it must leave for nested borrows, callers that hold more must leave that too. */
    private Stream<Ticket> headsThatFit() {
        List<Ticket> heads = lines.byCaller.values().stream()
                .map(NavigableSet::first)
                .filter(ticket -> census.allowance(ticket.caller) > 0 && fits(ticket, 0))
                .toList();
        Optional<Ticket> cramped =
                heads.stream().filter(ticket -> !fits(ticket)).min(comparingInt(this::held));
        return heads.stream()
                .filter(this::fits)
                .filter(ticket -> cramped.isEmpty()
                        || held(ticket) <= held(cramped.get())
                        || fits(ticket, nesting.keptFrom(cramped.get(), census)));
    }

    private int held(Ticket ticket) {
        return census.of(ticket.caller).held;
    }

    private boolean fits(Ticket ticket) {
        return fits(ticket, nesting.keptFrom(ticket, census));
    }

    /** A borrower that never waits for a return is kept from nothing, since it would fail at once. */
    private boolean fits(Ticket ticket, int keptForNesting) {
        if (!settings.waitsForReturns) {
            return true;
        }
        int free = census.free();
        if (free <= 0 || free == census.capacity) {
            return free > 0;
        }
        int spare = free - keptForNesting;
        return spare > census.capacity / 4 || spare > keptForQuickCallers(ticket);
    }

    private int keptForQuickCallers(Ticket ticket) {
        Caller caller = ticket.caller;
        if (!isolates() || caller.equals(untraced)) {
            return 0;
        }
        // Only a slow nested borrower leaves the reserve alone, and only while another, as deep, is sure to make room.
        boolean canWait = ticket.isNested() && census.pace(caller) == Pace.SLOW && census.deepestHolder >= ticket.depth;
        if (ticket.holdsOthers() && !canWait) {
            return 0;
        }
        if (hasWaitedEnough(ticket)) {
            return 0;
        }
        if (census.isQuick(caller)) {
            // In a burst it could take everything before any of its holders is old enough to show that it is stuck.
            boolean anotherHasNone = census.quick().stream().anyMatch(other -> census.of(other).held == 0);
            return census.of(caller).held > 0 && anotherHasNone ? Math.min(1, census.reserve()) : 0;
        }
        int reserve = isLate(ticket) ? Math.min(1, census.reserve()) : census.reserve();
        return Math.max(0, reserve - census.heldByQuick());
    }

    /**
     * Where the rest of the pool does not turn over, a caller that has no connection may have the last when it is late, or has
     * waited far longer than it will need it. And nobody times out beside one that no other caller has wanted all that time.
     */
    private boolean hasWaitedEnough(Ticket ticket) {
        Caller caller = ticket.caller;
        boolean brief = caller.usualHold() > 0 && census.now - ticket.since >= Census.TIMES_LONGER * caller.usualHold();
        if (held(ticket) == 0 && (isLate(ticket) || brief) && !census.othersWereServedAfter(ticket.since)) {
            return true;
        }
        return census.now >= ticket.lastChance
                && census.quick().stream()
                        .noneMatch(other -> !other.equals(caller) && other.hasBorrowedAfter(ticket.since));
    }

    private boolean isLate(Ticket ticket) {
        return census.now >= ticket.halfway;
    }

    private boolean isolates() {
        return settings.isOn(Setting.ISOLATE_CALLERS);
    }
}
