package io.bucketpool.internal.control;

import io.bucketpool.internal.permits.Need;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link NodeWatch} is to do for now.
 *
 * @param period the time between visits
 * @param reportLasts for how long a node need not be asked again what it is
 * @param othersServe whether another node serves, which shows that the credentials are worth another try here
 * @param seeking whether no node can serve. The node's name may have moved then, and a session that began while its database
 *     was fenced may have stayed read-only
 * @param need null if the pool is not to be a member of a fleet on this node
 */
public record WatchPlan(
        long period,
        long reportLasts,
        boolean othersServe,
        boolean seeking,
        @Nullable Need need) {
    boolean needsPermits() {
        return need != null;
    }
}
