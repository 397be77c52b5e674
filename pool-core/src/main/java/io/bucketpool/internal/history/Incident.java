package io.bucketpool.internal.history;

/**
 * A stretch in which borrowers waited long or failed. A later record with the same start replaces it.
 *
 * @param end when trouble was last seen
 * @param waitedLong the borrowers that waited long, and did not time out
 * @param stillWaiting those that were waiting at the end, if it has not ended
 */
public record Incident(
        long at,
        long end,
        State state,
        long waitedLong,
        long timeouts,
        long refusals,
        int stillWaiting,
        long longestWaitMillis,
        Scene worst)
        implements Entry {

    /** A wait is long from this many milliseconds. */
    public static final long LONG_WAIT = 1_000;

    /** How it stood when it was last recorded. */
    public enum State {
        GOING_ON,
        ENDED,
        /** The pool closed, or its process ended, while it was going on. */
        CUT_SHORT
    }

    /** How many borrowers it hit. */
    public long hit() {
        return waitedLong + timeouts + refusals + stillWaiting;
    }

    /** As it stands once its pool has gone. */
    public Incident outlived() {
        return state != State.GOING_ON
                ? this
                : new Incident(
                        at,
                        end,
                        State.CUT_SHORT,
                        waitedLong,
                        timeouts,
                        refusals,
                        stillWaiting,
                        longestWaitMillis,
                        worst);
    }
}
