package io.bucketpool.jmx.internal;

import static io.bucketpool.metrics.internal.Figure.ofInt;
import static io.bucketpool.metrics.internal.Figure.ofLong;
import static io.bucketpool.metrics.internal.Figure.ofText;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Operations;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.jmx.internal.contract.NodeMXBean;
import io.bucketpool.metrics.internal.Figure;
import java.util.List;

/** A node's MBean. */
final class ManagedNode extends DescribedMBean<NodeSnapshot> implements NodeMXBean {
    private static final List<Figure<NodeSnapshot>> ATTRIBUTES = List.of(
            ofText(
                    "State",
                    "SERVING, STANDBY, SILENT, DOWN, DRAINING, DRAINED, or UNKNOWN until it answers.",
                    NodeSnapshot::state),
            ofText(
                    "Role",
                    "What it last claimed: PRIMARY takes writes, REPLICA replicates, READ_ONLY does neither. Or UNKNOWN.",
                    NodeSnapshot::role),
            ofText(
                    "Finding",
                    "What the pool makes of it: TRUE_PRIMARY, EQUAL, SOUND, LAGGING, ABANDONED, DISPUTED, CUT_OFF or UNKNOWN.",
                    NodeSnapshot::finding),
            ofText("Timeline", "The line of writes that it is on. Empty if that is not known.", NodeSnapshot::timeline),
            ofLong("LagMillis", "How far it is behind the primary. -1 if that is not known.", NodeSnapshot::lagMillis),
            ofText(
                    "Reason",
                    "Why it is not believed or does not serve, with any grant that is missing. Empty if all is well.",
                    NodeSnapshot::reason),
            ofInt("Buckets", "Its active buckets.", NodeSnapshot::buckets),
            ofInt("Open", "Its connections in use, idle or being closed.", NodeSnapshot::open),
            ofInt("InUse", "Its connections that borrowers hold.", NodeSnapshot::inUse),
            ofLong("Borrows", "How many times it has lent a connection.", NodeSnapshot::borrows),
            ofText("LastError", "Its latest failure, even if it has recovered since.", NodeSnapshot::lastError));

    private final BucketPool<?> pool;
    private final Operations<?> operations;
    private final String node;

    ManagedNode(BucketPool<?> pool, String node, Runnable afterChange) {
        super(MBeanNames.node(pool.name(), node), NodeMXBean.class, ATTRIBUTES, afterChange);
        this.pool = pool;
        this.operations = Internals.engine(pool).operations;
        this.node = node;
    }

    @Override
    NodeSnapshot read() {
        return pool.snapshot().nodes().stream()
                .filter(any -> any.name().equals(node))
                .findAny()
                .orElseThrow(() -> new IllegalStateException("Node " + node + " is gone"));
    }

    @Override
    public void drain() {
        operations.drainNode(node);
    }

    @Override
    public void resume() {
        operations.resumeNode(node);
    }

    @Override
    public String acceptPrimary() {
        return operations.acceptPrimary(node);
    }
}
