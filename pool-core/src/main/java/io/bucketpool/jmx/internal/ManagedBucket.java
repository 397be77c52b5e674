package io.bucketpool.jmx.internal;

import static io.bucketpool.metrics.internal.Figure.ofFlag;
import static io.bucketpool.metrics.internal.Figure.ofInt;
import static io.bucketpool.metrics.internal.Figure.ofLong;
import static io.bucketpool.metrics.internal.Figure.ofText;

import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Operations;
import io.bucketpool.internal.report.Snapshots;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jmx.internal.contract.BucketMXBean;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.metrics.internal.Figure;
import java.util.List;

/** A bucket's MBean. It holds only the id, so it can outlive its bucket for a moment, and then says so. */
final class ManagedBucket extends DescribedMBean<BucketSnapshot> implements BucketMXBean {
    private static final List<Figure<BucketSnapshot>> ATTRIBUTES = List.of(
            ofText("State", "ACTIVE, or RECLAIMED once it no longer lends.", BucketSnapshot::state),
            ofInt("Position", "Position 0 is tried first. -1 once reclaimed.", BucketSnapshot::position),
            ofText("Node", "The node that its connections lead to. Empty without nodes.", BucketSnapshot::node),
            ofInt("Size", "Slots in this bucket.", BucketSnapshot::size),
            ofInt("InUse", "Its connections that borrowers hold.", BucketSnapshot::inUse),
            ofInt("Idle", "Its open connections that no borrower holds.", BucketSnapshot::idle),
            ofLong("AgeMillis", "The time since it was added.", BucketSnapshot::ageMillis),
            ofLong("Borrows", "How many times it has lent a connection.", BucketSnapshot::borrows),
            ofFlag(
                    "InWindow",
                    "Whether it is among the top buckets, which a sweep may reclaim.",
                    BucketSnapshot::inWindow),
            ofText("Verdict", "Why it is or is not being reclaimed.", BucketSnapshot::verdict));

    private final Snapshots<?> snapshots;
    private final Operations<?> operations;
    private final long id;

    ManagedBucket(BucketPool<?> pool, long id, Runnable afterChange) {
        super(MBeanNames.bucket(pool.name(), id), BucketMXBean.class, ATTRIBUTES, afterChange);
        this.snapshots = Internals.engine(pool).snapshots;
        this.operations = Internals.engine(pool).operations;
        this.id = id;
    }

    @Override
    BucketSnapshot read() {
        return snapshots.ofBucket(id).orElseThrow(() -> new IllegalStateException("Bucket " + id + " is gone"));
    }

    @Override
    public List<SlotSnapshot> getConnections() {
        return read().slots();
    }

    @Override
    public List<String> getHolders() {
        return read().slots().stream()
                .filter(slot -> !slot.borrowId().isEmpty())
                .map(slot -> "connection " + slot.borrowId() + ": held by " + slot.holder() + " for "
                        + Times.words(slot.heldMillis()) + (slot.caller().isEmpty() ? "" : " in " + slot.caller())
                        + activity(slot))
                .toList();
    }

    @Override
    public boolean isPinned() {
        return read().pinned();
    }

    @Override
    public void setPinned(boolean pinned) {
        operations.pinBucket(id, pinned);
    }

    @Override
    public String reclaim() {
        return operations.reclaimBucket(id);
    }

    @Override
    public String promote() {
        return operations.promoteBucket(id);
    }

    @Override
    public String defragment() {
        return operations.defragmentBucket(id);
    }

    private static String activity(SlotSnapshot slot) {
        if (slot.activity() == SlotSnapshot.Activity.NONE) {
            return "";
        }
        return ", " + HolderGroup.label(slot.activity().name()) + " for " + Times.words(slot.activityMillis())
                + (slot.sql().isEmpty() ? "" : ": " + slot.sql());
    }
}
