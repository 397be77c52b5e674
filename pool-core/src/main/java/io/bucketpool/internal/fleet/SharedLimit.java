package io.bucketpool.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Peak;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.capacity.ConnectionBudget;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Layout;
import java.lang.System.Logger.Level;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The engine's side of {@code sharedLimit}. It works out what the pool needs, and turns what is granted into a ceiling for
 * {@link ConnectionBudget}. The pool's connections are closed before their permits go, and opened only after they have come.
 */
public final class SharedLimit<C> {
    /** A database ends a session a moment after its client has closed it. The permit is kept for that moment. */
    private static final long LINGER = MILLISECONDS.toNanos(100);

    /** A bucket that has had no use for this long is given up to a member that wants it. */
    private static final long QUIET = SECONDS.toNanos(1);

    /** Within the buckets that are in use, a peak is remembered for this long, so that ragged load trades nothing. */
    private static final long PEAK_LASTS = SECONDS.toNanos(5);

    /** How long a member that has vanished is expected back. Only time in which this pool sees the fleet counts. */
    private static final long ABSENCE = SECONDS.toNanos(10);

    private final PoolContext<C> pool;
    private final String name;
    private final Buckets<C> buckets;
    private final Lender<C> lender;
    private final Peak demand = new Peak();
    private final Peak open = new Peak();
    private final Peak members = new Peak();

    @GuardedBy(PoolLock.HELD)
    private int membersLastSeen;

    /** The connections aside that are open or asked for. They need permits like any other. */
    @GuardedBy(PoolLock.HELD)
    private int asides;

    public SharedLimit(PoolContext<C> pool, Buckets<C> buckets, Lender<C> lender) {
        this.pool = pool;
        this.name = pool.database == null ? "" : pool.database.fleetName();
        this.buckets = buckets;
        this.lender = lender;
    }

    @GuardedBy(PoolLock.HELD)
    public boolean isOn() {
        return buckets.settings().isOn(Setting.SHARED_LIMIT);
    }

    /** The node that keeps the count, if there is one. */
    @GuardedBy(PoolLock.HELD)
    public @Nullable PoolNode keeper() {
        for (PoolNode node : buckets.nodes) {
            if (node.serving) {
                return node;
            }
        }
        return null;
    }

    /** For the start of a round, when the connections that have closed since the last are still counted. */
    @GuardedBy(PoolLock.HELD)
    public void observe(int claimedAside, long now) {
        PoolNode keeper = keeper();
        if (isOn() && keeper != null) {
            open.record(keeper.connections + Math.max(asides, claimedAside), now);
            demand.record(buckets.inUseOn(keeper) + lender.waiting(), now);
        }
        if (isOn()) {
            Grant grant = keeper == null ? null : keeper.watch.grant;
            membersLastSeen = grant == null ? membersLastSeen : grant.members();
            members.record(membersLastSeen, now);
        }
        asides = claimedAside;
    }

    /** How many connections the pool may have on its keeper. Nothing while that is in doubt: it then neither grows nor sheds. */
    @GuardedBy(PoolLock.HELD)
    public OptionalInt ceiling(long now) {
        PoolNode keeper = keeper();
        Grant grant = keeper == null || keeper.watch.health(now) != NodeView.Health.WELL ? null : keeper.watch.grant;
        return grant == null ? OptionalInt.empty() : OptionalInt.of(grant.ceiling());
    }

    /** What to ask of a node. One that no longer serves is asked only to cover the connections that are still there. */
    @GuardedBy(PoolLock.HELD)
    public @Nullable Need needOn(PoolNode node, int most, long now) {
        Grant grant = node.watch.grant;
        int limit = buckets.settings().count(Setting.SHARED_LIMIT);
        if (limit == 0 || (!node.serving && node.connections == 0)) {
            return null;
        }
        if (!node.serving) {
            return new Need(limit, 0, 0, 0, node.connections, 0);
        }
        boolean running = buckets.mode() == Layout.Mode.RUNNING;
        int largest = buckets.settings().values().effectiveMaxPoolSize();
        int least = buckets.settings().count(Setting.MIN_BUCKETS)
                * buckets.settings().count(Setting.BUCKET_SIZE);
        int floor = running ? Math.min(most, Math.min(largest, least)) : 0;
        int leaving = (int) buckets.reclaimedSlots().stream()
                .filter(slot -> slot.node.equals(node.node) && slot.hasLiveConnection())
                .count();
        int active = running ? Math.min(largest, busy(node, now)) : 0;
        int slots = buckets.activeSlotsOn(node).size();
        return new Need(
                limit,
                floor,
                Math.min(most, active + leaving) + asides,
                Math.min(most, Math.max(floor, Math.max(active, slots) + leaving)) + asides,
                Math.max(
                        Math.max(node.connections + asides, open.after(now - LINGER)),
                        grant == null ? 0 : grant.ceiling()),
                members.after(now - ABSENCE));
    }

    /** The time between visits: none if the pool needs more than it did, and little if it has permits to give back. */
    @GuardedBy(PoolLock.HELD)
    public long period(PoolNode node, Need need) {
        Grant grant = node.watch.grant;
        Need before = node.watch.asked;
        if (grant == null || before == null || before.limit() != need.limit() || before.floor() != need.floor()) {
            return 0;
        }
        if ((need.wish() > before.wish() && need.wish() > grant.ceiling())
                || (need.busy() > grant.ceiling() && before.busy() <= grant.ceiling())) {
            return 0;
        }
        if (grant.permits() > Math.max(grant.ceiling(), node.connections + asides)) {
            return LINGER;
        }
        return grant.period();
    }

    /** Tells operators, and borrowers who time out. */
    @GuardedBy(PoolLock.HELD)
    public void publish(int most, long now) {
        SharedLimitSnapshot before = pool.shared;
        SharedLimitSnapshot next = isOn() ? describe(most, now) : SharedLimitSnapshot.NONE;
        pool.shared = next;
        if (!next.problem().equals(before.problem()) && !pool.isClosed()) {
            if (next.problem().isEmpty()) {
                pool.events.log(Level.INFO, "sharedLimit is in order again");
            } else {
                pool.events.publish(PoolEvent.Kind.SHARED_LIMIT, "sharedLimit: " + next.problem());
            }
        }
    }

    @GuardedBy(PoolLock.HELD)
    private SharedLimitSnapshot describe(int most, long now) {
        PoolNode keeper = keeper();
        int own = buckets.settings().count(Setting.SHARED_LIMIT);
        Need need = keeper == null ? null : needOn(keeper, most, now);
        if (keeper == null || need == null) {
            return new SharedLimitSnapshot(name, own, 0, 0, 0, 0, false, "");
        }
        Grant grant = keeper.watch.grant;
        boolean answers = ceiling(now).isPresent();
        if (grant == null || !answers) {
            String trouble = keeper.watch.trouble(now);
            boolean lost = !trouble.isEmpty();
            return new SharedLimitSnapshot(
                    name,
                    own,
                    0,
                    0,
                    0,
                    0,
                    lost && need.busy() > keeper.connections,
                    lost ? "the control connection does not work, so the pool opens no connection: " + trouble : "");
        }
        String dispute = grant.limit() < own
                ? "this member has " + own + " and another has " + grant.limit() + ", and the lowest holds"
                : "another member has more than this one's " + own + ", and the lowest holds";
        return new SharedLimitSnapshot(
                name,
                grant.limit(),
                grant.floor(),
                grant.ceiling(),
                grant.fleetUse(),
                grant.members(),
                need.busy() > grant.ceiling(),
                grant.disputed() ? dispute : "");
    }

    /** A member that is used at all keeps one connection, or each of its borrowers would wait for the fleet. */
    @GuardedBy(PoolLock.HELD)
    private int busy(PoolNode node, long now) {
        int size = buckets.settings().count(Setting.BUCKET_SIZE);
        int bucketsInUse = (peakAfter(node, now - QUIET) + size - 1) / size;
        return Math.min(peakAfter(node, now - PEAK_LASTS), Math.max(1, bucketsInUse * size));
    }

    @GuardedBy(PoolLock.HELD)
    private int peakAfter(PoolNode node, long time) {
        return Math.max(demand.after(time), node.usage.peakAfter(time));
    }
}
