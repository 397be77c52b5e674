package io.bucketpool.internal.sizing;

import static java.util.Comparator.comparingInt;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.control.Roster;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.nodes.Nodes;
import io.bucketpool.internal.slot.SlotWord;
import java.util.Collections;
import java.util.List;

/**
 * Decides which node gets a new bucket, and evens the nodes out.
 *
 * <p>Borrowers take the nodes in turn, and pass over one that is full. So the work is even as long as no node is full while
 * another has more, and only then is anything moved. Moves come in steps, which spares a node that has just come back.
 */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
public final class Spread<C> implements Guarded {
    private static final long STEP = SECONDS.toNanos(1);

    /** A step moves this fraction of the difference between two nodes, rounded up. */
    private static final int STEPS_IN_A_GAP = 8;

    /** How much more work than a full node another may have. */
    private static final double TOLERATED = 1.2;

    private final Buckets<C> buckets;
    private final Roster roster;
    private final Nodes nodes;
    private final Capacity<C> capacity;

    private long nextStep;

    private long borrowsSeen;

    private long firstTakerAt = Long.MAX_VALUE;

    public Spread(Buckets<C> buckets, Roster roster, Nodes nodes, Capacity<C> capacity) {
        this.buckets = buckets;
        this.roster = roster;
        this.nodes = nodes;
        this.capacity = capacity;
    }

    /** The nodes that may be given a bucket. */
    @GuardedBy(HELD)
    List<WatchedNode> takers(long now) {
        List<WatchedNode> willing =
                roster.all().stream().filter(nodes::takesConnects).toList();
        List<WatchedNode> working =
                willing.stream().filter(node -> !node.gate.isShunned(now)).toList();
        return working.isEmpty() ? willing : working;
    }

    @GuardedBy(HELD)
    void addBucket(List<WatchedNode> takers, long now) {
        buckets.add(Collections.min(takers, comparingInt(this::count)), now);
    }

    /** Adds and moves the buckets that are called for even when nobody waits. */
    @GuardedBy(HELD)
    void keepUp(List<WatchedNode> takers, long now) {
        // The first node to answer is not to get everything.
        firstTakerAt = Math.min(firstTakerAt, now);
        if (now - firstTakerAt < STEP && roster.all().stream().anyMatch(node -> node.unheard)) {
            return;
        }
        dropUnfillable(takers);
        while (buckets.active.size() < buckets.settings().count(Setting.MIN_BUCKETS)) {
            addBucket(takers, now);
        }
        if (takers.size() > 1) {
            evenOut(takers, now);
        }
    }

    private void evenOut(List<WatchedNode> takers, long now) {
        int least = Math.max(buckets.shareOfMinimum(), buckets.borrows() == borrowsSeen ? 0 : 1);
        borrowsSeen = buckets.borrows();
        for (WatchedNode node : takers) {
            if (least > 0 && count(node) == 0 && hasRoom()) {
                buckets.add(node, now);
            }
        }
        if (now >= nextStep && (moveBuckets(takers, least, now) || moveConnections(takers, now))) {
            nextStep = now + STEP;
        }
    }

    /** With room under the maximum, nothing is taken from the other node: its buckets go cold by themselves. */
    private boolean moveBuckets(List<WatchedNode> takers, int least, long now) {
        WatchedNode fewest = Collections.min(takers, comparingInt(this::count));
        WatchedNode most = Collections.max(takers, comparingInt(this::count));
        int gap = count(most) - count(fewest);
        int slots = buckets.activeSlotsOn(fewest).size();
        boolean heldBack = buckets.inUseOn(fewest) >= slots && buckets.inUseOn(most) > slots * TOLERATED;
        // To move the only odd bucket would just turn the difference round.
        if (gap < (hasRoom() ? 1 : 2) || (count(fewest) >= least && !heldBack)) {
            return false;
        }
        for (int moved = 0; moved * STEPS_IN_A_GAP < gap; moved++) {
            List<Bucket<C>> unpinned = buckets.activeOn(most).stream()
                    .filter(bucket -> !bucket.pinned)
                    .toList();
            if (!hasRoom() && !unpinned.isEmpty()) {
                buckets.reclaim(unpinned.get(unpinned.size() - 1), "node " + fewest.node.name + " takes its share");
            }
            if (hasRoom()) {
                buckets.add(fewest, now);
            }
        }
        return true;
    }

    /** Under {@code connectionLimit}, a node can have its buckets and still lack connections. Those closed here reopen there. */
    private boolean moveConnections(List<WatchedNode> takers, long now) {
        WatchedNode fewest = Collections.min(takers, comparingInt(node -> node.connections));
        List<BucketSlot<C>> most =
                Collections.max(takers.stream().map(this::staying).toList(), comparingInt(List::size));
        int empty = buckets.activeOn(fewest).stream()
                .mapToInt(bucket -> bucket.count(SlotWord.EMPTY))
                .sum();
        int moves = Math.min(empty, (most.size() - fewest.connections) / 2);
        if (capacity.room(now) > 0 || moves <= 0) {
            return false;
        }
        most.subList(most.size() - moves, most.size()).forEach(slot -> slot.retire(CloseReason.SURPLUS));
        return true;
    }

    /** An empty bucket of a node that refuses connections would keep another node from having one. */
    private void dropUnfillable(List<WatchedNode> takers) {
        for (Bucket<C> bucket : List.copyOf(buckets.active)) {
            boolean shunned =
                    nodes.takesConnects(bucket.node) && takers.stream().noneMatch(bucket.node::equals);
            if (shunned && bucket.isEmpty()) {
                buckets.reclaim(bucket, "its node refuses connections");
            }
        }
    }

    private List<BucketSlot<C>> staying(WatchedNode node) {
        return buckets.activeSlotsOn(node).stream()
                .filter(BucketSlot::isStaying)
                .toList();
    }

    private boolean hasRoom() {
        return capacity.bucketsLeft() > 0;
    }

    private int count(WatchedNode node) {
        return buckets.activeOn(node).size();
    }
}
