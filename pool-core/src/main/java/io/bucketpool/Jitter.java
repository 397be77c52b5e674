package io.bucketpool;

import java.util.concurrent.ThreadLocalRandom;

/** Spreads out in time what would otherwise happen all at once. */
final class Jitter {
    private static final double LIFETIME_SPREAD = 0.2;

    /** Multiples of the golden ratio fall evenly, so that a bucket's connections never expire in a clump. */
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    /** Keeps servers that started together out of step. */
    private static final double PHASE = ThreadLocalRandom.current().nextDouble();

    private Jitter() {}

    /** A share between 0.8 and 1. */
    static double forConnection(long connectionId) {
        return 1 - LIFETIME_SPREAD * ((PHASE + connectionId * GOLDEN_RATIO) % 1);
    }

    /** Between half of {@code delay} and all of it. */
    static long forRetry(long delay) {
        return ThreadLocalRandom.current().nextLong(delay / 2, delay + 1);
    }
}
