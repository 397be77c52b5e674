package io.bucketpool.internal.spi;

import java.time.Duration;
import java.util.List;

/**
 * Tells a slow call from one that will never be answered.
 *
 * @param <C> the kind of connection
 */
public interface Lookout<C> {
    /** What one look has shown of one call. */
    enum Sighting {
        /** Nothing is known to be wrong. */
        FINE,
        /** Its server gave no answer of any kind. */
        SILENT,
        /** Its server answers, and says that the session has ended or is not working on anything. */
        LOST
    }

    /**
     * Looks at one node from outside the waiting connections, and returns a sighting for each, in their order.
     *
     * @param sound connections to the node that have just passed a check
     * @param patience about how long this may block
     */
    List<Sighting> look(String node, List<C> waiting, List<C> sound, Duration patience);

    /** Says that the call which was looked at is over, or is no longer watched. */
    void forget(C connection);

    /** Aborts a connection whose call will never be answered, and has its borrower told why. */
    void abandon(C connection) throws Exception;
}
