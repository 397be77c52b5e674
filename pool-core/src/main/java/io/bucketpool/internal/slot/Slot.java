package io.bucketpool.internal.slot;

import static io.bucketpool.internal.slot.SlotWord.ABORTED;
import static io.bucketpool.internal.slot.SlotWord.CHECKING;
import static io.bucketpool.internal.slot.SlotWord.CLOSING;
import static io.bucketpool.internal.slot.SlotWord.CONNECTING;
import static io.bucketpool.internal.slot.SlotWord.EMPTY;
import static io.bucketpool.internal.slot.SlotWord.IDLE;
import static io.bucketpool.internal.slot.SlotWord.LENT;
import static io.bucketpool.internal.slot.SlotWord.ONE_LEASE;
import static io.bucketpool.internal.slot.SlotWord.RECLAIMED;
import static io.bucketpool.internal.slot.SlotWord.RESERVED;
import static io.bucketpool.internal.slot.SlotWord.RESETTING;
import static io.bucketpool.internal.slot.SlotWord.SHIELDED;
import static io.bucketpool.internal.slot.SlotWord.isLentUnder;
import static io.bucketpool.internal.slot.SlotWord.leaseNumber;
import static io.bucketpool.internal.slot.SlotWord.released;
import static io.bucketpool.internal.slot.SlotWord.retired;
import static io.bucketpool.internal.slot.SlotWord.withState;
import static java.util.Objects.requireNonNull;

import io.bucketpool.CloseReason;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A place for one connection, and the word that says who owns it.
 *
 * <p>Every change of owner is one compare-and-set on that {@linkplain SlotWord word}, so each race has one winner.
 * A slot is tied to no bucket: defragmentation moves the slot itself, and its borrower never notices. A slot
 * holds one connection in its life and is then replaced by a new empty one, so a late thread can only ever touch the
 * connection that it meant.
 *
 * <pre>
 *  EMPTY <-> CONNECTING -> IDLE <-> LENT -> RESETTING -> IDLE
 *                          IDLE, LENT -> CHECKING -> IDLE, LENT
 *                          IDLE <-> RESERVED
 *                          any state that holds a connection -> CLOSING
 * </pre>
 */
public abstract class Slot<C> extends Padding {
    public static final long UNOBSERVED = -1;

    // Until the optimising compiler has had its turn, a VarHandle costs several times what one of these does.
    @SuppressWarnings("rawtypes")
    private static final AtomicLongFieldUpdater<Slot> WORD = AtomicLongFieldUpdater.newUpdater(Slot.class, "word");

    @SuppressWarnings("rawtypes")
    private static final AtomicLongFieldUpdater<Slot> STAMPED_LEASE =
            AtomicLongFieldUpdater.newUpdater(Slot.class, "stampedLease");

    public final Node node;

    private volatile long word = EMPTY;

    /** Where the newest layout shows this slot. It is told whenever the slot becomes idle. */
    volatile @Nullable BucketPlace bucket;

    /** Its place in that bucket, as a hint. */
    int index;

    // Written by the owner before it lets go, and so visible to the next. Others read them as hints.
    public long returnedAt;
    /** When the connection was last known to work. */
    public long trustedAt;
    /** When its connect, or the last check that it passed, began, unless it has been used since. */
    public long checkedAt = Long.MIN_VALUE;
    /** Its node's count of fatal errors when the connection was last checked. */
    public int trustedThrough;
    /** When the present check or reset began. */
    public long workingSince;

    // Written by a borrower just after it has won the slot; stampedLease says which lease they describe.
    public long lentAt;

    /** The exact time of the borrow, while the pool has observers. */
    public long observedFrom = UNOBSERVED;

    /** The last lease that came through admission. */
    public long ticketedLease;

    /** The last lease that admission found without a ticket. Only admission writes it. */
    public long adoptedLease;

    long holderId;
    String holderName = "";

    @Nullable
    public Throwable borrowTrace;

    private volatile long stampedLease;

    // Set once, before the slot first becomes idle.
    private @Nullable C connection;
    public long connectionId;
    public long bornAt;
    /** The share of the lifetime and the keepalive period that this connection gets. */
    public double jitter;

    protected Slot(Node node) {
        this.node = node;
    }

    /** Whether its node has had a fatal error since this connection was last checked. */
    public boolean isSuspect() {
        return trustedThrough != node.fatalErrors();
    }

    public long word() {
        return word;
    }

    public int state() {
        return SlotWord.state(word);
    }

    /** Whether it holds a connection that is not closing. */
    public boolean hasLiveConnection() {
        return isLive(word);
    }

    public C connection() {
        return requireNonNull(connection);
    }

    // Lending

    public boolean tryLend() {
        for (long seen = word; SlotWord.state(seen) == IDLE; seen = word) {
            if (WORD.compareAndSet(this, seen, withState(seen, LENT) + ONE_LEASE)) {
                return true;
            }
        }
        return false;
    }

    public void stamp(long now, @Nullable Throwable trace) {
        Thread holder = Thread.currentThread();
        lentAt = now;
        // A reference store costs a GC barrier. The thread itself is not kept, lest it keep a class loader.
        if (holderId != holder.getId() || !holderName.equals(holder.getName())) {
            holderId = holder.getId();
            holderName = holder.getName();
        }
        if (trace != null) {
            borrowTrace = trace;
        }
        STAMPED_LEASE.lazySet(this, leaseNumber(word));
    }

    public void stampReturn(long now) {
        returnedAt = now;
        trustedAt = now;
        checkedAt = Long.MIN_VALUE;
        if (borrowTrace != null) {
            borrowTrace = null;
        }
    }

    /** Has its bucket offer this slot first. */
    public void moveCursorHere() {
        BucketPlace shownIn = bucket;
        if (shownIn != null && shownIn.cursor.get() != index) {
            shownIn.cursor.lazySet(index);
        }
    }

    /** Whether another thread than this has borrowed it since then, and still has it. Only a hint. */
    public boolean isLentSince(long time, long threadId) {
        return holderId != threadId && lentAt >= time && SlotWord.isBusy(word);
    }

    /** When the lease in {@code word} began. One that is not yet stamped began just now. */
    public long lentAt(long word, long now) {
        return isStamped(word) ? Math.min(lentAt, now) : now;
    }

    /** Whether a borrower has taken over the lease in {@code word}. Until then it can be taken back, and its number used again. */
    public boolean isStamped(long word) {
        return stampedLease == leaseNumber(word);
    }

    /** Names the borrow in {@code word}. Empty if there is none, or if the name could still pass to another borrower. */
    public String borrowId(long word) {
        return SlotWord.isBusy(word) && isStamped(word) ? new BorrowId(connectionId, leaseNumber(word)).toString() : "";
    }

    public long holderId() {
        return holderId;
    }

    public String holder() {
        return holderName.isEmpty() ? "thread " + holderId : SafeText.value(holderName);
    }

    /** Lets go of a slot owned in {@code state} under {@code lease}. False if it was given back or aborted already. */
    public boolean release(int state, long lease) {
        for (long seen = word; SlotWord.state(seen) == state && leaseNumber(seen) == lease; seen = word) {
            if (swap(seen, released(seen))) {
                return true;
            }
        }
        return false;
    }

    /** Takes back a lease that no borrower has seen, so that it counts as no use. */
    public void unlend() {
        takeBack(false);
    }

    public boolean beginReset(long lease, long now) {
        workingSince = now;
        for (long seen = word; isLentUnder(seen, lease); seen = word) {
            if (WORD.compareAndSet(this, seen, withState(seen, RESETTING))) {
                return true;
            }
        }
        return false;
    }

    public boolean shield(long lease) {
        return change(w -> isLentUnder(w, lease), w -> w | SHIELDED);
    }

    public void unshield(long lease) {
        change(w -> isLentUnder(w, lease), w -> w & ~SHIELDED);
    }

    // Checking

    public boolean beginCheck(long now) {
        workingSince = now;
        return change(w -> SlotWord.state(w) == IDLE, w -> withState(w, CHECKING));
    }

    /** As {@link #unlend}, but keeps the slot for a check. */
    public boolean unlendForCheck(long now) {
        workingSince = now;
        return takeBack(true);
    }

    /** Lends a slot that passed its check, with no idle moment in which another borrower could take it. */
    public boolean lendChecked() {
        return change(
                w -> SlotWord.state(w) == CHECKING && !SlotWord.isLeaving(w), w -> withState(w, LENT) + ONE_LEASE);
    }

    public void endCheck() {
        change(w -> SlotWord.state(w) == CHECKING, SlotWord::released);
    }

    // Leaving

    /** Closes the connection now if it is idle, or else when its owner lets go. */
    public void retire(CloseReason reason) {
        long seen = word;
        while (isLive(seen) && !swap(seen, closeIfIdle(retired(seen, reason)))) {
            seen = word;
        }
    }

    /** As {@link #retire}, unless the lease is over. */
    public boolean retire(long lease, CloseReason reason) {
        for (long seen = word; isLentUnder(seen, lease); seen = word) {
            if (swap(seen, retired(seen, reason))) {
                return true;
            }
        }
        return false;
    }

    /** Ends a lease, even in its reset, and has the connection aborted. */
    public void abort(long lease) {
        long seen = word;
        while (SlotWord.isBusy(seen) && leaseNumber(seen) == lease && !swap(seen, aborted(seen, CloseReason.ABORTED))) {
            seen = word;
        }
    }

    public boolean retireIfIdle(CloseReason reason) {
        return change(w -> SlotWord.state(w) == IDLE, w -> withState(retired(w, reason), CLOSING));
    }

    /** As {@link #retire}, but {@link #rescue} can undo it while the connection is busy. */
    public void reclaim() {
        long seen = word;
        while (isLive(seen) && !swap(seen, closeIfIdle(seen | RECLAIMED))) {
            seen = word;
        }
    }

    public boolean rescue() {
        return change(w -> SlotWord.isBusy(w) && !SlotWord.isRetired(w), w -> w & ~RECLAIMED);
    }

    /** Takes the connection from its owner, if {@code when} holds of the word at that instant. */
    public boolean abortIf(LongPredicate when, CloseReason reason) {
        return change(w -> isLive(w) && when.test(w), w -> aborted(w, reason));
    }

    // Under the pool's lock. No other thread touches an empty, connecting or reserved slot.

    public boolean reserve() {
        return change(w -> SlotWord.state(w) == IDLE, w -> withState(w, RESERVED));
    }

    public void endReservation() {
        word = released(word);
        advertise();
    }

    public void beginConnect() {
        word = CONNECTING;
    }

    public void endConnect() {
        word = EMPTY;
    }

    /** The connection is trusted {@code since} its connect began. */
    public void fill(C opened, long id, double share, long since, long now, int fatalErrors) {
        connection = opened;
        connectionId = id;
        jitter = share;
        bornAt = now;
        trustedAt = since;
        checkedAt = since;
        trustedThrough = fatalErrors;
        // Not a plain write: the JVM allocates when it first runs this step, which must not be left to a return.
        swap(word, IDLE);
    }

    private static boolean isLive(long word) {
        int state = SlotWord.state(word);
        return state != EMPTY && state != CONNECTING && state != CLOSING;
    }

    private static long closeIfIdle(long word) {
        return SlotWord.state(word) == IDLE ? withState(word, CLOSING) : word;
    }

    private static long aborted(long word, CloseReason reason) {
        return withState(retired(word, reason), CLOSING) | ABORTED;
    }

    private boolean takeBack(boolean forCheck) {
        for (long seen = word; SlotWord.state(seen) == LENT; seen = word) {
            if (swap(seen, (forCheck ? withState(seen, CHECKING) : released(seen)) - ONE_LEASE)) {
                return true;
            }
        }
        return false;
    }

    /** A lambda needs memory, so the steps that must work on a full heap spell this loop out. */
    private boolean change(LongPredicate when, LongUnaryOperator how) {
        for (long seen = word; when.test(seen); seen = word) {
            if (swap(seen, how.applyAsLong(seen))) {
                return true;
            }
        }
        return false;
    }

    private boolean swap(long seen, long next) {
        boolean swapped = WORD.compareAndSet(this, seen, next);
        if (swapped && SlotWord.state(next) == IDLE) {
            advertise();
        }
        return swapped;
    }

    private void advertise() {
        BucketPlace shownIn = bucket;
        if (shownIn != null) {
            shownIn.freeBuckets.mark(shownIn.position);
        }
    }
}
