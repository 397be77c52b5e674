package io.bucketpool.internal.nodes;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.control.WatchPlan;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.fleet.FleetNeed;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one server of a pool without {@code nodes}. It always serves, and is watched only for the sake of a shared limit. */
public final class OneNode implements Nodes {
    private final PoolContext<?> pool;
    private final WatchedNode only;
    private final Buckets<?> buckets;
    private final ConnectionLimit limit;
    private final FleetNeed fleet;

    @GuardedBy(HELD)
    private boolean abandoned;

    public OneNode(PoolContext<?> pool, WatchedNode only, Buckets<?> buckets, ConnectionLimit limit, FleetNeed fleet) {
        this.pool = pool;
        this.only = only;
        this.buckets = buckets;
        this.limit = limit;
        this.fleet = fleet;
    }

    @Override
    @GuardedBy(HELD)
    public void follow(long now) {
        if (only.watch.collect(now)) {
            // The server has stepped down, so the URL may soon lead to another.
            only.watch.renew();
        }
        only.watch.vouch();
    }

    /** The permits are what matters, so the server is seldom asked what it is. */
    @Override
    @GuardedBy(HELD)
    public long watch(long now) {
        Need need = need(now);
        if (need == null) {
            only.watch.stop();
            return Scheduler.NEVER;
        }
        WatchPlan plan = new WatchPlan(fleet.period(only, need), Control.PATIENCE.toNanos(), false, false, need);
        return only.watch.visitIfDue(plan, limit, now);
    }

    @Override
    @GuardedBy(HELD)
    public boolean isWatching() {
        return need(pool.scheduler.nanos()) != null || !only.watch.isStopped();
    }

    @Override
    @GuardedBy(HELD)
    public void abandon() {
        abandoned = true;
    }

    @Override
    public boolean takesConnects(PoolNode node) {
        return true;
    }

    @Override
    public boolean admits(PoolNode node, NodeReport reached) {
        return true;
    }

    @Override
    public boolean isForWrites(PoolNode node) {
        return false;
    }

    @Override
    @GuardedBy(HELD)
    public @Nullable Throwable connectFailure() {
        return only.gate.failure;
    }

    /** That shows just as well as a bucket's connect that the server is back. */
    @Override
    @GuardedBy(HELD)
    public void loginWorked() {
        only.gate.succeeded();
    }

    @Override
    public void check(PoolSettings settings) {}

    @Override
    public Named named(String name) {
        throw new IllegalArgumentException(
                "Pool " + pool.shownName + " has no node " + SafeText.value(name) + ", since nodes is not set");
    }

    @Override
    public List<NodeReading> read() {
        return List.of();
    }

    @Override
    public String problem() {
        return "";
    }

    @Override
    public boolean needsPrimary() {
        return false;
    }

    /** The control connection is the last to go, since it holds the permits. */
    @GuardedBy(HELD)
    private @Nullable Need need(long now) {
        return !abandoned && (buckets.mode() == Layout.Mode.RUNNING || only.connections > 0)
                ? fleet.on(only, now)
                : null;
    }
}
