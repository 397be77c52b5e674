package io.bucketpool.internal.buckets;

import static io.bucketpool.PoolEvent.Kind.BUCKET_ADDED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_DESTROYED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_PROMOTED;
import static io.bucketpool.PoolEvent.Kind.BUCKET_RECLAIMED;
import static io.bucketpool.Setting.BUCKET_COUNT;
import static io.bucketpool.Setting.BUCKET_SIZE;
import static io.bucketpool.Setting.MIN_BUCKETS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A pool's buckets and every change to their shape.
 *
 * <p>Borrowers see none of this until {@link #publish} copies it into a {@link Layout}. What must hold sooner, such
 * as that a reclaimed bucket lends nothing, is written into the slots themselves.
 */
public final class Buckets<C> implements Guarded {
    private final PoolContext<C> pool;

    /** The list itself never changes. */
    @GuardedBy(HELD)
    public List<PoolNode> nodes = List.of();

    @GuardedBy(HELD)
    private long borrowsOfFormerNodes;

    /** In position order. Only the order among the buckets of one node has any effect. */
    @GuardedBy(HELD)
    public List<Bucket<C>> active = new ArrayList<>();

    @GuardedBy(HELD)
    public final List<Bucket<C>> reclaimed = new ArrayList<>();

    @GuardedBy(HELD)
    private LiveSettings settings;

    @GuardedBy(HELD)
    private Layout.Mode mode = Layout.Mode.RUNNING;

    @GuardedBy(HELD)
    private boolean changed;

    @GuardedBy(HELD)
    public long addedCount;

    @GuardedBy(HELD)
    public long reclaimedCount;

    @GuardedBy(HELD)
    public long promotionCount;

    @GuardedBy(HELD)
    public long moveCount;

    public Buckets(PoolContext<C> pool) {
        this.pool = pool;
        this.settings = pool.layout.settings;
    }

    /** A node that is left out must have no bucket. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void setNodes(List<? extends PoolNode> next) {
        List<PoolNode> copy = List.copyOf(next);
        borrowsOfFormerNodes =
                borrows() - copy.stream().mapToLong(node -> node.borrows).sum();
        nodes = copy;
    }

    @GuardedBy(HELD)
    public LiveSettings settings() {
        return settings;
    }

    @GuardedBy(HELD)
    public Layout.Mode mode() {
        return mode;
    }

    /** The active buckets in order, then the reclaimed ones. */
    @GuardedBy(HELD)
    public List<Bucket<C>> all() {
        return Stream.concat(active.stream(), reclaimed.stream()).toList();
    }

    /** The slots of {@link #all} buckets. */
    @GuardedBy(HELD)
    public List<BucketSlot<C>> slots() {
        return slotsOf(all());
    }

    @GuardedBy(HELD)
    public List<BucketSlot<C>> reclaimedSlots() {
        return slotsOf(reclaimed);
    }

    @GuardedBy(HELD)
    public List<Bucket<C>> activeOn(PoolNode node) {
        return on(node, active);
    }

    @GuardedBy(HELD)
    public List<Bucket<C>> allOn(PoolNode node) {
        return on(node, all());
    }

    @GuardedBy(HELD)
    public List<BucketSlot<C>> activeSlotsOn(PoolNode node) {
        return slotsOf(activeOn(node));
    }

    /** In its active buckets. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public int inUseOn(PoolNode node) {
        return activeOn(node).stream().mapToInt(Bucket::inUse).sum();
    }

    /** What each node that serves has of {@code minBuckets}: at least one bucket, unless that is 0. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public int shareOfMinimum() {
        int minimum = settings.count(MIN_BUCKETS);
        int serving = (int) nodes.stream().filter(node -> node.serving).count();
        return Math.max(Math.min(1, minimum), minimum / Math.max(1, serving));
    }

    /** How many active buckets a node must keep. */
    @GuardedBy(HELD)
    public int leastOn(PoolNode node) {
        int elsewhere = active.size() - activeOn(node).size();
        return Math.max(shareOfMinimum(), settings.count(MIN_BUCKETS) - elsewhere);
    }

    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public long borrows() {
        return borrowsOfFormerNodes
                + nodes.stream().mapToLong(node -> node.borrows).sum();
    }

    /** Every borrow so far, served or timed out. */
    @GuardedBy(HELD)
    public long calls() {
        return borrows() + pool.timeouts.sum();
    }

    @GuardedBy(HELD)
    public Bucket<C> byId(long id) {
        return all().stream()
                .filter(bucket -> bucket.id == id)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Pool " + pool.shownName + " has no bucket " + id));
    }

    @GuardedBy(HELD)
    public void observe(long now) {
        for (PoolNode node : nodes) {
            Usage.observe(node, activeOn(node), on(node, reclaimed), now);
        }
    }

    @GuardedBy(HELD)
    public void publish() {
        if (changed) {
            List<PublishedBucket.Source<C>> sources = new ArrayList<>();
            for (Bucket<C> bucket : active) {
                sources.add(new PublishedBucket.Source<>(bucket.node.node, bucket.slots, bucket.cursor));
            }
            pool.layout = new Layout<>(settings, mode, sources);
            changed = false;
        }
    }

    @GuardedBy(HELD)
    public void setMode(Layout.Mode next) {
        mode = next;
        changed = true;
        publish();
    }

    @GuardedBy(HELD)
    public void configure(LiveSettings next, long now) {
        if (next.count(BUCKET_SIZE) == settings.count(BUCKET_SIZE)) {
            settings = next;
            changed = true;
        } else {
            regroup(next, now);
        }
    }

    @GuardedBy(HELD)
    public void add(PoolNode node, long now) {
        Bucket<C> bucket = new Bucket<>(addedCount, node, settings.slotsAt(active.size()), List.of(), now);
        active.add(bucket);
        addedCount++;
        changed = true;
        announceAdded(active.size() - 1);
    }

    @GuardedBy(HELD)
    public void reclaim(Bucket<C> bucket, String why) {
        bucket.slots.forEach(BucketSlot::reclaim);
        reclaimed.add(bucket);
        active.remove(bucket);
        bucket.pinned = false;
        reclaimedCount++;
        changed = true;
        announce(BUCKET_RECLAIMED, bucket, "reclaimed: " + why);
        fitSizes();
    }

    @GuardedBy(HELD)
    public void reclaimAll(String why) {
        while (!active.isEmpty()) {
            reclaim(active.get(active.size() - 1), why);
        }
    }

    @GuardedBy(HELD)
    public void reclaimAllOn(PoolNode node, String why) {
        for (Bucket<C> bucket : activeOn(node)) {
            reclaim(bucket, why);
        }
    }

    /** Moves a lent slot to a reclaimed bucket of its own, and leaves an empty one in its place. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void setAside(Slot<?> lent) {
        for (Bucket<C> bucket : active) {
            List<BucketSlot<C>> found =
                    bucket.slots.stream().filter(lent::equals).toList();
            if (!found.isEmpty()) {
                split(bucket, found, "it makes room for a nested borrow");
            }
        }
        fitSizes();
    }

    /** Puts a bucket just below another. */
    @GuardedBy(HELD)
    public void promote(Bucket<C> bucket, Bucket<C> passed) {
        int from = active.indexOf(bucket);
        int to = active.indexOf(passed);
        active.remove(from);
        active.add(to, bucket);
        promotionCount++;
        changed = true;
        announce(BUCKET_PROMOTED, bucket, "promoted from position " + from + " to " + to);
        fitSizes();
    }

    /** Trades a busy slot for an idle or empty one in an active bucket of its node. False if a borrower got there first. */
    @GuardedBy(HELD)
    public boolean move(Bucket<C> from, int fromIndex, Bucket<C> to, int toIndex, boolean rescue) {
        BucketSlot<C> busy = from.slots.get(fromIndex);
        BucketSlot<C> free = to.slots.get(toIndex);
        // Reserved first, so that it cannot be lent on its way into a reclaimed bucket.
        boolean reserved = free.reserve();
        if (!reserved && free.state() != SlotWord.EMPTY) {
            return false;
        }
        try {
            // Races the return for the same word: either the return closes the connection, or it stays for good.
            if (!busy.rescue()) {
                return false;
            }
            to.slots.set(toIndex, busy);
            from.slots.set(fromIndex, free);
            moveCount++;
            changed = true;
            if (rescue) {
                free.reclaim();
            }
            return true;
        } finally {
            if (reserved) {
                free.endReservation();
            }
        }
    }

    /** Replaces the {@linkplain BucketSlot#finished finished} slots with empty ones, and destroys drained buckets. */
    @GuardedBy(HELD)
    public void vacate(long now) {
        for (Bucket<C> bucket : all()) {
            for (ListIterator<BucketSlot<C>> slots = bucket.slots.listIterator(); slots.hasNext(); ) {
                BucketSlot<C> slot = slots.next();
                if (slot.finished) {
                    Usage.credit(bucket, slot, now);
                    slots.set(new BucketSlot<>(slot.home));
                    changed = true;
                }
            }
        }
        for (Bucket<C> bucket : List.copyOf(reclaimed)) {
            if (bucket.isEmpty()) {
                reclaimed.remove(bucket);
                announce(BUCKET_DESTROYED, bucket, "destroyed");
            }
        }
    }

    /**
     * Gives each active bucket the size of its position, after the maximum or the order has changed. What the top bucket
     * has too many goes to a short one below it, so that a promotion reconnects nothing. The rest is reclaimed.
     */
    @GuardedBy(HELD)
    public void fitSizes() {
        if (active.isEmpty() || active.size() > settings.count(BUCKET_COUNT)) {
            return;
        }
        Bucket<C> top = active.get(active.size() - 1);
        int topSize = settings.slotsAt(active.size() - 1);
        for (int position = 0; position < active.size(); position++) {
            Bucket<C> bucket = active.get(position);
            while (bucket.slots.size() < settings.slotsAt(position)) {
                changed = true;
                if (top.slots.size() > topSize && top.node.equals(bucket.node)) {
                    bucket.slots.add(top.slots.get(topSize));
                    top.slots.remove(topSize);
                } else {
                    bucket.slots.add(new BucketSlot<>(bucket.node));
                }
            }
        }
        if (top.slots.size() > topSize) {
            shorten(top, topSize);
        }
    }

    /** Busy connections stay, as far as they fit. The surplus drains in a reclaimed bucket of its own. */
    @GuardedBy(HELD)
    private void shorten(Bucket<C> top, int size) {
        List<BucketSlot<C>> filled = Packing.order(top.slots);
        changed = true;
        if (filled.size() > size) {
            split(top, filled.subList(size, filled.size()), "it is over the maximum");
        }
        for (int index = top.slots.size() - 1; top.slots.size() > size; index--) {
            if (top.slots.get(index).state() == SlotWord.EMPTY) {
                top.slots.remove(index);
            }
        }
    }

    @GuardedBy(HELD)
    private void split(Bucket<C> bucket, List<BucketSlot<C>> surplus, String why) {
        Bucket<C> cut = new Bucket<>(addedCount, bucket.node, 0, surplus, pool.scheduler.nanos());
        surplus.forEach(BucketSlot::reclaim);
        reclaimed.add(cut);
        bucket.slots.removeAll(cut.slots);
        changed = true;
        addedCount++;
        reclaimedCount++;
        announce(BUCKET_ADDED, cut, "split from bucket " + bucket.id);
        announce(BUCKET_RECLAIMED, cut, "reclaimed: " + why);
    }

    /** Packs the active buckets' connections into new buckets. Those past the maximum are then reclaimed as usual. */
    @GuardedBy(HELD)
    private void regroup(LiveSettings next, long now) {
        int size = next.count(BUCKET_SIZE);
        List<Bucket<C>> regrouped = new ArrayList<>();
        for (PoolNode node : nodes) {
            List<BucketSlot<C>> packed = Packing.order(activeSlotsOn(node));
            for (int first = 0; first < packed.size(); first += size) {
                List<BucketSlot<C>> slots = packed.subList(first, Math.min(first + size, packed.size()));
                regrouped.add(new Bucket<>(addedCount + regrouped.size(), node, size, slots, now));
            }
        }
        List<Bucket<C>> dissolved = active;
        active = regrouped;
        addedCount += regrouped.size();
        settings = next;
        changed = true;
        dissolved.forEach(bucket -> announce(BUCKET_DESTROYED, bucket, "dissolved by a change of bucketSize"));
        for (int position = 0; position < active.size(); position++) {
            announceAdded(position);
        }
    }

    @GuardedBy(HELD)
    private void announceAdded(int position) {
        announce(BUCKET_ADDED, active.get(position), "added at position " + position);
    }

    @GuardedBy(HELD)
    private List<BucketSlot<C>> slotsOf(List<Bucket<C>> buckets) {
        List<BucketSlot<C>> slots = new ArrayList<>();
        for (Bucket<C> bucket : buckets) {
            slots.addAll(bucket.slots);
        }
        return slots;
    }

    private List<Bucket<C>> on(PoolNode node, List<Bucket<C>> some) {
        return some.stream().filter(bucket -> bucket.node.equals(node)).toList();
    }

    private void announce(PoolEvent.Kind kind, Bucket<C> bucket, String what) {
        String id = Long.toString(bucket.id);
        String node = bucket.node.node.name;
        if (node.isEmpty()) {
            pool.events.publish(kind, "Bucket " + id + " " + what, Map.of("bucket", id));
        } else {
            pool.events.publish(kind, "Bucket " + id + " on " + node + " " + what, Map.of("bucket", id, "node", node));
        }
    }
}
