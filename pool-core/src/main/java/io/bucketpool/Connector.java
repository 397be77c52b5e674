package io.bucketpool;

import java.time.Duration;

/**
 * Opens, checks and closes one kind of connection for a {@link BucketPool}.
 *
 * <p>Except where noted, these methods run on the pool's own threads, several at once. Those may
 * block, hang or throw anything: the pool stops waiting and carries on. What they throw is shown to
 * operators, so it must hold no secret.
 *
 * @param <C> the kind of connection
 */
public interface Connector<C> {

    /** Opens a connection. The pool stops waiting after {@code timeout}, but keeps a late result. */
    C open(Duration timeout) throws Exception;

    /** Asks the other end whether an idle connection still works. */
    boolean isAlive(C connection, Duration timeout) throws Exception;

    /** Closes a connection that nobody is using. */
    void close(C connection) throws Exception;

    /** Ends a connection that another thread may be using or be stuck in, discarding unfinished work. */
    default void abort(C connection) throws Exception {
        close(connection);
    }

    /**
     * Whether {@link #reset} has work to do. Runs on the borrower's thread at each return, and must not block. If it
     * throws, the connection is reset.
     */
    default boolean needsReset(C connection) {
        return false;
    }

    /**
     * Undoes what a borrower left behind. Runs on the borrower's thread. If it throws, the connection
     * is replaced; if it outlasts the connect timeout, the connection is aborted.
     */
    default void reset(C connection) throws Exception {}

    /** The other end's id for a connection, or an empty string. Must not block. */
    default String remoteId(C connection) {
        return "";
    }

    /** How much of {@code connectionLimit} to keep free for connections outside the buckets. */
    default int reservedConnections() {
        return 0;
    }
}
