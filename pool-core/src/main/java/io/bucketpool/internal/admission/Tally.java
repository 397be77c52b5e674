package io.bucketpool.internal.admission;

/**
 * What admission can tell the history.
 *
 * @param holds the borrows that it has seen from start to end
 * @param heldMicros how long those lasted in all
 * @param oldestSince when the oldest borrower in its lines came, or {@link Long#MAX_VALUE}
 */
public record Tally(long holds, long heldMicros, long oldestSince) {}
