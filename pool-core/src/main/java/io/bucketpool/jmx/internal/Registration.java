package io.bucketpool.jmx.internal;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.text.SafeText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.InstanceAlreadyExistsException;

/** Keeps a pool's MBean, and one for each of its buckets and nodes, on the platform MBean server until closed. */
public final class Registration implements AutoCloseable {
    private final BucketPool<?> pool;
    private final ManagedPool managedPool;

    private final List<ManagedNode> nodes;
    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Map<Long, ManagedBucket> buckets = new HashMap<>();

    @GuardedBy("lock")
    private boolean closed;

    @GuardedBy("lock")
    private long caughtUpTo;

    private Registration(BucketPool<?> pool, CredentialRotation rotation) {
        this.pool = pool;
        this.managedPool = new ManagedPool(pool, rotation, this::reconcile);
        this.nodes = pool.snapshot().nodes().stream()
                .map(node -> new ManagedNode(pool, node.name(), this::reconcile))
                .toList();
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
        mbeans.nodes.forEach(Registration::tryToRegister);
        // Two listeners have two queues, so a slow JMX listener does not hold up the bucket MBeans.
        pool.addListener(mbeans.managedPool::emit);
        // A full queue drops events of any kind, so any kind may be the last word on the buckets.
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

    /** Makes the bucket MBeans equal to the buckets as they are now, whatever happened in between. */
    private void reconcile() {
        synchronized (lock) {
            if (!closed) {
                keepOnly(pool.snapshot().buckets().stream()
                        .map(BucketSnapshot::id)
                        .collect(toSet()));
            }
        }
    }

    @GuardedBy("lock")
    private void keepOnly(Set<Long> ids) {
        for (Long id : List.copyOf(buckets.keySet())) {
            if (!ids.contains(id)) {
                buckets.remove(id).unregister();
            }
        }
        for (Long id : ids) {
            if (!buckets.containsKey(id)) {
                add(id);
            }
        }
    }

    @GuardedBy("lock")
    private void add(long id) {
        ManagedBucket bucket = new ManagedBucket(pool, id, this::reconcile);
        if (tryToRegister(bucket)) {
            buckets.put(id, bucket);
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
            keepOnly(Set.of());
            nodes.forEach(ManagedNode::unregister);
            managedPool.unregister();
        }
    }
}
