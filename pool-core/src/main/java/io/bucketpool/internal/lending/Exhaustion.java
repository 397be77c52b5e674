package io.bucketpool.internal.lending;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.bucketpool.BorrowException;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.admission.Shortage;
import io.bucketpool.internal.admission.Ticket;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import org.jspecify.annotations.Nullable;

/** Tells a borrower that timed out, and the operator, how full the pool was and why. It takes no lock of the pool. */
final class Exhaustion<C> {
    private static final int GROUPS_LOGGED = 3;

    private final PoolContext<C> pool;
    private final long now;
    private final Ceiling ceiling;
    private final Layout<C> layout;
    private final Shortage shortage;
    private final @Nullable Throwable failure;
    private final int waiting;
    private final String state;
    private int inUse;
    private int connecting;
    private int checking;

    private long longestHeld;
    private @Nullable Slot<?> longest;
    private String longestBorrow = "";

    /** Ends the ticket, and looks at the pool. */
    Exhaustion(PoolContext<C> pool, @Nullable Ticket ticket, Dispatcher<C> dispatcher) {
        this.pool = pool;
        this.shortage = pool.admission.explain(ticket);
        this.layout = pool.layout;
        this.now = pool.scheduler.nanos();
        this.ceiling = pool.ceiling;
        this.failure = pool.connectFailure;
        this.waiting = dispatcher.allWaiting();
        layout.slots().forEach(this::count);
        this.state = describe();
    }

    /** Only the log gets the holders' SQL, since applications show an error's message to their own users. */
    BorrowException timeout(long waitedNanos) {
        String text = (pool.failsFast
                        ? "no connection, and " + (pool.failsFastAtFirst ? "none has opened yet: " : "failFast is on: ")
                        : "no connection within " + Times.words(NANOSECONDS.toMillis(waitedNanos)) + ": ")
                + state;
        pool.timeouts.increment();
        tellHistory();
        pool.events.flight.timedOut(waitedNanos);
        pool.events.publishUnlessRecent(PoolEvent.Kind.EXHAUSTED, () -> "A borrower got " + text + holders());
        return new BorrowException("Pool " + pool.shownName + " had " + text, failure, true);
    }

    /** For a borrower that admission has turned away. */
    BorrowException refusal(String reason) {
        String text = "refused a borrow, since " + reason + "; " + state;
        pool.refusals.increment();
        tellHistory();
        pool.events.publishUnlessRecent(PoolEvent.Kind.EXHAUSTED, () -> "The pool " + text + holders());
        return new BorrowException("Pool " + pool.shownName + " " + text, failure, true);
    }

    /** The first failure calls for a round, so that the history sees who holds the pool while they still do. */
    private void tellHistory() {
        boolean first = pool.lastFailure.isEmpty();
        pool.lastFailure = state;
        if (first) {
            pool.alarm.ring();
        } else {
            pool.alarm.ringIfResting();
        }
    }

    private String describe() {
        return why() + " (" + inUse + " of " + ceiling.connections() + " in use, " + connecting + " connecting, "
                + waiting + " more waiting)";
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

    private String holders() {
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

    private String why() {
        String outOfNodes = pool.outOfNodes;
        if (layout.mode == Layout.Mode.SUSPENDED) {
            return "the pool is suspended";
        } else if (!outOfNodes.isEmpty()) {
            return outOfNodes;
        } else if (failure != null) {
            return "connects are failing with " + SafeText.message(failure.toString());
        } else if (!shortage.heldBack().isEmpty()) {
            return shortage.heldBack() + burden();
        } else if (connecting > 0) {
            return "connects have not finished";
        } else if (checking > 0) {
            return "idle connections are not answering their checks";
        }
        String reason = (inUse > 0 ? "every connection is in use, and " : "") + ceiling.reason() + burden();
        if (longest == null) {
            return reason;
        }
        return reason + "; " + longest.holder() + " has held connection " + longestBorrow + " the longest, for "
                + Times.words(NANOSECONDS.toMillis(longestHeld));
    }

    private String burden() {
        return shortage.burden().isEmpty() ? "" : "; " + shortage.burden();
    }
}
