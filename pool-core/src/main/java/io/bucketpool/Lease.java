package io.bucketpool;

/**
 * The loan of one connection. Close it to give the connection back.
 *
 * <p>Any thread may call these methods. Once the lease is over they have no effect on the connection, which may
 * already serve someone else.
 *
 * @param <C> the kind of connection
 */
public abstract class Lease<C> implements AutoCloseable {
    /** Only a pool makes a lease. */
    protected Lease() {}

    /**
     * The connection.
     *
     * @throws IllegalStateException if the lease is over
     */
    public abstract C connection();

    /** The connection's id in snapshots and in the console. */
    public abstract long connectionId();

    /** Names this borrow alone, such as {@code 17.4032}: the connection's id, and which of its borrows this is. */
    public abstract String borrowId();

    /** False once the lease is closed or aborted. */
    public abstract boolean isOpen();

    /** Reports a fatal error. The connection is closed on return, and no other is lent without a check. */
    public abstract void markBroken();

    /** Has the connection replaced on return, after the usual reset. */
    public abstract void retire();

    /** Ends the lease now, and has the connection {@linkplain Connector#abort aborted} on a thread of the pool. */
    public abstract void abort();

    /** Gives the connection back, after a {@linkplain Connector#reset reset} if it needs one. Never throws. */
    @Override
    public abstract void close();
}
