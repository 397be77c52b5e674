package io.bucketpool.internal.report;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.admission.CallerReport;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.fleet.SharedLimit;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.nodes.NodeReading;
import io.bucketpool.internal.nodes.Nodes;
import io.bucketpool.internal.sizing.ReclaimVerdicts;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.text.SafeText;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Describes a pool to its operators. It only copies under the lock, and does the rest of the work afterwards. */
@SuppressWarnings("GuardedBy") // Takes the lock.
public final class Snapshots<C> {
    private final PoolContext<C> pool;
    private final PoolLock lock;
    private final Dispatcher<C> dispatcher;
    private final ReclaimVerdicts<C> verdicts;
    private final Nodes nodes;
    private final SharedLimit shared;

    private record Reading<C>(
            List<BucketReading<C>> buckets,
            List<NodeReading> nodes,
            String nodesProblem,
            Layout.Mode mode,
            Ceiling ceiling,
            int waiting,
            boolean needsPrimary) {}

    public Snapshots(
            PoolContext<C> pool,
            PoolLock lock,
            Dispatcher<C> dispatcher,
            ReclaimVerdicts<C> verdicts,
            Nodes nodes,
            SharedLimit shared) {
        this.pool = pool;
        this.lock = lock;
        this.dispatcher = dispatcher;
        this.verdicts = verdicts;
        this.nodes = nodes;
        this.shared = shared;
    }

    public PoolSnapshot ofPool() {
        Reading<C> reading = lock.hold(now -> new Reading<>(
                verdicts.all(now).stream()
                        .map(entry -> BucketReading.of(entry, now))
                        .toList(),
                nodes.read(),
                nodes.problem(),
                pool.layout.mode,
                pool.ceiling,
                dispatcher.allWaiting(),
                nodes.needsPrimary()));
        CallerReport.Reading callers = pool.admission.describe();
        List<BucketSnapshot> all = reading.buckets().stream()
                .map(bucket -> bucket.describe(pool, callers.callerOfBorrow()))
                .toList();
        return new PoolSnapshot(
                pool.name,
                reading.mode() == Layout.Mode.SUSPENDED,
                reading.ceiling().connections(),
                reading.ceiling().limitedBy().key(),
                inUse(all),
                all.stream().mapToInt(BucketSnapshot::idle).sum(),
                open(all),
                reading.waiting(),
                active(all),
                all.size() - active(all),
                SafeText.message(Objects.toString(pool.connectFailure, "")),
                all,
                reading.nodes().stream().map(node -> describe(node, all)).toList(),
                reading.nodesProblem(),
                shared.snapshot(),
                reading.needsPrimary(),
                reading.ceiling().lendable(),
                reading.ceiling().reason(),
                callers.callers());
    }

    public Optional<BucketSnapshot> ofBucket(long id) {
        return lock.hold(now -> verdicts.of(id, now).map(entry -> BucketReading.of(entry, now)))
                .map(reading -> reading.describe(pool, pool.admission.callerOfBorrow()));
    }

    private static NodeSnapshot describe(NodeReading node, List<BucketSnapshot> all) {
        List<BucketSnapshot> own =
                all.stream().filter(bucket -> bucket.node().equals(node.name())).toList();
        return node.with(active(own), open(own), inUse(own));
    }

    private static int active(List<BucketSnapshot> buckets) {
        return (int) buckets.stream().filter(bucket -> bucket.position() >= 0).count();
    }

    private static int inUse(List<BucketSnapshot> buckets) {
        return buckets.stream().mapToInt(BucketSnapshot::inUse).sum();
    }

    private static int open(List<BucketSnapshot> buckets) {
        return buckets.stream()
                .mapToInt(bucket -> bucket.inUse()
                        + bucket.idle()
                        + BucketReading.count(bucket.slots(), SlotSnapshot.State.CLOSING))
                .sum();
    }
}
