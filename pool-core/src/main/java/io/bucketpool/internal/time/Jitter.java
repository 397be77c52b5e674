package io.bucketpool.internal.time;

/** Spreads out in time what would otherwise happen all at once. */
public final class Jitter {
    private static final double LIFETIME_SPREAD = 0.2;

    /** Multiples of the golden ratio fall evenly, so that a bucket's connections never expire in a clump. */
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private final Scheduler scheduler;

    /** Keeps pools that started together out of step. */
    private final double phase;

    public Jitter(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.phase = scheduler.random();
    }

    /** A share between 0.8 and 1. */
    public double forConnection(long connectionId) {
        return 1 - LIFETIME_SPREAD * ((phase + connectionId * GOLDEN_RATIO) % 1);
    }

    /** Between half of {@code delay} and all of it. */
    public long forRetry(long delay) {
        return (long) ((double) delay * (1 + scheduler.random()) / 2);
    }
}
