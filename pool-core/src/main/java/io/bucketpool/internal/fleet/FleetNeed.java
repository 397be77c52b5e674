package io.bucketpool.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.Peak;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.control.Roster;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Layout;
import org.jspecify.annotations.Nullable;

/** Works out what a pool asks of its fleet, and how soon. */
public final class FleetNeed implements Guarded {
    /** A database ends a session a moment after its client has closed it. The permit is kept for that moment. */
    private static final long LINGER = MILLISECONDS.toNanos(100);

    /** A bucket that has had no use for this long is given up to a member that wants it. */
    private static final long QUIET = SECONDS.toNanos(1);

    /** Within the buckets that are in use, a peak is remembered for this long, so that ragged load trades nothing. */
    private static final long PEAK_LASTS = SECONDS.toNanos(5);

    /** How long a member that has vanished is expected back. Only time in which this pool sees the fleet counts. */
    private static final long ABSENCE = SECONDS.toNanos(10);

    private final Roster roster;
    private final Buckets<?> buckets;
    private final Dispatcher<?> dispatcher;
    private final ConnectionLimit connectionLimit;
    private final Reservations reservations;
    private final Peak demand = new Peak();
    private final Peak open = new Peak();
    private final Peak members = new Peak();

    @GuardedBy(HELD)
    private int membersLastSeen;

    /** The connections outside the buckets that are open or asked for. They need permits like any other. */
    @GuardedBy(HELD)
    private int unpooled;

    public FleetNeed(
            Roster roster,
            Buckets<?> buckets,
            Dispatcher<?> dispatcher,
            ConnectionLimit connectionLimit,
            Reservations reservations) {
        this.roster = roster;
        this.buckets = buckets;
        this.dispatcher = dispatcher;
        this.connectionLimit = connectionLimit;
        this.reservations = reservations;
    }

    @GuardedBy(HELD)
    boolean isOn() {
        return buckets.settings().isOn(Setting.SHARED_LIMIT);
    }

    /** The node that keeps the count, if there is one. */
    @GuardedBy(HELD)
    @Nullable
    WatchedNode keeper() {
        for (WatchedNode node : roster.all()) {
            if (node.serving) {
                return node;
            }
        }
        return null;
    }

    /** For the start of a round, when the connections that have closed since the last are still counted. */
    @GuardedBy(HELD)
    public void observe(long now) {
        int reserved = (int) reservations.withPermits().count();
        if (isOn()) {
            WatchedNode keeper = keeper();
            if (keeper != null) {
                open.record(keeper.connections + Math.max(unpooled, reserved), now);
                demand.record(buckets.inUseOn(keeper) + dispatcher.waiting(), now);
                membersLastSeen = keeper.watch.grant == null ? membersLastSeen : keeper.watch.grant.members();
            }
            members.record(membersLastSeen, now);
        }
        unpooled = reserved;
    }

    /** What to ask of a node, or null if nothing. One that no longer serves is asked only to cover the connections that are still there. */
    @GuardedBy(HELD)
    public @Nullable Need on(WatchedNode node, long now) {
        Grant grant = node.watch.grant;
        int limit = buckets.settings().count(Setting.SHARED_LIMIT);
        if (limit == 0 || (!node.serving && node.connections == 0)) {
            return null;
        }
        if (!node.serving) {
            return new Need(limit, 0, 0, 0, node.connections, 0);
        }
        int most = connectionLimit.usualAllowance();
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
                Math.min(most, active + leaving) + unpooled,
                Math.min(most, Math.max(floor, Math.max(active, slots) + leaving)) + unpooled,
                Math.max(
                        Math.max(node.connections + unpooled, open.after(now - LINGER)),
                        grant == null ? 0 : grant.ceiling()),
                members.after(now - ABSENCE));
    }

    /** The time between visits: none if the pool needs more than it did, and little if it has permits to give back. */
    @GuardedBy(HELD)
    public long period(WatchedNode node, Need need) {
        Grant grant = node.watch.grant;
        Need before = node.watch.asked;
        if (grant == null || before == null || before.limit() != need.limit() || before.floor() != need.floor()) {
            return 0;
        }
        if ((need.wish() > before.wish() && need.wish() > grant.ceiling())
                || (need.busy() > grant.ceiling() && before.busy() <= grant.ceiling())) {
            return 0;
        }
        if (grant.permits() > Math.max(grant.ceiling(), node.connections + unpooled)) {
            return LINGER;
        }
        return grant.period();
    }

    /** A member that is used at all keeps one connection, or each of its borrowers would wait for the fleet. */
    @GuardedBy(HELD)
    private int busy(WatchedNode node, long now) {
        int size = buckets.settings().count(Setting.BUCKET_SIZE);
        int bucketsInUse = (peakAfter(node, now - QUIET) + size - 1) / size;
        return Math.min(peakAfter(node, now - PEAK_LASTS), Math.max(1, bucketsInUse * size));
    }

    @GuardedBy(HELD)
    private int peakAfter(WatchedNode node, long time) {
        return Math.max(demand.after(time), node.peak.after(time));
    }
}
