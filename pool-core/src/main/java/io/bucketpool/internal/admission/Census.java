package io.bucketpool.internal.admission;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.CallerSnapshot.Pace;
import io.bucketpool.internal.callers.Caller;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who holds what at one moment, and which callers that makes quick or slow. */
final class Census {
    /** Slow is relative, or a starved processor would make every caller slow. */
    static final int TIMES_LONGER = 10;

    static final long LONG_HOLD = MILLISECONDS.toNanos(100);

    /** A caller is stuck when two of its holders are this old, and far older than is usual for it. */
    private static final long OVERDUE = MILLISECONDS.toNanos(20);

    private static final Share NOTHING = new Share();

    final long now;
    final int capacity;
    final Map<Caller, Share> shares = new LinkedHashMap<>();

    /** Of the capacity. It counts the {@link #pending} too. */
    int inUse;

    /** Admitted, and still without a connection. */
    int pending;

    int heldLong;

    /** The greatest depth of a holder whose outer borrows still go on. */
    int deepestHolder;

    /** The same, of those that are part of a loop. */
    int deepestLoop;

    /** The age of the youngest holder that another borrow might be nested in. */
    long youngestOuter = Long.MAX_VALUE;

    private final Holders holders;
    private final Map<String, Integer> underLimit = new HashMap<>();
    private long quickest = -1;
    private int reserve = -1;
    private int heldByQuick = -1;
    private @Nullable List<Caller> quick;

    /** What one caller holds. */
    static final class Share {
        /** It counts the pending too. */
        int held;

        int pending;
        int overdue;
        long oldest;
        long youngest = Long.MAX_VALUE;
    }

    Census(Holders holders, int capacity, long now) {
        this.holders = holders;
        this.capacity = capacity;
        this.now = now;
        holders.tickets.forEach(this::add);
    }

    void add(Ticket ticket) {
        boolean lent = ticket.slot != null;
        long age = lent ? now - ticket.lentAt : 0;
        Share share = shares.computeIfAbsent(ticket.caller, first -> new Share());
        share.held++;
        share.pending += lent ? 0 : 1;
        share.overdue += age > Math.max(OVERDUE, TIMES_LONGER * ticket.caller.usualHold()) ? 1 : 0;
        share.oldest = Math.max(share.oldest, age);
        share.youngest = Math.min(share.youngest, age);
        ticket.caller.limitedAs.forEach(code -> underLimit.merge(code, 1, Integer::sum));
        pending += lent ? 0 : 1;
        if (ticket.isNested() && ticket.outer().noneMatch(Ticket::isReturned)) {
            deepestHolder = Math.max(deepestHolder, ticket.depth);
            deepestLoop = Math.max(deepestLoop, ticket.loops ? ticket.depth : 0);
        }
        heldByQuick = -1;
        if (holders.mayEnclose(ticket.caller)) {
            youngestOuter = Math.min(youngestOuter, age);
        }
        if (ticket.takesRoom()) {
            inUse++;
            heldLong += age > LONG_HOLD ? 1 : 0;
        }
    }

    int free() {
        return capacity - inUse;
    }

    Share of(Caller caller) {
        return shares.getOrDefault(caller, NOTHING);
    }

    int heldUnder(String code) {
        return underLimit.getOrDefault(code, 0);
    }

    /** How many more connections {@code callerLimits} allows it. */
    int allowance(Caller caller) {
        int allowed = Integer.MAX_VALUE;
        for (String code : caller.limitedAs) {
            allowed = Math.min(allowed, holders.table.limits().most(code) - heldUnder(code));
        }
        return Math.max(0, allowed);
    }

    Pace pace(Caller caller) {
        long hold = hold(caller);
        if (hold > LONG_HOLD && (isStuck(caller) || hold / TIMES_LONGER > quickest())) {
            return Pace.SLOW;
        }
        return caller.usualHold() == 0 ? Pace.NEW : Pace.QUICK;
    }

    /** Whether it may have the reserve. It loses that as soon as it is stuck, or it could take all before it is slow. */
    boolean isQuick(Caller caller) {
        return !isStuck(caller) && pace(caller) == Pace.QUICK;
    }

    /** The quick callers of the last minute. */
    List<Caller> quick() {
        if (quick == null) {
            quick = holders.table.all().stream()
                    .filter(caller -> caller.isRecent(now) && isQuick(caller))
                    .toList();
        }
        return quick;
    }

    /** Enough for the quick callers' demand and three standard deviations more, up to a quarter of the pool. */
    int reserve() {
        if (reserve < 0) {
            double demand =
                    quick().stream().mapToDouble(caller -> caller.demand(now)).sum();
            int needed = Math.max(1, (int) Math.ceil(demand + 3 * Math.sqrt(demand)));
            reserve = quick().isEmpty() ? 0 : Math.min(capacity / 4, needed);
        }
        return reserve;
    }

    /** Whether any but the quick callers has been lent a connection since then, and still has it. */
    boolean othersWereServedAfter(long time) {
        return shares.keySet().stream().anyMatch(caller -> of(caller).youngest < now - time && !isQuick(caller));
    }

    int heldByQuick() {
        if (heldByQuick < 0) {
            heldByQuick = quick().stream().mapToInt(caller -> of(caller).held).sum();
        }
        return heldByQuick;
    }

    /** The connection time that it has taken and asks for. Code that is not known yet counts as barely slow. */
    double burden(Caller caller, int waiting) {
        long hold = caller.usualHold() == 0 ? Math.max(LONG_HOLD, hold(caller)) : hold(caller);
        return (double) hold * (of(caller).held + waiting);
    }

    /** How long its next borrow is likely to last. The age of its holders shows that before any has returned. */
    private long hold(Caller caller) {
        return caller.usualHold() == 0 || isStuck(caller)
                ? Math.max(caller.usualHold(), of(caller).oldest)
                : caller.usualHold();
    }

    private boolean isStuck(Caller caller) {
        return caller.usualHold() > 0 && of(caller).overdue >= 2;
    }

    private long quickest() {
        if (quickest < 0) {
            quickest = holders.table.all().stream()
                    .filter(caller -> caller.isRecent(now) && caller.usualHold() > 0 && !isStuck(caller))
                    .mapToLong(Caller::usualHold)
                    .min()
                    .orElse(Long.MAX_VALUE);
        }
        return quickest;
    }
}
