package io.bucketpool;

import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.NoConnection;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.BorrowId;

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
    private final Slot<C> slot;
    private final long number;

    /**
     * Borrows, as {@link BucketPool#borrow} does. A wrapper for the connection can extend this class, so that a borrow
     * allocates one object and not two. If its own constructor can fail, it must close the lease first.
     */
    protected Lease(BucketPool<C> pool) throws BorrowException, InterruptedException {
        lender = pool.lender;
        try {
            slot = lender.borrow();
        } catch (NoConnection e) {
            throw new BorrowException(e);
        }
        // This thread has just won the slot. Until it lets go, the number in the word cannot change.
        number = SlotWord.leaseNumber(slot.word());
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

    /** Names this borrow alone, such as {@code 17.4032}: the connection's id, and which of its borrows this is. */
    public final String borrowId() {
        return new BorrowId(slot.connectionId, number).toString();
    }

    /** False once the lease is closed or aborted. */
    public boolean isOpen() {
        return isLent();
    }

    /** Reports a fatal error. The connection is closed on return, and no other is lent without a check. */
    public final void markBroken() {
        lender.markBroken(slot, number);
    }

    /** Has the connection replaced on return, after the usual reset. */
    public final void retire() {
        slot.retire(number, CloseReason.FLUSHED);
    }

    /** Ends the lease now, and has the connection {@linkplain Connector#abort aborted} on a thread of the pool. */
    public final void abort() {
        lender.abort(slot, number);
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
        lender.giveBack(slot, number);
    }

    private boolean isLent() {
        return SlotWord.isLentUnder(slot.word(), number);
    }
}
