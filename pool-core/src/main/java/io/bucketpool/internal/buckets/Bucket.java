package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.policy.BucketView;
import io.bucketpool.internal.policy.BucketView.Use;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A group of slots on one node, and what is known of their use. */
public final class Bucket<C> implements Guarded {
    public final long id;
    public final PoolNode node;
    public final long bornAt;

    @GuardedBy(HELD)
    public final List<BucketSlot<C>> slots;

    final AtomicInteger cursor = new AtomicInteger();

    /** Connections in use at each sweep. A sweep that found the bucket below full counts the whole bucket. */
    @GuardedBy(HELD)
    public final Peak crowding = new Peak();

    @GuardedBy(HELD)
    public boolean pinned;

    @GuardedBy(HELD)
    public long borrows;

    /** When it last lent or held a connection, or was born. */
    @GuardedBy(HELD)
    long lastUsed;

    /** Takes these slots, and makes up the size with empty ones. */
    Bucket(long id, PoolNode node, int size, List<BucketSlot<C>> slots, long now) {
        this.id = id;
        this.node = node;
        this.bornAt = now;
        this.lastUsed = now;
        this.slots = new ArrayList<>(slots);
        while (this.slots.size() < size) {
            this.slots.add(new BucketSlot<>(node));
        }
    }

    @GuardedBy(HELD)
    public int count(int state) {
        return count(slot -> slot.state() == state);
    }

    @GuardedBy(HELD)
    public int inUse() {
        return count(slot -> SlotWord.isBusy(slot.word()));
    }

    @GuardedBy(HELD)
    public int open() {
        return count(BucketSlot::hasLiveConnection);
    }

    @GuardedBy(HELD)
    public boolean isEmpty() {
        return count(SlotWord.EMPTY) == slots.size();
    }

    /** This bucket as the policies see it. */
    @GuardedBy(HELD)
    public BucketView view(long now, long delay) {
        List<Use> uses = slots.stream().map(slot -> useOf(slot, now, delay)).toList();
        boolean unused = now - lastUsed >= delay && inUse() == 0;
        // A delay of 0 still takes in the present sweep.
        int mostInUse = now - bornAt < delay ? uses.size() : crowding.after(now - Math.max(1, delay));
        return new BucketView(id, pinned, unused, mostInUse, uses);
    }

    private static Use useOf(BucketSlot<?> slot, long now, long delay) {
        long word = slot.word();
        if (!SlotWord.isBusy(word)) {
            return switch (SlotWord.state(word)) {
                case SlotWord.EMPTY -> Use.EMPTY;
                case SlotWord.IDLE -> Use.IDLE;
                default -> Use.UNAVAILABLE;
            };
        }
        if (SlotWord.isRetired(word)) {
            return Use.RETIRING;
        }
        return now - slot.lentAt(word, now) >= delay ? Use.LONG_HELD : Use.BUSY;
    }

    @GuardedBy(HELD)
    private int count(Predicate<BucketSlot<C>> which) {
        return (int) slots.stream().filter(which).count();
    }
}
