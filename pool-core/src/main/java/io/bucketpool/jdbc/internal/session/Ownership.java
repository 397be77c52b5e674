package io.bucketpool.jdbc.internal.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.session.Session.Owner;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, once for a node, whose sessions its connections reach. Behind a proxy, the question needs two connections.
 *
 * <p>In a cluster or a fleet, a whole bucket connects at once, and may leave the proxy no session for one more. So the second is
 * a <i>sibling</i> if there is one: another connect that is waiting for the same answer.
 */
final class Ownership {
    /** The connects of a bucket start together, but a proxy may open their sessions one by one. */
    private static final long SIBLING_COMES_WITHIN_MILLIS = 250;

    /** Their threads are stopped at the monitor, so whoever holds that may use them. */
    private final BlockingQueue<DriverConnection> siblings = new LinkedBlockingQueue<>();

    private Owner owner = Owner.UNKNOWN;

    /** For a new connection under autocommit, with a limit on silence. {@code another} opens a second to the same node. */
    Owner find(DriverConnection link, Callable<DriverConnection> another) {
        siblings.add(link);
        synchronized (this) {
            siblings.remove(link);
            if (owner == Owner.UNKNOWN) {
                try {
                    owner = isShared(link, another) ? Owner.PROXY : Owner.POOL;
                } catch (Exception noAnswer) {
                    // The next connect asks again. If this connection is at fault, its set-up says so.
                }
            }
            return owner;
        }
    }

    private boolean isShared(DriverConnection link, Callable<DriverConnection> another) throws Exception {
        String id = link.remoteId();
        if (Proxies.isAbsent(link, id)) {
            return false;
        }
        DriverConnection sibling = sibling(link, SIBLING_COMES_WITHIN_MILLIS);
        if (sibling == null) {
            try {
                return Proxies.sharesSessions(link, id, another);
            } catch (Exception noRoom) {
                sibling = sibling(link, 0);
                if (sibling == null) {
                    throw noRoom;
                }
            }
        }
        return Proxies.mixesUp(link, id, sibling);
    }

    /** One with another user, as in a rotation, tells nothing, since a proxy keeps each user's sessions apart. */
    private @Nullable DriverConnection sibling(DriverConnection link, long withinMillis) throws InterruptedException {
        DriverConnection found = siblings.poll(withinMillis, MILLISECONDS);
        return found != null && Objects.equals(found.user(), link.user()) ? found : null;
    }
}
