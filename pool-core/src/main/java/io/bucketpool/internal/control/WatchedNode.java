package io.bucketpool.internal.control;

import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;

/** A node with what is known of logins to it, and the watch that keeps a control connection there when one is needed. */
public final class WatchedNode extends PoolNode {
    public final ConnectGate gate;
    public final NodeWatch watch;

    public WatchedNode(PoolContext<?> pool, Dispatcher<?> dispatcher, Node node, Reservations reservations) {
        super(node);
        this.gate = new ConnectGate(pool, dispatcher, node);
        this.watch = new NodeWatch(pool, node, gate, reservations);
    }
}
