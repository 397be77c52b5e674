package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.NodeReport;
import org.jspecify.annotations.Nullable;

/** A slot with upkeep's own notes on it, which borrowers never read. */
public final class BucketSlot<C> extends Slot<C> implements Guarded {
    /** Its node, with the rounds' notes on that. */
    public final PoolNode home;

    /** The lease number at the last look, up to which its borrows have been counted. */
    @GuardedBy(HELD)
    public long leasesCounted;

    /** Whether it was in use at the last look. */
    @GuardedBy(HELD)
    boolean seenBusy;

    /** The number of the last lease that was reported as a leak. */
    public volatile long leakReportedFor;

    /** The close of its connection has been arranged. */
    @GuardedBy(HELD)
    public boolean closeBegun;

    /** Its connection has closed, or is no longer waited for, so an empty slot may take its place. */
    @GuardedBy(HELD)
    public boolean finished;

    /** Why upkeep has aborted its connection, for the log. Empty if someone else did. */
    @GuardedBy(HELD)
    public String abortedSince = "";

    /** Its connection was aborted because a call on it will never be answered. */
    @GuardedBy(HELD)
    public boolean unanswered;

    /** What its connection reached, if that was then a node for writes. */
    @GuardedBy(HELD)
    public @Nullable NodeReport primaryReached;

    BucketSlot(PoolNode home) {
        super(home.node);
        this.home = home;
    }

    /** Whether it has a connection that is not to be closed on return. */
    public boolean isStaying() {
        return hasLiveConnection() && !SlotWord.isLeaving(word());
    }
}
