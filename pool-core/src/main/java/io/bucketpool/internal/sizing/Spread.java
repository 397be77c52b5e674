package io.bucketpool.internal.sizing;

import static java.util.Comparator.comparingInt;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.ConnectionBudget;
import io.bucketpool.internal.slot.SlotWord;
import java.util.Collections;
import java.util.List;

/**
 * Decides which node gets a new bucket, and evens the nodes out.
 *
 * <p>Borrowers take the nodes in turn, and pass over one that is full. So the work is even as long as no node is full while
 * another has more, and only then is anything moved. Moves come in steps, which spares a node that has just come back.
 */
@SuppressWarnings("GuardedBy") // Every method is marked, and its lambdas run at once.
final class Spread<C> {
    private static final long STEP = SECONDS.toNanos(1);

    /** A step moves this fraction of the difference between two nodes, rounded up. */
    private static final int STEPS_IN_A_GAP = 8;

    /** How much more work than a full node another may have. */
    private static final double TOLERATED = 1.2;

    /** How long a node that answers, but refuses further connections, is passed over. */
    private static final long SHUNNED_FOR = SECONDS.toNanos(30);

    private final Buckets<C> buckets;
    private final ConnectionBudget<C> budget;

    @GuardedBy(PoolLock.HELD)
    private long nextStep;

    @GuardedBy(PoolLock.HELD)
    private long borrowsSeen;

    @GuardedBy(PoolLock.HELD)
    private long firstTakerAt = Long.MAX_VALUE;

    Spread(Buckets<C> buckets, ConnectionBudget<C> budget) {
        this.buckets = buckets;
        this.budget = budget;
    }

    /** The nodes that may be given a bucket. */
    @GuardedBy(PoolLock.HELD)
    List<PoolNode> takers(long now) {
        List<PoolNode> all =
                buckets.nodes.stream().filter(PoolNode::takesConnects).toList();
        List<PoolNode> working = all.stream()
                .filter(node -> !node.gate.isFailingSince(now - SHUNNED_FOR))
                .toList();
        return working.isEmpty() ? all : working;
    }

    @GuardedBy(PoolLock.HELD)
    void addBucket(List<PoolNode> takers, long now) {
        buckets.add(Collections.min(takers, comparingInt(this::count)), now);
    }

    /** Adds and moves the buckets that are called for even when nobody waits. */
    @GuardedBy(PoolLock.HELD)
    void keepUp(List<PoolNode> takers, long now) {
        boolean cluster = takers.get(0).node.isInCluster();
        // The first node to answer is not to get everything.
        firstTakerAt = Math.min(firstTakerAt, now);
        if (now - firstTakerAt < STEP
                && cluster
                && buckets.nodes.stream().anyMatch(node -> node.state == NodeSnapshot.State.UNKNOWN)) {
            return;
        }
        if (cluster) {
            dropUnfillable(takers);
        }
        while (buckets.active.size() < buckets.settings().count(Setting.MIN_BUCKETS)) {
            addBucket(takers, now);
        }
        if (takers.size() > 1) {
            evenOut(takers, now);
        }
    }

    @GuardedBy(PoolLock.HELD)
    private void evenOut(List<PoolNode> takers, long now) {
        int least = Math.max(buckets.shareOfMinimum(), buckets.borrows() == borrowsSeen ? 0 : 1);
        borrowsSeen = buckets.borrows();
        for (PoolNode node : takers) {
            if (least > 0 && count(node) == 0 && hasRoom()) {
                buckets.add(node, now);
            }
        }
        if (now >= nextStep && (moveBuckets(takers, least, now) || moveConnections(takers))) {
            nextStep = now + STEP;
        }
    }

    /** With room under the maximum, nothing is taken from the other node: its buckets go cold by themselves. */
    @GuardedBy(PoolLock.HELD)
    private boolean moveBuckets(List<PoolNode> takers, int least, long now) {
        PoolNode fewest = Collections.min(takers, comparingInt(this::count));
        PoolNode most = Collections.max(takers, comparingInt(this::count));
        int gap = count(most) - count(fewest);
        int capacity = buckets.activeSlotsOn(fewest).size();
        boolean heldBack = buckets.inUseOn(fewest) >= capacity && buckets.inUseOn(most) > capacity * TOLERATED;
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
    @GuardedBy(PoolLock.HELD)
    private boolean moveConnections(List<PoolNode> takers) {
        PoolNode fewest = Collections.min(takers, comparingInt(node -> node.connections));
        List<BucketSlot<C>> most =
                Collections.max(takers.stream().map(this::staying).toList(), comparingInt(List::size));
        int empty = buckets.activeOn(fewest).stream()
                .mapToInt(bucket -> bucket.count(SlotWord.EMPTY))
                .sum();
        int moves = Math.min(empty, (most.size() - fewest.connections) / 2);
        if (budget.room() > 0 || moves <= 0) {
            return false;
        }
        most.subList(most.size() - moves, most.size()).forEach(slot -> slot.retire(CloseReason.SURPLUS));
        return true;
    }

    /** An empty bucket of a node that refuses connections would keep another node from having one. */
    @GuardedBy(PoolLock.HELD)
    private void dropUnfillable(List<PoolNode> takers) {
        for (Bucket<C> bucket : List.copyOf(buckets.active)) {
            boolean shunned = bucket.node.takesConnects() && !takers.contains(bucket.node);
            if (shunned && bucket.count(SlotWord.EMPTY) == bucket.slots.size()) {
                buckets.reclaim(bucket, "its node refuses connections");
            }
        }
    }

    @GuardedBy(PoolLock.HELD)
    private List<BucketSlot<C>> staying(PoolNode node) {
        return buckets.activeSlotsOn(node).stream()
                .filter(slot -> slot.hasLiveConnection() && !SlotWord.isLeaving(slot.word()))
                .toList();
    }

    @GuardedBy(PoolLock.HELD)
    private boolean hasRoom() {
        return buckets.active.size() < buckets.settings().count(Setting.BUCKET_COUNT);
    }

    @GuardedBy(PoolLock.HELD)
    private int count(PoolNode node) {
        return buckets.activeOn(node).size();
    }
}
