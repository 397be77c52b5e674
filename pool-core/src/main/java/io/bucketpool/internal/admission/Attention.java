package io.bucketpool.internal.admission;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Decides which borrows are worth a look, since a stack costs as much to read as a quick query does to run.
 *
 * <p>At up to a thousand borrows a second, all pass through admission. A <i>busy</i> pool, with more, lends straight from its
 * slots until there is trouble, and only a few samples show who its quick callers are.
 */
final class Attention {
    private static final int BUSY_FROM = 1_000;

    /** Below this many borrows a second, reading the real clock for each takes under half a percent of one core. */
    private static final int HURRIED_FROM = 100_000;

    private static final long WINDOW = SECONDS.toNanos(1);
    private static final long SAMPLE_EVERY = MILLISECONDS.toNanos(50);

    /** Trouble is taken to last this long after it was seen, since slow holders often all return together. */
    private static final long TROUBLE_LASTS = SECONDS.toNanos(1);

    private static final long ALWAYS = Long.MIN_VALUE;

    /** Borrows before this time skip admission. The fast path reads only this and the next. */
    private volatile long skipsUntil = ALWAYS;

    private volatile boolean hurried;
    private volatile boolean traces = true;
    private volatile boolean busy;
    private volatile long sampleAt;

    private long windowStart;
    private long calls;
    private long callsBefore;
    private double borrowsPerSample;
    private long troubleUntil;
    private int samples;

    boolean looksAt(long now) {
        return now >= skipsUntil;
    }

    boolean looksAtAll() {
        return skipsUntil == ALWAYS;
    }

    boolean tracesAll() {
        return traces;
    }

    boolean isBusy() {
        return busy;
    }

    boolean isHurried() {
        return hurried;
    }

    boolean isSampleDue(long now) {
        return now >= sampleAt;
    }

    /**
     * Returns how many borrows the sample stands for. The gaps vary, or callers that take turns could hide each other. A quiet
     * pool saves up samples, or it would see only the first borrow of each request.
     */
    double sampled(long now) {
        samples = (samples * 5 + 3) % 16;
        sampleAt = (busy ? now : Math.max(sampleAt, now - WINDOW)) + SAMPLE_EVERY / 2 + SAMPLE_EVERY * samples / 16;
        if (!looksAtAll()) {
            skipsUntil = sampleAt;
        }
        return Math.max(1, borrowsPerSample);
    }

    void admitted() {
        calls++;
    }

    /** A quiet pool admits every borrow, so it can measure without a round, which would be late on a busy machine. */
    boolean turnsBusy(long now) {
        if (busy) {
            return false;
        }
        measure(calls, now);
        return busy;
    }

    /** @param soFar every borrow */
    void measure(long soFar, long now) {
        calls = Math.max(soFar, callsBefore);
        long counted = calls - callsBefore;
        long took = Math.max(SAMPLE_EVERY, now - windowStart);
        if (counted >= BUSY_FROM || took >= WINDOW) {
            double rate = (double) counted / (double) took * (double) WINDOW;
            busy = rate >= BUSY_FROM;
            hurried = rate >= HURRIED_FROM;
            borrowsPerSample = (double) counted * (double) SAMPLE_EVERY / (double) took;
            callsBefore = calls;
            windowStart = now;
        }
    }

    void troubled(long now) {
        troubleUntil = now + TROUBLE_LASTS;
    }

    /**
     * @param limited whether there are limits, which take every borrow's stack
     * @param nesting whether connections are kept back for nested borrows, which takes none
     */
    void decide(boolean limited, boolean nesting, long now) {
        traces = !busy || limited || now < troubleUntil;
        skipsUntil = traces || nesting ? ALWAYS : sampleAt;
    }
}
