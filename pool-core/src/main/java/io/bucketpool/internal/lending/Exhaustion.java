package io.bucketpool.internal.lending;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.Shown;
import org.jspecify.annotations.Nullable;

/** Tells a borrower that timed out, and the operator, how full the pool was and why. It takes no lock of the pool. */
final class Exhaustion {
    private int inUse;
    private int connecting;
    private int checking;
    private int empty;
    private long longestHeld;
    private @Nullable Slot<?> longest;

    private Exhaustion(Layout<?> layout, long now) {
        for (PublishedBucket<?> bucket : layout.buckets) {
            for (Slot<?> slot : bucket.slots) {
                count(slot, now);
            }
        }
    }

    static NoConnection report(PoolContext<?> pool, long waitedNanos, int waiting) {
        Layout<?> layout = pool.layout;
        Exhaustion seen = new Exhaustion(layout, pool.scheduler.nanos());
        Throwable failure = pool.connectFailure;
        String text = "no connection within " + NANOSECONDS.toMillis(waitedNanos) + " ms: " + seen.why(layout, failure)
                + " (" + seen.inUse + " of " + layout.settings.values().effectiveMaxPoolSize() + " in use, "
                + seen.connecting
                + " connecting, " + waiting + " more waiting)";
        pool.timeouts.increment();
        pool.events.publishUnlessRecent(PoolEvent.Kind.EXHAUSTED, "A borrower got " + text);
        return NoConnection.timeout("Pool " + pool.shownName + " had " + text, failure);
    }

    private void count(Slot<?> slot, long now) {
        long word = slot.word();
        switch (SlotWord.state(word)) {
            case SlotWord.EMPTY -> empty++;
            case SlotWord.CONNECTING -> connecting++;
            case SlotWord.CHECKING -> checking++;
            case SlotWord.LENT, SlotWord.RESETTING -> {
                inUse++;
                long held = now - slot.lentAt(word, now);
                if (held >= longestHeld) {
                    longestHeld = held;
                    longest = slot;
                }
            }
            default -> {}
        }
    }

    private String why(Layout<?> layout, @Nullable Throwable failure) {
        int limit = layout.settings.count(Setting.CONNECTION_LIMIT);
        if (layout.mode == Layout.Mode.SUSPENDED) {
            return "the pool is suspended";
        } else if (failure != null) {
            return "connects are failing with " + Shown.message(failure.toString());
        } else if (connecting > 0) {
            return "connects have not finished";
        } else if (checking > 0) {
            return "idle connections are not answering their checks";
        }
        boolean capped =
                limit > 0 && (empty > 0 || inUse < layout.settings.values().effectiveMaxPoolSize());
        String reason = capped ? "connectionLimit " + limit + " is reached" : "every connection is in use";
        if (longest == null) {
            return reason;
        }
        return reason + "; " + longest.holder() + " has held connection " + longest.connectionId + " the longest, for "
                + NANOSECONDS.toMillis(longestHeld) + " ms";
    }
}
