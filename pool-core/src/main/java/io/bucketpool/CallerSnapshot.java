package io.bucketpool;

import java.util.List;

/**
 * One piece of code that borrows, at one moment.
 *
 * @param name the frames that tell it from the other callers, such as {@code com.shop.Orders.place > OrderDao.insert}. It
 *     can change when a new caller appears
 * @param method the one of those frames to give to {@code callerLimits}, since the fewest quick callers share it
 * @param frames the application's classes and methods on its stack, outermost first
 * @param holding its connections
 * @param usualHoldMicros how long it has lately kept a connection; 0 if it has returned none yet
 * @param limit the entries of {@code callerLimits} that it is under; empty if there are none
 * @param refusals its borrows that were turned away before their timeout
 * @param nests whether it has borrowed while its thread was using another connection
 */
public record CallerSnapshot(
        String name,
        String method,
        List<String> frames,
        Pace pace,
        int holding,
        int waiting,
        long longestHeldMillis,
        long usualHoldMicros,
        String limit,
        long refusals,
        long timeouts,
        boolean nests) {

    /** How a caller's holds compare with those of the others. */
    public enum Pace {
        /** It has not returned a connection yet. */
        NEW,
        /** It may have the connections that are kept in reserve. */
        QUICK,
        /** It holds connections far longer than another caller does, or than it usually does itself. */
        SLOW
    }
}
