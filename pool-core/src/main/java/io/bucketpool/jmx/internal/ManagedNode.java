package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.DerivedAttribute.readOnly;
import static javax.management.openmbean.SimpleType.INTEGER;
import static javax.management.openmbean.SimpleType.LONG;
import static javax.management.openmbean.SimpleType.STRING;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.jmx.internal.contract.NodeMXBean;
import java.util.List;

/** A node's MBean. */
final class ManagedNode extends DescribedMBean<NodeSnapshot> implements NodeMXBean {
    private static final List<DerivedAttribute<NodeSnapshot>> ATTRIBUTES = List.of(
            readOnly(
                    "State",
                    STRING,
                    "SERVING, STANDBY, SILENT, DOWN, DRAINING, DRAINED, or UNKNOWN until it answers.",
                    node -> node.state().name()),
            readOnly(
                    "Role",
                    STRING,
                    "What it last claimed: PRIMARY takes writes, REPLICA replicates, READ_ONLY does neither. Or UNKNOWN.",
                    node -> node.role().name()),
            readOnly(
                    "Finding",
                    STRING,
                    "What the pool makes of it: TRUE_PRIMARY, EQUAL, SOUND, LAGGING, ABANDONED, DISPUTED, CUT_OFF or UNKNOWN.",
                    node -> node.finding().name()),
            readOnly(
                    "Timeline",
                    STRING,
                    "The line of writes that it is on. Empty if that is not known.",
                    NodeSnapshot::timeline),
            readOnly(
                    "LagMillis",
                    LONG,
                    "How far it is behind the primary. -1 if that is not known.",
                    NodeSnapshot::lagMillis),
            readOnly(
                    "Reason",
                    STRING,
                    "Why it is not believed or does not serve, with any grant that is missing. Empty if all is well.",
                    NodeSnapshot::reason),
            readOnly("Buckets", INTEGER, "Its active buckets.", NodeSnapshot::buckets),
            readOnly("Open", INTEGER, "Its connections in use, idle or being closed.", NodeSnapshot::open),
            readOnly("InUse", INTEGER, "Its connections that borrowers hold.", NodeSnapshot::inUse),
            readOnly("Borrows", LONG, "How many times it has lent a connection.", NodeSnapshot::borrows),
            readOnly(
                    "LastError",
                    STRING,
                    "Its latest failure, even if it has recovered since.",
                    NodeSnapshot::lastError));

    private final BucketPool<?> pool;
    private final String node;

    ManagedNode(BucketPool<?> pool, String node, Runnable afterChange) {
        super(MBeanNames.node(pool.name(), node), NodeMXBean.class, ATTRIBUTES, afterChange);
        this.pool = pool;
        this.node = node;
    }

    @Override
    NodeSnapshot read() {
        return pool.snapshot().nodes().stream()
                .filter(any -> any.name().equals(node))
                .findAny()
                .orElseThrow();
    }

    @Override
    public void drain() {
        pool.drainNode(node);
    }

    @Override
    public void resume() {
        pool.resumeNode(node);
    }

    @Override
    public String acceptPrimary() {
        return pool.acceptPrimary(node);
    }
}
