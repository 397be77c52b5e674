package io.bucketpool.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.capacity.Limit;
import io.bucketpool.internal.capacity.Reservation;
import io.bucketpool.internal.capacity.Reservation.Permit;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.capacity.Surplus;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.spi.Health;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pool within what its fleet grants. The pool's connections are closed before their permits go, and opened only after
 * they have come.
 */
public final class SharedLimit implements Limit {
    /** How long a connection outside the buckets waits for a permit, before it goes without. */
    private static final long RESERVATION_WAITS = SECONDS.toNanos(3);

    /** How long it waits for a free permit, before it takes that of a connection for lending. */
    private static final long RESERVATION_ASKS = MILLISECONDS.toNanos(200);

    private final PoolContext<?> pool;
    private final String name;
    private final Buckets<?> buckets;
    private final Reservations reservations;
    private final FleetNeed fleet;

    private volatile SharedLimitSnapshot published = SharedLimitSnapshot.NONE;

    public SharedLimit(PoolContext<?> pool, Buckets<?> buckets, Reservations reservations, FleetNeed fleet) {
        this.pool = pool;
        this.name = pool.database == null ? "" : pool.database.fleetName();
        this.buckets = buckets;
        this.reservations = reservations;
        this.fleet = fleet;
    }

    /** As of the last round. */
    public SharedLimitSnapshot snapshot() {
        return published;
    }

    @Override
    public Setting setting() {
        return Setting.SHARED_LIMIT;
    }

    /** A fleet obeys the lowest limit that any member has. */
    @Override
    public int allows(PoolSettings settings) {
        int own = (Integer) settings.get(setting());
        int inForce = published.limit();
        boolean anotherIsLower = inForce > 0 && inForce < pool.settings().count(setting());
        return own == 0 ? NONE : anotherIsLower ? Math.min(own, inForce) : own;
    }

    @Override
    public String advice(PoolSettings settings, int wanted) {
        return "sharedLimit from " + allows(settings) + " to at least " + wanted + " on every member";
    }

    @Override
    @GuardedBy(HELD)
    public int room(long now) {
        return roomBeside(reservations.withPermits().count());
    }

    @Override
    @GuardedBy(HELD)
    public int allowsAtBest(long now) {
        Grant grant = grant(now);
        return grant == null ? NONE : grant.ceiling();
    }

    /** The fleet's connections may all be waiting for the locks of the very branch that recovery has come to finish. */
    @Override
    @GuardedBy(HELD)
    public boolean admits(Reservation reservation, long now) {
        long admitted =
                reservations.withPermits().filter(Reservation::isAdmitted).count();
        if (reservation.permit == Permit.NONE || roomBeside(admitted) > 0) {
            return true;
        }
        WatchedNode keeper = fleet.keeper();
        boolean waited = now - reservation.since >= RESERVATION_WAITS;
        if (reservation.permit == Permit.NEEDED) {
            // With no keeper, this login may be what finds one.
            // With no connection, the pool has no permit to free for it.
            return keeper == null || (keeper.connections == 0 && waited);
        }
        return (waited || keeper == null || hasNoControl(keeper, now))
                && reservations.stream().noneMatch(other -> other.isAdmitted() && other.permit == Permit.WANTED);
    }

    @Override
    @GuardedBy(HELD)
    public void enforce(long now) {
        Grant grant = grant(now);
        if (grant != null) {
            long pressing = reservations
                    .withPermits()
                    .filter(each -> each.isAdmitted() || now - each.since >= RESERVATION_ASKS)
                    .count();
            keepWithin(buckets, (int) Math.max(0, grant.ceiling() - pressing), now);
        }
    }

    @Override
    @GuardedBy(HELD)
    public boolean followsDemand() {
        return fleet.isOn();
    }

    @Override
    public Ceiling lower(Ceiling ceiling, int filled, long now) {
        SharedLimitSnapshot shared = published;
        return !shared.holdsBack()
                ? ceiling
                : ceiling.heldTo(
                        Math.max(shared.granted(), filled),
                        "sharedLimit " + shared.limit() + " holds the pool back, with " + shared.granted()
                                + " granted to this member and " + shared.fleetUse() + " to the whole fleet"
                                + (shared.problem().isEmpty() ? "" : "; " + shared.problem()));
    }

    /** Tells operators where the pool stands in its fleet. */
    @GuardedBy(HELD)
    public void publish(long now) {
        SharedLimitSnapshot before = published;
        SharedLimitSnapshot next = fleet.isOn() ? describe(now) : SharedLimitSnapshot.NONE;
        published = next;
        if (!next.problem().equals(before.problem()) && !pool.isClosed()) {
            if (next.problem().isEmpty()) {
                pool.events.log(Level.INFO, "sharedLimit is in order again");
            } else {
                pool.events.publish(PoolEvent.Kind.SHARED_LIMIT, "sharedLimit: " + next.problem());
            }
        }
    }

    @GuardedBy(HELD)
    private SharedLimitSnapshot describe(long now) {
        WatchedNode keeper = fleet.keeper();
        int own = buckets.settings().count(Setting.SHARED_LIMIT);
        Need need = keeper == null ? null : fleet.on(keeper, now);
        if (keeper == null || need == null) {
            return new SharedLimitSnapshot(name, own, 0, 0, 0, 0, false, "");
        }
        Grant grant = grant(now);
        if (grant == null) {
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

    /** Null while it is in doubt, when the pool neither grows nor sheds, and for a pool that is in no fleet. */
    @GuardedBy(HELD)
    private @Nullable Grant grant(long now) {
        WatchedNode keeper = fleet.isOn() ? fleet.keeper() : null;
        return keeper == null || keeper.watch.health(now) != Health.WELL ? null : keeper.watch.grant;
    }

    /** It reads the clock afresh, since the grant may have been lost in a pause of this JVM since the round began. */
    @GuardedBy(HELD)
    private int roomBeside(long unpooled) {
        if (!fleet.isOn()) {
            return NONE;
        }
        WatchedNode keeper = fleet.keeper();
        Grant grant = grant(pool.scheduler.nanos());
        return keeper == null || grant == null ? 0 : grant.ceiling() - (int) unpooled - keeper.connections;
    }

    /** One connection outside the buckets may then take its place, or a changed password could never be tested and adopted. */
    @GuardedBy(HELD)
    private boolean hasNoControl(WatchedNode keeper, long now) {
        return keeper.watch.health(now) == Health.DOWN
                || (buckets.mode() != Layout.Mode.RUNNING && keeper.watch.isStopped());
    }

    /** Sheds what is over the pool's share, and reclaims the buckets that this leaves empty. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private static <C> void keepWithin(Buckets<C> buckets, int share, long now) {
        Surplus.shed(buckets, node -> node.serving, share, now);
        int size = buckets.settings().count(Setting.BUCKET_SIZE);
        int needed = Math.max((share + size - 1) / size, buckets.settings().count(Setting.MIN_BUCKETS));
        for (int position = buckets.active.size() - 1; position >= 0 && buckets.active.size() > needed; position--) {
            Bucket<C> bucket = buckets.active.get(position);
            if (!bucket.pinned && bucket.isEmpty()) {
                buckets.reclaim(bucket, "its share of sharedLimit went to another member");
            }
        }
    }
}
