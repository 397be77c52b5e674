package io.bucketpool.jdbc.internal.physical;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets a lease's owner read the plain values of a row without being counted at the gate, which would cost more than the
 * reading. Only a {@code PlainHandle} does, since a server ends transactions from threads of its own.
 *
 * <p>A close on the owner's thread cannot race such a read. A close on another thread cannot know whether it does, so
 * that connection is never lent again. The pool then takes its applications to hand connections from thread to thread,
 * and allows no more uncounted reads. The fields are written inside calls, so the gate orders them for the reset.
 */
public final class UncountedReads {
    private final boolean needNoNetwork;
    private final AtomicBoolean handsOver;
    private int results;
    private long readerId;

    /** @param needNoNetwork a read that may wait for it is always counted, so that a cancel and the watch for silence see it */
    UncountedReads(boolean needNoNetwork, AtomicBoolean handsOver) {
        this.needNoNetwork = needNoNetwork;
        this.handsOver = handsOver;
    }

    /** For the owner. Returns whether it may read one more result uncounted, until it calls {@link #resultEnded}. */
    public boolean admit() {
        if (!needNoNetwork || handsOver.get()) {
            return false;
        }
        results++;
        readerId = Thread.currentThread().getId();
        return true;
    }

    public void resultEnded() {
        results--;
    }

    /** For the start of the reset. False if a read could still be under way. */
    boolean haveEnded() {
        boolean safe = results == 0 || readerId == Thread.currentThread().getId();
        if (!safe) {
            handsOver.set(true);
        }
        return safe;
    }

    /** For the end of the reset, since the results that it closes still count themselves out. */
    void clear() {
        results = 0;
    }
}
