package io.bucketpool;

/**
 * The loan of one connection. Close it to give the connection back.
 *
 * <p>Any thread may call these methods. Once the lease is over they have no effect on the connection, which may
 * already serve someone else.
 *
 * @param <C> the kind of connection
 */
public class Lease<C> implements AutoCloseable {
    private final Lender<C> lender;
    final Slot<C> slot;
    final long number;

    /**
     * Borrows, as {@link BucketPool#borrow} does. A wrapper for the connection can extend this class, so that a borrow
     * allocates one object and not two. If its own constructor can fail, it must close the lease first.
     */
    protected Lease(BucketPool<C> pool) throws BorrowException, InterruptedException {
        this(pool.lender, pool.lender.borrow());
    }

    /** For the thread that has just won the slot. Until that lets go, the number in the word cannot change. */
    Lease(Lender<C> lender, Slot<C> slot) {
        this.lender = lender;
        this.slot = slot;
        this.number = SlotWord.leaseNumber(slot.word());
    }

    /**
     * The connection.
     *
     * @throws IllegalStateException if the lease is over
     */
    public final C connection() {
        if (!isLent()) {
            throw new IllegalStateException("The lease of connection " + connectionId() + " is over");
        }
        return slot.connection();
    }

    /** The connection's id in snapshots and in {@link BucketPool#abort}. */
    public final long connectionId() {
        return slot.connectionId;
    }

    /** False once the lease is closed or aborted. */
    public boolean isOpen() {
        return isLent();
    }

    /** Reports a fatal error. The connection is closed on return, and no other is lent without a check. */
    public final void markBroken() {
        lender.markBroken(this);
    }

    /** Has the connection replaced on return, after the usual reset. */
    public final void retire() {
        slot.retire(number, CloseReason.FLUSHED);
    }

    /** Ends the lease now, and has the connection {@linkplain Connector#abort aborted} on a thread of the pool. */
    public final void abort() {
        lender.abort(this);
    }

    /**
     * Makes {@link BucketPool#abort} refuse this lease until {@link #unshield}, for work that must not be cut short.
     *
     * @return false if the lease is over already
     */
    public final boolean shield() {
        return slot.shield(number);
    }

    /** Undoes {@link #shield}. */
    public final void unshield() {
        slot.unshield(number);
    }

    /** Gives the connection back, after a {@linkplain Connector#reset reset} if it needs one. Never throws. */
    @Override
    public void close() {
        lender.giveBack(this);
    }

    final boolean isLent() {
        return SlotWord.isLentUnder(slot.word(), number);
    }
}
