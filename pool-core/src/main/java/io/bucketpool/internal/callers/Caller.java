package io.bucketpool.internal.callers;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;

/** What a pool remembers of one {@link CallSite}. Like its table, it is not safe for threads. */
public final class Caller {
    /** Borrows count toward its rate for about this long. */
    private static final double RATE_MEMORY = (double) SECONDS.toNanos(1);

    private static final long RECENT = MINUTES.toNanos(1);
    private static final long SHORTEST_HOLD = MICROSECONDS.toNanos(100);
    private static final double WEIGHT_OF_A_HOLD = 0.25;

    public final CallSite site;
    public long refusals;
    public long timeouts;
    public boolean nests;

    /** Whether a borrow has been nested in one of its own. */
    public boolean encloses;

    /** The entries of {@code callerLimits} that it is under. */
    public List<String> limitedAs = List.of();

    /** The frames that tell it from the others. */
    List<String> telling = List.of();

    String name = "";

    private double usualHold;
    private double borrows;
    private long lastBorrow;

    public Caller(CallSite site) {
        this.site = site;
    }

    /** Counts a borrow. One that is a sample stands for several, and has their weight. */
    public void borrowed(double weight, long now) {
        borrows = faded(now) + weight;
        lastBorrow = now;
    }

    /** The mean is geometric, so that one long hold does not make a quick caller slow. */
    public void held(long nanos) {
        double hold = (double) Math.max(SHORTEST_HOLD, nanos);
        usualHold = usualHold == 0 ? hold : usualHold * Math.pow(hold / usualHold, WEIGHT_OF_A_HOLD);
    }

    /** In nanoseconds. 0 until it has returned a connection. */
    public long usualHold() {
        return (long) usualHold;
    }

    public boolean isRecent(long now) {
        return hasBorrowedAfter(now - RECENT);
    }

    public boolean hasBorrowedAfter(long time) {
        return lastBorrow > time;
    }

    /** How many connections it would hold on average, if it never had to wait. */
    public double demand(long now) {
        return faded(now) / RATE_MEMORY * usualHold;
    }

    private double faded(long now) {
        return borrows * Math.exp(-Math.max(0, now - lastBorrow) / RATE_MEMORY);
    }
}
