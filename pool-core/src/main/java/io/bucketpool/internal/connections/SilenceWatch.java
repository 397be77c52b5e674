package io.bucketpool.internal.connections;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.Lookout.Sighting;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ends the calls to one node that will never be answered.
 *
 * <p>A <i>period</i> is a quarter of {@code silenceTimeoutMillis}. Once a call has lasted for one, the {@link Lookout} is
 * asked about it in each, and three bad sightings in a row end it. Borrowers do nothing for this. A round finds the
 * connections that have been held for long, and a <i>survey</i> on a worker does the rest.
 */
final class SilenceWatch<C> implements Guarded {
    private static final int STRIKES = 3;
    private static final long SHORTEST_PERIOD = MILLISECONDS.toNanos(500);
    private static final long BETWEEN_SURVEYS = MILLISECONDS.toNanos(250);

    private final PoolContext<C> pool;
    private final Node node;
    private final Lookout<C> lookout;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<List<Ending<C>>> survey;

    @GuardedBy(HELD)
    private long surveyedAt = -BETWEEN_SURVEYS;

    // These belong to the survey, of which one runs at a time.
    private final Map<Borrow<C>, Call> calls = new LinkedHashMap<>();
    private long lookedAt = Long.MIN_VALUE;

    /** The node's count of fatal errors when the last look had found silence. Null if it found none. */
    private @Nullable Integer doubtedAt;

    private record Borrow<C>(BucketSlot<C> slot, long lease) {}

    private record Ending<C>(Borrow<C> borrow, Sighting why) {}

    private static final class Call {
        /** Tells it from the borrower's next. */
        final long since;

        boolean seenBefore;
        int strikes;

        Call(long since) {
            this.since = since;
        }
    }

    SilenceWatch(PoolContext<C> pool, Node node, Lookout<C> lookout) {
        this.pool = pool;
        this.node = node;
        this.lookout = lookout;
    }

    /** Acts on the last survey, and starts the next if there is anything to watch. */
    @GuardedBy(HELD)
    void inspect(List<BucketSlot<C>> slots, long now) {
        if (survey != null && survey.isDone()) {
            List<Ending<C>> endings = survey.result();
            for (int i = 0; endings != null && i < endings.size(); i++) {
                end(endings.get(i));
            }
            survey = null;
        }
        if (survey != null || now - surveyedAt < BETWEEN_SURVEYS) {
            return;
        }
        long timeout = pool.layout.settings.nanos(Setting.SILENCE_TIMEOUT_MILLIS);
        long period = timeout == 0 ? Scheduler.NEVER : Math.max(SHORTEST_PERIOD, timeout / (STRIKES + 1));
        List<Borrow<C>> held = new ArrayList<>();
        for (BucketSlot<C> slot : slots) {
            long word = slot.word();
            if (SlotWord.state(word) == SlotWord.LENT
                    && slot.node.equals(node)
                    && now - slot.lentAt(word, now) >= period / 2) {
                held.add(new Borrow<>(slot, SlotWord.leaseNumber(word)));
            }
        }
        if (!held.isEmpty() || !calls.isEmpty()) {
            List<BucketSlot<C>> all = List.copyOf(slots);
            survey = ConnectorCall.call(pool, () -> survey(held, all, period));
            surveyedAt = now;
        }
    }

    @GuardedBy(HELD)
    boolean isIdle() {
        return survey == null && calls.isEmpty();
    }

    /** A transaction's last step is not spared, since it would wait for ever like any other. */
    @GuardedBy(HELD)
    private void end(Ending<C> ending) {
        Borrow<C> borrow = ending.borrow();
        BucketSlot<C> slot = borrow.slot();
        if (slot.abortIf(word -> SlotWord.isLentUnder(word, borrow.lease()), CloseReason.BROKEN)) {
            slot.unanswered = true;
            slot.abortedSince = ending.why() == Sighting.SILENT
                    ? "the database has been out of reach for silenceTimeoutMillis"
                    : "its call has had no answer for silenceTimeoutMillis, and the database is not working on it";
            node.suspect();
        }
    }

    private List<Ending<C>> survey(List<Borrow<C>> held, List<BucketSlot<C>> all, long period) {
        note(held);
        long now = pool.scheduler.nanos();
        if (lasting(period, now).isEmpty()) {
            doubtedAt = null;
            return List.of();
        }
        if (now < lookedAt + period) {
            return List.of();
        }
        // One that is nearly due joins this look, or it would have to wait a whole period for the next.
        List<Borrow<C>> waiting = lasting(period / 2, now);
        lookedAt = now;
        List<Sighting> sightings = lookout.look(
                node.name,
                waiting.stream().map(borrow -> borrow.slot().connection()).toList(),
                checkedSinceTheDoubt(all),
                Duration.ofNanos(period));
        doubtedAt = null;
        if (sightings.contains(Sighting.SILENT)) {
            // A proxy may queue new connections while old ones work, so the idle ones are checked.
            node.suspect();
            doubtedAt = node.fatalErrors();
        }
        note(held);
        return strike(waiting, sightings);
    }

    private List<Borrow<C>> lasting(long least, long now) {
        List<Borrow<C>> found = new ArrayList<>();
        calls.forEach((borrow, call) -> {
            long lentAt = borrow.slot().lentAt(borrow.slot().word(), now);
            if (call.seenBefore && now - Math.max(call.since, lentAt) >= least) {
                found.add(borrow);
            }
        });
        return found;
    }

    /** Brings {@link #calls} up to date. A borrower with one of the driver's own objects may be in a call at any time. */
    private void note(List<Borrow<C>> held) {
        Map<Borrow<C>, Call> present = new LinkedHashMap<>();
        for (Borrow<C> borrow : held) {
            Work work = pool.work(borrow.slot());
            if ((work.activity() == Activity.RUNNING || work.unseen())
                    && SlotWord.isLentUnder(borrow.slot().word(), borrow.lease())) {
                Call known = calls.get(borrow);
                Call call = known != null && known.since == work.since() ? known : new Call(work.since());
                call.seenBefore = call.equals(known);
                present.put(borrow, call);
            }
        }
        calls.forEach((borrow, call) -> {
            if (!call.equals(present.get(borrow))) {
                lookout.forget(borrow.slot().connection());
            }
        });
        calls.clear();
        calls.putAll(present);
    }

    private List<C> checkedSinceTheDoubt(List<BucketSlot<C>> all) {
        Integer doubt = doubtedAt;
        return all.stream()
                .filter(slot -> doubt != null
                        && slot.node.equals(node)
                        && slot.hasLiveConnection()
                        && slot.trustedThrough - doubt >= 0)
                .map(BucketSlot::connection)
                .toList();
    }

    /** A call that has ended during the look is left alone. */
    private List<Ending<C>> strike(List<Borrow<C>> waiting, List<Sighting> sightings) {
        List<Ending<C>> endings = new ArrayList<>();
        for (int i = 0; i < waiting.size(); i++) {
            Call call = calls.get(waiting.get(i));
            if (call != null && call.seenBefore) {
                call.strikes = sightings.get(i) == Sighting.FINE ? 0 : call.strikes + 1;
                if (call.strikes >= STRIKES) {
                    endings.add(new Ending<>(waiting.get(i), sightings.get(i)));
                }
            }
        }
        return endings;
    }
}
