package io.bucketpool;

import java.util.List;

/**
 * Who holds a pool's connections and who waits for them, by the code that borrows.
 *
 * @param callers those that burden the pool most come first; all that hold or wait, and others up to 50 in all
 * @param limits the entries of {@code callerLimits}
 * @param reserve how many connections only quick callers may have
 * @param untraced holders whose code is not known, since they borrowed while the pool was too busy to look
 * @param burden a clause that names the caller that burdens the pool most; empty unless the pool is short of connections
 */
public record CallersSnapshot(
        List<CallerSnapshot> callers, List<CallerLimitSnapshot> limits, int reserve, int untraced, String burden) {}
