package io.bucketpool.internal.spi;

import java.time.Duration;

/**
 * A connection of the pool's own to one node, which is never lent. One thread at a time puts questions. Each gives up by
 * itself on a node that is silent.
 */
public interface Control {
    /** How long a node may be silent in a call. Until its first report it has the connect timeout, if that is longer. */
    Duration PATIENCE = Duration.ofSeconds(5);

    /** Asks the node what it is. Any answer shows that it works. */
    NodeReport report() throws Exception;

    /** Call it once. Throws, with the reason, if locks would not stay with this session. */
    Locks locks() throws Exception;

    /** Whether its address answers a plain socket. Any thread may ask at any time, also after the close. */
    boolean knock(Duration patience);

    /** Ends the connection under a call that is waiting on it. It must still be closed. */
    void cut() throws Exception;

    /** Never throws. */
    void close();
}
