package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.BorrowException;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.SlotLease;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A lease that counts the calls on its connection.
 *
 * <p>Every call to the driver passes a gate: it counts itself as in flight, and then reads the bits that bar new calls. A
 * close sets its bit and then reads the counts, so either the call is refused or the close sees it. The connection is returned
 * only when no call is in flight, which is why none can reach a connection that has gone to the next borrower.
 *
 * <p>Nearly all calls come from the <i>owner</i>, the thread that borrowed. It has a count of its own, which needs no
 * atomic step.
 */
public abstract class CallGate<C> extends SlotLease<C> {
    private static final int CLOSED = 1 << 30;
    private static final int FENCED = 1 << 29;
    private static final int CALLS = FENCED - 1;

    // Until the optimising compiler has had its turn, a VarHandle costs several times what one of these does.
    @SuppressWarnings("rawtypes")
    private static final AtomicIntegerFieldUpdater<CallGate> GATE =
            AtomicIntegerFieldUpdater.newUpdater(CallGate.class, "gate");

    @SuppressWarnings("rawtypes")
    private static final AtomicIntegerFieldUpdater<CallGate> OWNERS_CALLS =
            AtomicIntegerFieldUpdater.newUpdater(CallGate.class, "ownersCalls");

    @SuppressWarnings("rawtypes")
    private static final AtomicReferenceFieldUpdater<CallGate, @Nullable Object> LONE =
            AtomicReferenceFieldUpdater.newUpdater(CallGate.class, Object.class, "lone");

    /** The bits, and the calls in flight of all threads but the owner. */
    private volatile int gate;

    private final Thread owner = Thread.currentThread();

    /** Only the owner writes it. */
    private volatile int ownersCalls;

    /**
     * Most borrowers have one statement open at a time. Only the owner puts one here, so that needs no lock. It is an {@link
     * OpenResource}, but a store into a field of that type would test for the interface, which is slow.
     */
    private volatile @Nullable Object lone;

    /** It is unordered, so only a close on the reader's own thread is sure to be seen. */
    public boolean looksClosed;

    protected CallGate(Lender<C> lender) throws BorrowException, InterruptedException {
        super(lender);
    }

    /** False once closed or aborted. */
    @Override
    public final boolean isOpen() {
        return (gate & CLOSED) == 0 && super.isOpen();
    }

    /** Bars new calls for good. False if that has been done before. */
    protected final boolean closeGate() {
        looksClosed = true;
        int seen;
        do {
            seen = gate;
        } while (!GATE.compareAndSet(this, seen, seen | CLOSED));
        return (seen & CLOSED) == 0;
    }

    protected final boolean isGateClosed() {
        return (gate & CLOSED) != 0;
    }

    /** Whether the pool still counts the connection as lent, as it does until the calls in flight have ended. */
    protected final boolean isStillLent() {
        return super.isOpen();
    }

    final Thread owner() {
        return owner;
    }

    public final boolean isOwners() {
        return Thread.currentThread() == owner;
    }

    final @Nullable OpenResource lone() {
        return (OpenResource) lone;
    }

    /** False if the resource must be kept elsewhere. */
    final boolean keepLone(OpenResource resource) {
        boolean room = isOwners() && lone == null;
        if (room) {
            LONE.lazySet(this, resource);
        }
        return room;
    }

    final boolean dropLone(OpenResource resource) {
        if (lone == resource && isOwners()) {
            LONE.lazySet(this, null);
            return true;
        }
        return LONE.compareAndSet(this, resource, null);
    }

    public final boolean tryEnter() {
        if (Thread.currentThread() == owner) {
            int before = ownersCalls;
            ownersCalls = before + 1;
            if (gate <= CALLS && super.isOpen()) {
                return true;
            }
            OWNERS_CALLS.lazySet(this, before);
            return false;
        }
        return tryEnterAsAnother();
    }

    private boolean tryEnterAsAnother() {
        int seen;
        do {
            seen = gate;
            if (seen > CALLS || !super.isOpen()) {
                return false;
            }
        } while (!GATE.compareAndSet(this, seen, seen + 1));
        return true;
    }

    /** Ends a call that {@link #tryEnter} has let in. */
    protected final void endCall() {
        if (Thread.currentThread() == owner) {
            OWNERS_CALLS.lazySet(this, ownersCalls - 1);
        } else {
            leave();
        }
    }

    /** Ends a fence, or a call that is neither the borrower's nor on the owner's thread. */
    public final void leave() {
        GATE.getAndAdd(this, -1);
    }

    /** Bars new calls and enters, as one step, for a caller that must {@link #leave}. False if the lease is closed. */
    protected final boolean enterAndFence() {
        int seen;
        do {
            seen = gate;
            if ((seen & CLOSED) != 0) {
                return false;
            }
        } while (!GATE.compareAndSet(this, seen, (seen | FENCED) + 1));
        return true;
    }

    public final void liftFence() {
        GATE.getAndUpdate(this, seen -> seen & ~FENCED);
    }

    public final int callsInFlight() {
        return (gate & CALLS) + ownersCalls;
    }
}
