package io.bucketpool.internal.lending;

import io.bucketpool.BorrowException;
import io.bucketpool.CloseReason;
import io.bucketpool.Lease;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.BorrowId;

/** A lease, as a slot and the number under which that was lent. */
public class SlotLease<C> extends Lease<C> {
    private final Lender<C> lender;
    private final Slot<C> slot;
    private final long number;

    /**
     * Borrows. A wrapper for the connection extends this class, so that a borrow allocates one object and not two. If its
     * own constructor can fail, it must close the lease first.
     */
    public SlotLease(Lender<C> lender) throws BorrowException, InterruptedException {
        this.lender = lender;
        slot = lender.borrow();
        // This thread has just won the slot. Until it lets go, the number in the word cannot change.
        number = SlotWord.leaseNumber(slot.word());
    }

    @Override
    public final C connection() {
        if (!isLent()) {
            throw new IllegalStateException("The lease of connection " + connectionId() + " is over");
        }
        return slot.connection();
    }

    @Override
    public final long connectionId() {
        return slot.connectionId;
    }

    @Override
    public final String borrowId() {
        return new BorrowId(slot.connectionId, number).toString();
    }

    @Override
    public boolean isOpen() {
        return isLent();
    }

    @Override
    public final void markBroken() {
        lender.markBroken(slot, number);
    }

    @Override
    public final void retire() {
        slot.retire(number, CloseReason.FLUSHED);
    }

    @Override
    public final void abort() {
        lender.abort(slot, number);
    }

    /**
     * Makes an operator's abort refuse this lease until {@link #unshield}, for work that must not be cut short.
     *
     * @return false if the lease is over already
     */
    public final boolean shield() {
        return slot.shield(number);
    }

    public final void unshield() {
        slot.unshield(number);
    }

    @Override
    public void close() {
        lender.giveBack(slot, number);
    }

    private boolean isLent() {
        return SlotWord.isLentUnder(slot.word(), number);
    }
}
