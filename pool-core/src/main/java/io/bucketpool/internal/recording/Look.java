package io.bucketpool.internal.recording;

import io.bucketpool.internal.admission.Tally;
import io.bucketpool.internal.lending.WaitTimes;

/**
 * What one round saw of a pool. The counters run from the pool's start.
 *
 * @param now by the pool's own clock, in nanoseconds, as are the waits
 * @param time by the wall clock
 * @param peak the most that were in use since the last look
 * @param oldestWait of those who are waiting
 * @param parked those in use that were taken long before the pool became full, unless they are most of it
 * @param isFull whether borrowers are waiting or failing for lack of a higher maximum
 * @param isStopped whether they are, because the pool is suspended or cannot connect
 */
record Look(
        long now,
        long time,
        long borrows,
        long timeouts,
        long refusals,
        WaitTimes.Tally waits,
        Tally holds,
        int inUse,
        int peak,
        int open,
        int buckets,
        int maximum,
        int lendable,
        int waiting,
        long oldestWait,
        int parked,
        boolean isFull,
        boolean isStopped) {

    long failures() {
        return timeouts + refusals;
    }

    /** Every borrower so far. */
    long arrivals() {
        return borrows + failures() + waiting;
    }

    boolean isIdleSince(Look last) {
        return arrivals() == last.arrivals()
                && inUse + last.inUse + waiting == 0
                && buckets == last.buckets
                && maximum == last.maximum;
    }
}
