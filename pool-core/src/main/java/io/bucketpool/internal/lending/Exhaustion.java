package io.bucketpool.internal.lending;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.bucketpool.Ceiling;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.SafeText;
import org.jspecify.annotations.Nullable;

/** Tells a borrower that timed out, and the operator, how full the pool was and why. It takes no lock of the pool. */
final class Exhaustion<C> {
    private static final int GROUPS_LOGGED = 3;

    private final PoolContext<C> pool;
    private final long now;
    private final Ceiling ceiling;
    private int inUse;
    private int connecting;
    private int checking;

    private long longestHeld;
    private @Nullable Slot<?> longest;
    private String longestBorrow = "";

    private Exhaustion(PoolContext<C> pool, Layout<C> layout) {
        this.pool = pool;
        this.now = pool.scheduler.nanos();
        this.ceiling = Capacity.ceiling(pool, layout.settings.values());
        layout.slots().forEach(this::count);
    }

    /** Only the log gets the holders' SQL, since applications show an error's message to their own users. */
    static <C> NoConnection report(PoolContext<C> pool, long waitedNanos, int waiting) {
        Layout<C> layout = pool.layout;
        Exhaustion<C> seen = new Exhaustion<>(pool, layout);
        Throwable failure = pool.connectFailure;
        String text = (pool.failsFast
                        ? "no connection, and failFast is on: "
                        : "no connection within " + NANOSECONDS.toMillis(waitedNanos) + " ms: ")
                + seen.why(layout, failure) + " (" + seen.inUse + " of "
                + seen.ceiling.connections() + " in use, "
                + seen.connecting + " connecting, " + waiting + " more waiting)";
        pool.timeouts.increment();
        pool.alarm.ringIfResting();
        pool.events.flight.timedOut(waitedNanos);
        pool.events.publishUnlessRecent(
                PoolEvent.Kind.EXHAUSTED, () -> "A borrower got " + text + seen.holders(layout));
        return NoConnection.timeout("Pool " + pool.shownName + " had " + text, failure);
    }

    private void count(Slot<C> slot) {
        long word = slot.word();
        switch (SlotWord.state(word)) {
            case SlotWord.CONNECTING -> connecting++;
            case SlotWord.CHECKING -> checking++;
            case SlotWord.LENT, SlotWord.RESETTING -> {
                inUse++;
                long held = now - slot.lentAt(word, now);
                if (held >= longestHeld && slot.isStamped(word)) {
                    longestHeld = held;
                    longest = slot;
                    longestBorrow = slot.borrowId(word);
                }
            }
            default -> {}
        }
    }

    private String holders(Layout<C> layout) {
        return HolderGroup.of(layout.slots()
                        .filter(slot -> SlotWord.isBusy(slot.word()))
                        .map(this::holder))
                .stream()
                .limit(GROUPS_LOGGED)
                .map(group -> " | " + group.describe(inUse))
                .collect(joining());
    }

    private HolderGroup.Holder holder(Slot<C> slot) {
        long word = slot.word();
        Work work = pool.work(slot);
        long lasted = work.lasted(now - slot.lentAt(word, now), now);
        return new HolderGroup.Holder(
                slot.borrowId(word), work.activity().name(), NANOSECONDS.toMillis(lasted), work.sql());
    }

    private String why(Layout<?> layout, @Nullable Throwable failure) {
        int limit = layout.settings.count(Setting.CONNECTION_LIMIT);
        String outOfNodes = pool.outOfNodes;
        if (layout.mode == Layout.Mode.SUSPENDED) {
            return "the pool is suspended";
        } else if (!outOfNodes.isEmpty()) {
            return outOfNodes;
        } else if (failure != null) {
            return "connects are failing with " + SafeText.message(failure.toString());
        } else if (connecting > 0) {
            return "connects have not finished";
        } else if (checking > 0) {
            return "idle connections are not answering their checks";
        }
        // Below the ceiling, what takes up the limit is connections that are closing or in reclaimed buckets.
        boolean capped =
                ceiling.limitedBy() == Setting.CONNECTION_LIMIT || (limit > 0 && inUse < ceiling.connections());
        String reason = capped ? "connectionLimit " + limit + " is reached" : "every connection is in use";
        SharedLimitSnapshot shared = pool.shared;
        if (shared.holdsBack()) {
            reason = "sharedLimit " + shared.limit() + " holds the pool back, with " + shared.granted()
                    + " granted to this member and " + shared.fleetUse() + " to the whole fleet"
                    + (shared.problem().isEmpty() ? "" : "; " + shared.problem());
        }
        if (longest == null) {
            return reason;
        }
        return reason + "; " + longest.holder() + " has held connection " + longestBorrow + " the longest, for "
                + NANOSECONDS.toMillis(longestHeld) + " ms";
    }
}
