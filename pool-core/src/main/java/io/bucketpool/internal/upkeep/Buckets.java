package io.bucketpool.internal.upkeep;

import static io.bucketpool.PoolEvent.Kind.BUCKET_ADDED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_DESTROYED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_PROMOTED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_RECLAIMED;
import static io.bucketpool.Setting.BUCKET_COUNT;
import static io.bucketpool.Setting.BUCKET_SIZE;

import io.bucketpool.PoolEvent;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A pool's buckets and every change to their shape. Guarded by the pool's lock.
 *
 * <p>Borrowers see none of this until {@link #publish} copies it into a {@link Layout}. What must hold sooner, such
 * as that a reclaimed bucket lends nothing, is written into the slots themselves.
 */
final class Buckets<C> {
    private final PoolContext<C> pool;

    /** In position order. */
    final List<Bucket<C>> active = new ArrayList<>();

    final List<Bucket<C>> reclaimed = new ArrayList<>();
    final Usage usage = new Usage();

    private LiveSettings settings;
    private Layout.Mode mode = Layout.Mode.RUNNING;
    private boolean changed;

    long addedCount;
    long reclaimedCount;
    long promotionCount;
    long moveCount;

    Buckets(PoolContext<C> pool) {
        this.pool = pool;
        this.settings = pool.layout.settings;
    }

    LiveSettings settings() {
        return settings;
    }

    Layout.Mode mode() {
        return mode;
    }

    /** The active buckets in order, then the reclaimed ones. */
    List<Bucket<C>> all() {
        return Stream.concat(active.stream(), reclaimed.stream()).toList();
    }

    /** The slots of {@link #all} buckets. */
    List<Slot<C>> slots() {
        return all().stream().flatMap(bucket -> bucket.slots.stream()).toList();
    }

    Bucket<C> byId(long id) {
        return all().stream()
                .filter(bucket -> bucket.id == id)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Pool " + pool.name + " has no bucket " + id));
    }

    void observe(long now) {
        usage.observe(active, reclaimed, now);
    }

    void publish() {
        if (changed) {
            changed = false;
            pool.layout = new Layout<>(
                    settings, mode, active.stream().map(Bucket::source).toList());
        }
    }

    void setMode(Layout.Mode next) {
        mode = next;
        changed = true;
        publish();
    }

    void configure(LiveSettings next, long now) {
        boolean resized = next.count(BUCKET_SIZE) != settings.count(BUCKET_SIZE);
        settings = next;
        changed = true;
        if (resized) {
            regroup(now);
        }
        while (active.size() > settings.count(BUCKET_COUNT)) {
            reclaim(active.get(active.size() - 1), "it is over the maximum");
        }
    }

    void add(long now) {
        add(List.of(), now);
    }

    void reclaim(Bucket<C> bucket, String why) {
        active.remove(bucket);
        reclaimed.add(bucket);
        bucket.pinned = false;
        bucket.slots.forEach(Slot::reclaim);
        reclaimedCount++;
        announce(BUCKET_RECLAIMED, bucket, "reclaimed: " + why);
    }

    void reclaimAll(String why) {
        while (!active.isEmpty()) {
            reclaim(active.get(active.size() - 1), why);
        }
    }

    void promote(int from, int to) {
        Bucket<C> bucket = active.remove(from);
        active.add(to, bucket);
        promotionCount++;
        announce(BUCKET_PROMOTED, bucket, "promoted from position " + from + " to " + to);
    }

    /** Trades a busy slot for an idle or empty one in an active bucket. False if a borrower got there first. */
    boolean move(Bucket<C> from, int fromIndex, Bucket<C> to, int toIndex, boolean rescue) {
        Slot<C> busy = from.slots.get(fromIndex);
        Slot<C> free = to.slots.get(toIndex);
        // Reserved first, so that it cannot be lent on its way into a reclaimed bucket.
        boolean reserved = free.reserve();
        if (!reserved && free.state() != SlotWord.EMPTY) {
            return false;
        }
        // Races the return for the same word: either the return closes the connection, or it stays for good.
        boolean moved = busy.rescue();
        if (moved) {
            to.slots.set(toIndex, busy);
            from.slots.set(fromIndex, free);
            if (rescue) {
                free.reclaim();
            }
            moveCount++;
            changed = true;
        }
        if (reserved) {
            free.endReservation();
        }
        return moved;
    }

    /** Puts empty slots in the place of those that are {@code gone}, and destroys the buckets that have drained. */
    void vacate(Predicate<Slot<C>> gone, long now) {
        for (Bucket<C> bucket : all()) {
            for (ListIterator<Slot<C>> slots = bucket.slots.listIterator(); slots.hasNext(); ) {
                Slot<C> slot = slots.next();
                if (gone.test(slot)) {
                    usage.credit(bucket, slot, now);
                    slots.set(new Slot<>());
                    changed = true;
                }
            }
        }
        for (Bucket<C> bucket : List.copyOf(reclaimed)) {
            if (bucket.count(SlotWord.EMPTY) == bucket.slots.size()) {
                reclaimed.remove(bucket);
                announce(BUCKET_DESTROYED, bucket, "destroyed");
            }
        }
    }

    /** Packs the active buckets' connections into new buckets. Those past the maximum are then reclaimed as usual. */
    private void regroup(long now) {
        List<Slot<C>> packed = Packing.order(
                active.stream().flatMap(bucket -> bucket.slots.stream()).toList());
        active.forEach(bucket -> announce(BUCKET_DESTROYED, bucket, "dissolved by a change of bucketSize"));
        active.clear();
        int size = settings.count(BUCKET_SIZE);
        for (int first = 0; first < packed.size(); first += size) {
            add(packed.subList(first, Math.min(first + size, packed.size())), now);
        }
    }

    private void add(List<Slot<C>> slots, long now) {
        Bucket<C> bucket = new Bucket<>(addedCount++, settings.count(BUCKET_SIZE), slots, now);
        active.add(bucket);
        announce(BUCKET_ADDED, bucket, "added at position " + (active.size() - 1));
    }

    private void announce(PoolEvent.Kind kind, Bucket<C> bucket, String what) {
        changed = true;
        pool.events.publish(kind, "Bucket " + bucket.id + " " + what, Map.of("bucket", Long.toString(bucket.id)));
    }
}
