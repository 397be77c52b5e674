package io.bucketpool.internal.spi;

import java.time.Duration;

/**
 * A connection of the pool's own to one node, which is never lent. One thread uses it at a time. Each call gives up by
 * itself on a node that is silent.
 */
public interface Control {
    /** How long a node may be silent in a call, or in the connect. */
    Duration PATIENCE = Duration.ofSeconds(5);

    /** Asks the node what it is. Any answer shows that it works. */
    NodeReport report() throws Exception;

    /** Call it once. Throws, with the reason, if locks would not stay with this session. */
    Locks locks() throws Exception;

    /** Never throws. */
    void close();
}
