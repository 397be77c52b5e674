package io.bucketpool;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A group of slots, and what is known of their use. Guarded by the pool's lock, except for the cursor. */
final class Bucket<C> {
    final long id;
    final long bornAt;
    final List<Slot<C>> slots;
    final AtomicInteger cursor = new AtomicInteger();

    /** Connections in use at each sweep. A sweep that found the bucket below full counts the whole bucket. */
    final Peak crowding = new Peak();

    boolean pinned;
    long borrows;

    /** When it last lent or held a connection, or was born. */
    long lastUsed;

    /** Takes these slots, and makes up the size with empty ones. */
    Bucket(long id, int size, List<Slot<C>> slots, long now) {
        this.id = id;
        this.bornAt = now;
        this.lastUsed = now;
        this.slots = new ArrayList<>(slots);
        while (this.slots.size() < size) {
            this.slots.add(new Slot<>());
        }
    }

    int count(int state) {
        return count(slot -> slot.state() == state);
    }

    int inUse() {
        return count(slot -> SlotWord.isBusy(slot.word()));
    }

    int open() {
        return count(Slot::hasLiveConnection);
    }

    private int count(Predicate<Slot<C>> which) {
        return (int) slots.stream().filter(which).count();
    }
}
