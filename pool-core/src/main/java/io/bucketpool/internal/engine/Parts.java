package io.bucketpool.internal.engine;

import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.cluster.ClusterNodes;
import io.bucketpool.internal.connections.Closer;
import io.bucketpool.internal.connections.Opener;
import io.bucketpool.internal.connections.SlotWatchdog;
import io.bucketpool.internal.control.Roster;
import io.bucketpool.internal.fleet.FleetNeed;
import io.bucketpool.internal.fleet.SharedLimit;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.lending.Validator;
import io.bucketpool.internal.nodes.Nodes;
import io.bucketpool.internal.nodes.OneNode;
import io.bucketpool.internal.recording.Keeper;
import io.bucketpool.internal.recording.Recorder;
import io.bucketpool.internal.report.Snapshots;
import io.bucketpool.internal.sizing.Growth;
import io.bucketpool.internal.sizing.Overflow;
import io.bucketpool.internal.sizing.ReclaimVerdicts;
import io.bucketpool.internal.sizing.Spread;
import io.bucketpool.internal.sizing.Sweeper;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.tuning.ClusterFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of one pool, put together. Each is given only those below it that it works with. */
final class Parts<C> {
    final PoolContext<C> pool;
    final PoolLock lock;
    final Dispatcher<C> dispatcher;
    final Lender<C> lender;
    final Roster roster;
    final Buckets<C> buckets;
    final Reservations reservations;
    final FleetNeed need;
    final SharedLimit shared;
    final Capacity<C> capacity;
    final Nodes nodes;
    final Closer<C> closer;
    final Opener<C> opener;
    final SlotWatchdog<C> watchdog;
    final Growth<C> growth;
    final Overflow<C> overflow;
    final Sweeper<C> sweeper;
    final ReclaimVerdicts<C> verdicts;
    final Snapshots<C> snapshots;
    final Keeper history;
    final Recorder<C> recorder;

    Parts(PoolContext<C> pool, @Nullable ClusterFile clusterFile) {
        this.pool = pool;
        lock = new PoolLock(pool.scheduler);
        dispatcher = new Dispatcher<>(pool);
        Validator<C> validator = new Validator<>(pool, dispatcher);
        lender = new Lender<>(pool, dispatcher, validator);
        reservations = new Reservations(pool);
        buckets = new Buckets<>(pool);
        roster = new Roster(pool, dispatcher, buckets, reservations);
        ConnectionLimit limit = new ConnectionLimit(pool, buckets, reservations);
        need = new FleetNeed(roster, buckets, dispatcher, limit, reservations);
        shared = new SharedLimit(pool, buckets, reservations, need);
        capacity = new Capacity<>(pool, buckets, reservations, List.of(limit, shared));
        nodes = pool.cluster.hasNodes()
                ? new ClusterNodes<>(pool, roster, buckets, limit, need, clusterFile)
                : new OneNode(pool, roster.all().get(0), buckets, limit, need);
        Lookout<C> lookout =
                pool.database == null ? null : pool.database.lookout().orElse(null);
        closer = new Closer<>(pool, buckets, lookout);
        opener = new Opener<>(pool, buckets, roster, nodes, capacity, closer);
        watchdog = new SlotWatchdog<>(pool, buckets, validator, lookout);

        growth = new Growth<>(
                pool, buckets, capacity, opener, dispatcher, new Spread<>(buckets, roster, nodes, capacity));
        overflow = new Overflow<>(pool, buckets, capacity);
        sweeper = new Sweeper<>(pool, buckets, dispatcher);
        verdicts = new ReclaimVerdicts<>(buckets, sweeper);
        snapshots = new Snapshots<>(pool, lock, dispatcher, verdicts, nodes, shared);
        history = new Keeper(pool.shownName, pool.scheduler, pool.events);
        recorder = new Recorder<>(pool, buckets, dispatcher, snapshots, history);
    }
}
