package io.bucketpool.internal.recording;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.Step;
import io.bucketpool.internal.lending.WaitTimes;
import io.bucketpool.internal.time.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.function.Consumer;

/** Sums up a pool's looks in steps of ten seconds. A pool that nobody uses makes one long step, and asks for no round. */
final class Steps {
    private static final long SECOND = SECONDS.toNanos(1);
    private static final long STEP = SECONDS.toNanos(10);
    private static final long IDLE_STEP = MINUTES.toNanos(30);

    private static final long HARMLESS_WAIT_MILLIS = 100;

    /** A bucket that is unused for longer than this is worth closing, however surely it will be wanted again. */
    private static final long LONGEST_LULL = MINUTES.toNanos(15);

    private final Consumer<Entry> history;
    private final Map<Measure, Long> values = new EnumMap<>(Measure.class);

    /** When each bucket that has gone was last needed, the latest first. */
    private final Deque<Long> lulls = new ArrayDeque<>();

    private long began;
    private boolean used;
    private long secondBegan;
    private long arrivalsBefore;

    Steps(Consumer<Entry> history, long now) {
        this.history = history;
        this.began = now;
        this.secondBegan = now;
    }

    /** Returns when it must look again. */
    long add(Look last, Look look, long reclaimDelay) {
        boolean idle = look.isIdleSince(last);
        if (!idle && !used && look.now() - began > STEP) {
            // The first borrow after a rest has called for this look.
            end(last, look, look.now() - SECOND);
        }
        used |= !idle;
        count(last, look);
        countArrivals(last, look);
        countReopened(look.buckets() - last.buckets(), look.now(), reclaimDelay);
        if (look.now() - began >= (used ? STEP : IDLE_STEP)) {
            end(look, look, look.now());
        }
        return used ? began + STEP : Scheduler.NEVER;
    }

    /** For a pool that closes. */
    void end(Look last) {
        if (last.now() > began) {
            end(last, last, last.now());
        }
    }

    /** The length is by the pool's own clock, so a wall clock that is set leaves a gap and no false step. */
    private void end(Look shape, Look clock, long at) {
        countShape(shape);
        long end = clock.time() - NANOSECONDS.toMillis(clock.now() - at);
        if (get(Measure.LONGEST_WAIT_MILLIS) < HARMLESS_WAIT_MILLIS
                && get(Measure.TIMEOUTS) + get(Measure.REFUSALS) == 0) {
            values.keySet().removeAll(EnumSet.range(Measure.STOPPED_MILLIS, Measure.FULL_CEILING_MILLIS));
        }
        Step step = new Step(end - NANOSECONDS.toMillis(at - began), end, Measure.each(this::get));
        // In this order, so that a full heap cannot have it counted twice.
        values.clear();
        began = at;
        used = false;
        history.accept(step);
    }

    private long get(Measure measure) {
        return values.getOrDefault(measure, 0L);
    }

    private void count(Look last, Look look) {
        add(Measure.BORROWS, look.borrows() - last.borrows());
        add(Measure.TIMEOUTS, look.timeouts() - last.timeouts());
        add(Measure.REFUSALS, look.refusals() - last.refusals());
        add(Measure.WAITS, look.waits().noticed() - last.waits().noticed());
        long longest = Math.max(look.waits().longest(), look.oldestWait());
        add(Measure.LONGEST_WAIT_MILLIS, longest < WaitTimes.NOTICED ? 0 : NANOSECONDS.toMillis(longest));
        add(Measure.HOLDS, look.holds().holds() - last.holds().holds());
        add(Measure.HELD_MICROS, look.holds().heldMicros() - last.holds().heldMicros());
        add(Measure.IN_USE, look.peak());
        add(Measure.WAITING, look.waiting());
        add(Measure.BORROWERS, Math.max(look.peak(), look.inUse() + look.waiting()));
        countShape(look);
        long millis = NANOSECONDS.toMillis(look.now()) - NANOSECONDS.toMillis(last.now());
        if (last.isStopped()) {
            add(Measure.STOPPED_MILLIS, millis);
        }
        if (last.isFull() && look.isFull()) {
            add(Measure.FULL_MILLIS, millis);
            add(Measure.FULL_USE_MILLIS, millis * (last.inUse() + look.inUse() - 2L * look.parked()) / 2);
            add(Measure.FULL_CEILING_MILLIS, millis * last.lendable());
            add(Measure.FULL_BORROWS, look.borrows() - last.borrows());
        }
    }

    private void countShape(Look look) {
        add(Measure.OPEN, look.open());
        add(Measure.BUCKETS, look.buckets());
        add(Measure.MAXIMUM, look.maximum());
    }

    private void countArrivals(Look last, Look look) {
        long took = look.now() - secondBegan;
        if (took >= SECOND) {
            // After a rest, they have all come just now.
            boolean rested = took > 2 * SECOND && last.inUse() + last.waiting() == 0;
            add(Measure.ARRIVALS_PER_SECOND, (look.arrivals() - arrivalsBefore) * SECOND / (rested ? SECOND : took));
            secondBegan = look.now();
            arrivalsBefore = look.arrivals();
        }
    }

    private void countReopened(int added, long now, long reclaimDelay) {
        for (int gone = 0; gone < -added; gone++) {
            lulls.push(now - reclaimDelay);
        }
        for (int back = 0; back < added && !lulls.isEmpty(); back++) {
            long lull = now - lulls.pop();
            if (lull <= LONGEST_LULL) {
                add(Measure.REOPENED, 1);
                add(Measure.LULL_MILLIS, NANOSECONDS.toMillis(lull));
            }
        }
    }

    private void add(Measure measure, long value) {
        values.merge(measure, value, measure::combine);
    }
}
