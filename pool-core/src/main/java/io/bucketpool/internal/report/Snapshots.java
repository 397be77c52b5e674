package io.bucketpool.internal.report;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Ceiling;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.SlotSnapshot.State;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.engine.Housekeeper;
import io.bucketpool.internal.judging.Judgement;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.sizing.ReclaimVerdicts;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/**
 * Describes a pool to its operators. It reads under the lock, and returns the rest of the work to be done outside it.
 */
public final class Snapshots<C> {

    private final PoolContext<C> pool;
    private final Lender<C> lender;
    private final Housekeeper<C> housekeeper;
    private final Buckets<C> buckets;
    private final ReclaimVerdicts<C> standings;

    private record NodeReading(
            String name,
            NodeSnapshot.State state,
            NodeReport report,
            Judgement judgement,
            long borrows,
            String lastError) {
        NodeSnapshot describe(List<BucketSnapshot> all) {
            List<BucketSnapshot> own =
                    all.stream().filter(bucket -> bucket.node().equals(name)).toList();
            int inUse = own.stream().mapToInt(BucketSnapshot::inUse).sum();
            return new NodeSnapshot(
                    name,
                    state,
                    report.role(),
                    judgement.finding(),
                    report.history().text(),
                    state == NodeSnapshot.State.SERVING || state == NodeSnapshot.State.STANDBY
                            ? judgement.lagMillis()
                            : -1,
                    judgement.reason(),
                    active(own),
                    open(own),
                    inUse,
                    borrows,
                    lastError);
        }
    }

    public Snapshots(PoolContext<C> pool, Lender<C> lender, Housekeeper<C> housekeeper) {
        this.pool = pool;
        this.lender = lender;
        this.housekeeper = housekeeper;
        this.buckets = housekeeper.buckets;
        this.standings = new ReclaimVerdicts<>(housekeeper);
    }

    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public Supplier<PoolSnapshot> readPool(long now) {
        List<BucketReading<C>> readings = new ArrayList<>();
        for (ReclaimVerdicts.Standing<C> standing : standings.all(now)) {
            readings.add(BucketReading.of(standing, now));
        }
        Layout<C> layout = pool.layout;
        int waiting = lender.waiting();
        List<NodeReading> nodes = buckets.nodes.stream()
                .filter(node -> node.node.isInCluster())
                .map(node -> new NodeReading(
                        node.node.name,
                        node.state,
                        node.watch.report,
                        node.judgement,
                        node.usage.borrows(),
                        node.gate.lastError))
                .toList();
        boolean needsPrimary = housekeeper.nodes.judging.needsPrimary;
        return () -> describe(readings, nodes, layout, waiting, needsPrimary);
    }

    @GuardedBy(PoolLock.HELD)
    public Optional<BucketReading<C>> readBucket(long id, long now) {
        return standings.of(id, now).map(standing -> BucketReading.of(standing, now));
    }

    @GuardedBy(PoolLock.HELD)
    public PoolStatistics statistics() {
        Histogram waits = pool.waits.read(housekeeper.calls());
        return new PoolStatistics(
                buckets.borrows(),
                pool.timeouts.sum(),
                housekeeper.opener.connects,
                housekeeper.opener.failures,
                housekeeper.closer.counts(),
                buckets.addedCount,
                buckets.reclaimedCount,
                buckets.promotionCount,
                buckets.moveCount,
                housekeeper.watchdog.leaks.count(),
                waits.getValueAtPercentile(50),
                waits.getValueAtPercentile(99),
                waits.getValueAtPercentile(99.9),
                waits.getMaxValue());
    }

    private PoolSnapshot describe(
            List<BucketReading<C>> readings,
            List<NodeReading> nodes,
            Layout<C> layout,
            int waiting,
            boolean needsPrimary) {
        List<BucketSnapshot> all =
                readings.stream().map(reading -> reading.describe(pool)).toList();
        int inUse = all.stream().mapToInt(BucketSnapshot::inUse).sum();
        int idle = all.stream().mapToInt(BucketSnapshot::idle).sum();
        int active = active(all);
        Ceiling ceiling = Capacity.ceiling(pool, layout.settings.values());
        return new PoolSnapshot(
                pool.name,
                layout.mode == Layout.Mode.SUSPENDED,
                ceiling.connections(),
                ceiling.limitedBy().key(),
                inUse,
                idle,
                open(all),
                waiting,
                active,
                all.size() - active,
                SafeText.message(Objects.toString(pool.connectFailure, "")),
                all,
                nodes.stream().map(node -> node.describe(all)).toList(),
                pool.shared,
                needsPrimary);
    }

    private static int active(List<BucketSnapshot> buckets) {
        return (int) buckets.stream().filter(bucket -> bucket.position() >= 0).count();
    }

    private static int open(List<BucketSnapshot> buckets) {
        return buckets.stream()
                .mapToInt(bucket -> bucket.inUse() + bucket.idle() + BucketReading.count(bucket.slots(), State.CLOSING))
                .sum();
    }
}
