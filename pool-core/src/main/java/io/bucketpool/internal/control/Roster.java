package io.bucketpool.internal.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.ReservedConnections;
import java.util.List;

/** The nodes that a pool has now. This is the one place that changes them, for all of its parts at once. */
@SuppressWarnings("GuardedBy") // The constructor runs before any other thread knows the pool.
public final class Roster implements Guarded {
    private final PoolContext<?> pool;
    private final Dispatcher<?> dispatcher;
    private final Buckets<?> buckets;
    private final Reservations reservations;

    private List<WatchedNode> all = List.of();
    private int created;

    public Roster(PoolContext<?> pool, Dispatcher<?> dispatcher, Buckets<?> buckets, Reservations reservations) {
        this.pool = pool;
        this.dispatcher = dispatcher;
        this.buckets = buckets;
        this.reservations = reservations;
        replace(pool.cluster.orOneUnnamed().stream().map(this::create).toList());
    }

    /** The list itself never changes. Ask under the lock, or before the first round. */
    public List<WatchedNode> all() {
        return all;
    }

    public WatchedNode of(BucketSlot<?> slot) {
        return (WatchedNode) slot.home;
    }

    /** A node that is not yet one of the pool's. */
    @GuardedBy(HELD)
    public WatchedNode create(String name) {
        return new WatchedNode(pool, dispatcher, new Node(created++, name), reservations);
    }

    /** A node that is left out must have no bucket and no connection. An error changes nothing. */
    @GuardedBy(HELD)
    public void replace(List<WatchedNode> next) {
        List<Node> nodes = next.stream().map(watched -> watched.node).toList();
        ReservedConnections reserved =
                pool.reserved.with(nodes.stream().map(node -> node.name).toList());
        buckets.setNodes(next);
        all = next;
        pool.nodes = nodes;
        pool.reserved = reserved;
    }
}
