package io.bucketpool.internal.capacity;

import static java.util.Comparator.comparingInt;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Ceiling;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/**
 * The one answer to "how many connections may this pool have, and why?": {@code maxPoolSize}, lowered by each {@link
 * Limit}. Growth asks here for room. Messages, snapshots and metrics read the {@link Ceiling} that each round publishes.
 */
public final class Capacity<C> implements Guarded {
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Reservations reservations;
    private final List<Limit> limits;

    public Capacity(PoolContext<C> pool, Buckets<C> buckets, Reservations reservations, List<Limit> limits) {
        this.pool = pool;
        this.buckets = buckets;
        this.reservations = reservations;
        this.limits = limits;
    }

    /** The ceiling under these settings, which need not be those in force. Any thread may ask. */
    public Ceiling ceiling(PoolSettings settings) {
        int wanted = settings.count(Setting.MAX_POOL_SIZE);
        int most = settings.effectiveMaxPoolSize();
        Setting limitedBy = Setting.MAX_POOL_SIZE;
        StringJoiner advice = new StringJoiner(", and ", "To reach " + wanted + ", raise ", ".").setEmptyValue("");
        for (Limit limit : limits) {
            int allowed = limit.allows(settings);
            if (allowed < wanted) {
                advice.add(limit.advice(settings, wanted));
            }
            if (allowed < most) {
                most = allowed;
                limitedBy = limit.setting();
            }
        }
        return new Ceiling(most, limitedBy, advice.toString());
    }

    /** Tells borrowers and operators the ceiling of this moment. */
    @GuardedBy(HELD)
    public void publish(long now) {
        Ceiling ceiling = ceiling(buckets.settings().values());
        int filled = 0;
        for (Bucket<C> bucket : buckets.active) {
            filled += bucket.slots.size() - bucket.count(SlotWord.EMPTY);
        }
        for (Limit limit : limits) {
            ceiling = limit.lower(ceiling, filled, now);
        }
        pool.ceiling = ceiling;
    }

    /** How many more connects may start. */
    @GuardedBy(HELD)
    public int room(long now) {
        int room = Limit.NONE;
        for (Limit limit : limits) {
            room = Math.min(room, limit.room(now));
        }
        return room;
    }

    /** Whether the limits would let the pool have so many connections, if {@code maxPoolSize} did. */
    @GuardedBy(HELD)
    public boolean limitsAllow(int connections) {
        PoolSettings settings = buckets.settings().values();
        return limits.stream().allMatch(limit -> limit.allows(settings) >= connections);
    }

    /**
     * Whether so many lent connections use up a limit by themselves. Having no {@link #room} does not show that, since an overdue
     * connect takes some for a while, and a fleet that cannot be asked gives none.
     */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public boolean isUsedUpBy(int lent, long now) {
        return limits.stream().anyMatch(limit -> limit.allowsAtBest(now) <= lent);
    }

    /** How many more buckets {@code maxPoolSize} allows. */
    @GuardedBy(HELD)
    public int bucketsLeft() {
        return buckets.settings().count(Setting.BUCKET_COUNT) - buckets.active.size();
    }

    /** How many of those could be given connections, after the empty slots that are there already. */
    @GuardedBy(HELD)
    public int bucketsThatFit(int emptySlots, long now) {
        double fillable = ((double) room(now) - emptySlots) / buckets.settings().count(Setting.BUCKET_SIZE);
        return Math.min(bucketsLeft(), (int) Math.ceil(fillable));
    }

    /** Whether a waiter could get the pool more connections. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public boolean mayRise() {
        return bucketsLeft() > 0 || limits.stream().anyMatch(Limit::followsDemand);
    }

    /** Reclaims the buckets that are over {@code maxPoolSize}, each from the node that has most. A closed pool may have none. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void reclaimOverMaximum() {
        if (buckets.mode() == Layout.Mode.CLOSED) {
            buckets.reclaimAll("the pool is closing");
        }
        while (bucketsLeft() < 0) {
            List<Bucket<C>> most = Collections.max(
                    buckets.nodes.stream().map(buckets::activeOn).toList(), comparingInt(List::size));
            buckets.reclaim(most.get(most.size() - 1), "it is over the maximum");
        }
        buckets.fitSizes();
    }

    /** Has the connections closed that are over a limit, or in the way of a reservation. */
    @GuardedBy(HELD)
    public void enforceLimits(long now) {
        reservations.tend();
        for (Limit limit : limits) {
            limit.enforce(now);
        }
    }

    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void admitReservations(long now) {
        reservations.stream()
                .filter(reservation -> !reservation.admitted)
                .forEach(reservation -> limits.stream()
                        .filter(limit -> !limit.admits(reservation, now))
                        .findFirst()
                        .ifPresentOrElse(
                                limit -> reservation.waitsFor = limit.setting(), () -> reservation.admitted = true));
    }
}
