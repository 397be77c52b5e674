package io.bucketpool.jmx.internal;

import io.bucketpool.internal.text.Times;
import static io.bucketpool.jmx.internal.DerivedAttribute.readOnly;
import static javax.management.openmbean.SimpleType.BOOLEAN;
import static javax.management.openmbean.SimpleType.INTEGER;
import static javax.management.openmbean.SimpleType.LONG;
import static javax.management.openmbean.SimpleType.STRING;

import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.jmx.internal.contract.BucketMXBean;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import java.util.List;

/** A bucket's MBean. It holds only the id, so it can outlive its bucket for a moment, and then says so. */
public final class ManagedBucket extends DescribedMBean<BucketSnapshot> implements BucketMXBean {
    private static final List<DerivedAttribute<BucketSnapshot>> ATTRIBUTES = List.of(
            readOnly(
                    "State",
                    STRING,
                    "ACTIVE, or RECLAIMED once it no longer lends.",
                    bucket -> bucket.state().name()),
            readOnly("Position", INTEGER, "Position 0 is tried first. -1 once reclaimed.", BucketSnapshot::position),
            readOnly(
                    "Node",
                    STRING,
                    "The node that its connections lead to. Empty without nodes.",
                    BucketSnapshot::node),
            readOnly("Size", INTEGER, "Slots in this bucket.", BucketSnapshot::size),
            readOnly("InUse", INTEGER, "Its connections that borrowers hold.", BucketSnapshot::inUse),
            readOnly("Idle", INTEGER, "Its open connections that no borrower holds.", BucketSnapshot::idle),
            readOnly("AgeMillis", LONG, "The time since it was added.", BucketSnapshot::ageMillis),
            readOnly("Borrows", LONG, "How many times it has lent a connection.", BucketSnapshot::borrows),
            readOnly(
                    "InWindow",
                    BOOLEAN,
                    "Whether it is among the top buckets, which a sweep may reclaim.",
                    BucketSnapshot::inWindow),
            readOnly("Verdict", STRING, "Why it is or is not being reclaimed.", BucketSnapshot::verdict));

    private final BucketPool<?> pool;
    private final long id;

    public ManagedBucket(BucketPool<?> pool, long id, Runnable afterChange) {
        super(MBeanNames.bucket(pool.name(), id), BucketMXBean.class, ATTRIBUTES, afterChange);
        this.pool = pool;
        this.id = id;
    }

    @Override
    BucketSnapshot read() {
        return pool.snapshot(id).orElseThrow(() -> new IllegalStateException("Bucket " + id + " is gone"));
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
                        + Times.words(slot.heldMillis()) + activity(slot))
                .toList();
    }

    @Override
    public boolean isPinned() {
        return read().pinned();
    }

    @Override
    public void setPinned(boolean pinned) {
        pool.pinBucket(id, pinned);
    }

    @Override
    public String reclaim() {
        return pool.reclaimBucket(id);
    }

    @Override
    public String promote() {
        return pool.promoteBucket(id);
    }

    @Override
    public String defragment() {
        return pool.defragmentBucket(id);
    }

    private static String activity(SlotSnapshot slot) {
        if (slot.activity() == SlotSnapshot.Activity.NONE) {
            return "";
        }
        return ", " + HolderGroup.label(slot.activity().name()) + " for " + Times.words(slot.activityMillis())
                + (slot.sql().isEmpty() ? "" : ": " + slot.sql());
    }
}
