package io.bucketpool.jmx.internal;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.internal.text.SafeText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.management.InstanceAlreadyExistsException;

/** Keeps a pool's MBean, and one for each of its buckets and nodes, on the platform MBean server until closed. */
public final class Registration implements AutoCloseable {
    private final BucketPool<?> pool;
    private final ManagedPool managedPool;

    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Map<Long, ManagedBucket> buckets = new HashMap<>();

    @GuardedBy("lock")
    private final Map<String, ManagedNode> nodes = new HashMap<>();

    @GuardedBy("lock")
    private boolean closed;

    @GuardedBy("lock")
    private long caughtUpTo;

    private Registration(BucketPool<?> pool, CredentialRotation rotation) {
        this.pool = pool;
        this.managedPool = new ManagedPool(pool, rotation, this::reconcile);
    }

    /**
     * Publishes a pool.
     *
     * @throws IllegalStateException if another pool has the same name
     */
    public static Registration register(BucketPool<?> pool, CredentialRotation rotation) {
        Registration mbeans = new Registration(pool, rotation);
        try {
            mbeans.managedPool.register();
        } catch (InstanceAlreadyExistsException e) {
            throw new IllegalStateException(
                    "poolName=" + SafeText.value(pool.name()) + " is refused: another pool in this JVM has that name",
                    e);
        }
        // Two listeners have two queues, so a slow JMX listener does not hold up the bucket MBeans.
        pool.addListener(mbeans.managedPool::emit);
        // A full queue drops events of any kind, so any kind may be the last word on the buckets or the nodes.
        pool.addListener(mbeans::catchUp);
        mbeans.reconcile();
        return mbeans;
    }

    /** One look serves every event so far. A new bucketSize brings two for each bucket. */
    private void catchUp(PoolEvent event) {
        synchronized (lock) {
            if (event.sequence() > caughtUpTo) {
                List<PoolEvent> recent = pool.recentEvents();
                reconcile();
                caughtUpTo = recent.get(recent.size() - 1).sequence();
            }
        }
    }

    /** Makes the MBeans equal to the buckets and the nodes as they are now, whatever happened in between. */
    private void reconcile() {
        synchronized (lock) {
            if (!closed) {
                PoolSnapshot now = pool.snapshot();
                keepOnly(
                        nodes,
                        now.nodes().stream().map(NodeSnapshot::name).collect(toSet()),
                        name -> new ManagedNode(pool, name, this::reconcile));
                keepOnly(
                        buckets,
                        now.buckets().stream().map(BucketSnapshot::id).collect(toSet()),
                        id -> new ManagedBucket(pool, id, this::reconcile));
            }
        }
    }

    private static <K, M extends DescribedMBean<?>> void keepOnly(
            Map<K, M> registered, Set<K> keys, Function<K, M> mbeanOf) {
        for (K key : List.copyOf(registered.keySet())) {
            if (!keys.contains(key)) {
                registered.remove(key).unregister();
            }
        }
        for (K key : keys) {
            if (!registered.containsKey(key)) {
                M mbean = mbeanOf.apply(key);
                if (tryToRegister(mbean)) {
                    registered.put(key, mbean);
                }
            }
        }
    }

    private static boolean tryToRegister(DescribedMBean<?> part) {
        try {
            part.register();
            return true;
        } catch (InstanceAlreadyExistsException e) {
            System.getLogger(Registration.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Another MBean already has the name " + SafeText.value(part.name()));
            return false;
        }
    }

    @Override
    public void close() {
        synchronized (lock) {
            closed = true;
            // The pool's MBean goes last: while it stands, no successor can claim the buckets' names.
            buckets.values().forEach(ManagedBucket::unregister);
            nodes.values().forEach(ManagedNode::unregister);
            managedPool.unregister();
        }
    }
}
