package io.bucketpool.internal.admission;

import static java.util.Comparator.comparingDouble;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.internal.callers.Caller;
import io.bucketpool.internal.callers.CallerTable;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.text.BorrowId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the callers to operators, and to a borrower that got no connection. */
public final class CallerReport {
    private static final int MOST_SHOWN = 50;

    private final Holders holders;
    private final CallerTable table;
    private final Lines lines;
    private final Census census;
    private final LiveSettings settings;

    /** The callers, and the name of each borrow's caller by the borrow's id. */
    public record Reading(CallersSnapshot callers, Map<String, String> callerOfBorrow) {}

    CallerReport(Holders holders, Lines lines, Census census, LiveSettings settings) {
        this.holders = holders;
        this.table = holders.table;
        this.lines = lines;
        this.census = census;
        this.settings = settings;
    }

    Map<String, String> callerOfBorrow() {
        Map<String, String> callerOfBorrow = new HashMap<>();
        for (Ticket ticket : holders.tickets) {
            Slot<?> slot = ticket.slot;
            if (slot != null && !ticket.caller.equals(holders.untraced)) {
                callerOfBorrow.put(new BorrowId(slot.connectionId, ticket.lease).toString(), table.name(ticket.caller));
            }
        }
        return callerOfBorrow;
    }

    Reading read() {
        List<CallerSnapshot> callers = Stream.concat(borrowing(), table.all().stream())
                .distinct()
                .sorted(byBurden()
                        .thenComparingDouble(caller -> caller.demand(census.now))
                        .reversed())
                .limit(Math.max(MOST_SHOWN, borrowing().distinct().count()))
                .map(this::describe)
                .toList();
        return new Reading(
                new CallersSnapshot(
                        callers,
                        table.limits().entries().keySet().stream()
                                .map(this::describe)
                                .toList(),
                        settings.isOn(Setting.ISOLATE_CALLERS) ? census.reserve() : 0,
                        holding(holders.untraced),
                        lines.size() > 0 || census.free() <= census.capacity / 4 ? burden() : ""),
                callerOfBorrow());
    }

    Shortage shortage(@Nullable Ticket unadmitted) {
        return new Shortage(unadmitted == null ? "" : heldBack(unadmitted), burden());
    }

    private String heldBack(Ticket ticket) {
        if (!ticket.isNested() && census.allowance(ticket.caller) == 0) {
            return "callerLimits holds it to " + limits(ticket.caller);
        }
        return census.free() <= 0 ? "" : "the free connections are kept for quicker callers or for nested borrows";
    }

    private String burden() {
        return borrowing()
                .filter(caller -> holding(caller) > 0)
                .max(byBurden())
                .map(caller -> table.name(caller) + " holds " + holding(caller)
                        + (lines.size(caller) == 0 ? "" : " and has " + lines.size(caller) + " waiting"))
                .orElse("");
    }

    private Stream<Caller> borrowing() {
        return Stream.concat(census.shares.keySet().stream(), lines.byCaller.keySet().stream())
                .filter(caller -> !caller.equals(holders.untraced));
    }

    private Comparator<Caller> byBurden() {
        return comparingDouble(caller -> census.burden(caller, lines.size(caller)));
    }

    private CallerSnapshot describe(Caller caller) {
        return new CallerSnapshot(
                table.name(caller),
                table.method(caller, census.quick()),
                caller.site.frames(),
                census.pace(caller),
                holding(caller),
                waiting(caller),
                NANOSECONDS.toMillis(census.of(caller).oldest),
                NANOSECONDS.toMicros(caller.usualHold()),
                limits(caller),
                caller.refusals,
                caller.timeouts,
                caller.nests);
    }

    private CallerLimitSnapshot describe(String code) {
        List<Caller> under = borrowing()
                .distinct()
                .filter(caller -> caller.limitedAs.contains(code))
                .toList();
        return new CallerLimitSnapshot(
                code,
                table.limits().most(code),
                under.stream().mapToInt(this::holding).sum(),
                under.stream().mapToInt(this::waiting).sum(),
                table.hasMatched(code));
    }

    private int holding(Caller caller) {
        return census.of(caller).held - census.of(caller).pending;
    }

    private int waiting(Caller caller) {
        return lines.size(caller) + census.of(caller).pending;
    }

    private String limits(Caller caller) {
        return caller.limitedAs.stream()
                .map(code -> code + ":" + table.limits().most(code))
                .collect(joining(";"));
    }
}
