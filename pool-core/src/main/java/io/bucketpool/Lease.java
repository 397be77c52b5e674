package io.bucketpool;

/**
 * The loan of one connection. Close it to give the connection back.
 *
 * <p>Any thread may call these methods. Once the lease is over they have no effect on the connection, which may
 * already serve someone else.
 *
 * @param <C> the kind of connection
 */
public final class Lease<C> implements AutoCloseable {
    private final Lender<C> lender;
    final Slot<C> slot;
    final long number;

    Lease(Lender<C> lender, Slot<C> slot, long number) {
        this.lender = lender;
        this.slot = slot;
        this.number = number;
    }

    /**
     * The connection.
     *
     * @throws IllegalStateException if the lease is over
     */
    public C connection() {
        if (!isOpen()) {
            throw new IllegalStateException("The lease of connection " + connectionId() + " is over");
        }
        return slot.connection();
    }

    /** The connection's id in snapshots and in {@link BucketPool#abort}. */
    public long connectionId() {
        return slot.connectionId;
    }

    /** False once the lease is closed or aborted. */
    public boolean isOpen() {
        return SlotWord.isLentUnder(slot.word(), number);
    }

    /** Reports a fatal error. The connection is closed on return, and no other is lent without a check. */
    public void markBroken() {
        lender.markBroken(this);
    }

    /** Has the connection replaced on return, after the usual reset. */
    public void retire() {
        slot.retire(number, CloseReason.FLUSHED);
    }

    /** Ends the lease now, and has the connection {@linkplain Connector#abort aborted} on a thread of the pool. */
    public void abort() {
        lender.abort(this);
    }

    /**
     * Makes {@link BucketPool#abort} refuse this lease until {@link #unshield}, for work that must not be cut short.
     *
     * @return false if the lease is over already
     */
    public boolean shield() {
        return slot.shield(number);
    }

    /** Undoes {@link #shield}. */
    public void unshield() {
        slot.unshield(number);
    }

    /** Gives the connection back, after a {@linkplain Connector#reset reset} if it needs one. Never throws. */
    @Override
    public void close() {
        lender.giveBack(this);
    }
}
