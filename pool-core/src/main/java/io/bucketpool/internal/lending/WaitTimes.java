package io.bucketpool.internal.lending;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.time.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * How long borrowers waited in this minute and the last.
 *
 * <p>Only slow borrows are recorded. The rest are known from the lease numbers, and are added as zeros on reading.
 */
public final class WaitTimes {
    private static final long PERIOD = TimeUnit.MINUTES.toNanos(1);
    private static final long LONGEST_MICROS = TimeUnit.HOURS.toMicros(1);
    private static final int DIGITS = 2;

    /** The history takes no note of a shorter wait, so borrowers that are served quickly share no counter. */
    public static final long NOTICED = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long LONG = TimeUnit.MILLISECONDS.toNanos(Incident.LONG_WAIT);

    private final Recorder recorder = new Recorder(LONGEST_MICROS, DIGITS);
    private final AtomicLong noticed = new AtomicLong();
    private final AtomicLong late = new AtomicLong();
    private final AtomicLong longest = new AtomicLong();

    @GuardedBy("this")
    private Period previous = new Period(0, 0);

    @GuardedBy("this")
    private Period current = new Period(0, 0);

    private record Period(long start, long callsBefore, Histogram waits) {
        Period(long start, long callsBefore) {
            this(start, callsBefore, new Histogram(LONGEST_MICROS, DIGITS));
        }
    }

    /**
     * The waits for the history.
     *
     * @param noticed those of 10 ms or more, so far
     * @param late those so far that were long, and did not time out
     * @param longest in nanoseconds, since the last tally
     */
    public record Tally(long noticed, long late, long longest) {}

    /** It allocates nothing. */
    void record(long nanos, boolean timedOut) {
        recorder.recordValue(Math.min(LONGEST_MICROS, TimeUnit.NANOSECONDS.toMicros(nanos)));
        count(nanos, timedOut);
    }

    /** For the history alone, which also has those who were interrupted. */
    void count(long nanos, boolean timedOut) {
        if (nanos >= NOTICED) {
            long seen = longest.get();
            while (seen < nanos && !longest.compareAndSet(seen, nanos)) {
                seen = longest.get();
            }
            noticed.incrementAndGet();
            if (!timedOut && nanos >= LONG) {
                late.incrementAndGet();
            }
        }
    }

    /** For the rounds. */
    public Tally tally() {
        return new Tally(noticed.get(), late.get(), longest.getAndSet(0));
    }

    public synchronized boolean isPeriodOver(long now) {
        return now - current.start >= PERIOD;
    }

    /** When the waits that are shown must next be aged, if there are any. */
    public synchronized long periodEnd(long calls) {
        return calls == previous.callsBefore ? Scheduler.NEVER : current.start + PERIOD;
    }

    /** {@code calls} counts every borrow so far, served or timed out. */
    public synchronized void beginPeriod(long now, long calls) {
        current.waits.add(recorder.getIntervalHistogram());
        previous = current;
        current = new Period(now, calls);
    }

    /** The waits in microseconds. {@code calls} is as for {@link #beginPeriod}. */
    public synchronized Histogram read(long calls) {
        current.waits.add(recorder.getIntervalHistogram());
        Histogram all = previous.waits.copy();
        all.add(current.waits);
        all.recordValueWithCount(0, Math.max(0, calls - previous.callsBefore - all.getTotalCount()));
        return all;
    }
}
