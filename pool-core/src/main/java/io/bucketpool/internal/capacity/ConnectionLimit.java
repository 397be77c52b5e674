package io.bucketpool.internal.capacity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.spi.Ceiling;

/** Keeps everything that is open, opening or closing within {@code connectionLimit}. */
public final class ConnectionLimit implements Limit {
    private final PoolContext<?> pool;
    private final Buckets<?> buckets;
    private final Reservations reservations;

    public ConnectionLimit(PoolContext<?> pool, Buckets<?> buckets, Reservations reservations) {
        this.pool = pool;
        this.buckets = buckets;
        this.reservations = reservations;
    }

    @Override
    public Setting setting() {
        return Setting.CONNECTION_LIMIT;
    }

    @Override
    public int allows(PoolSettings settings) {
        int limit = (Integer) settings.get(setting());
        return limit == 0 ? NONE : Math.max(0, limit - pool.reserved.inAll(settings));
    }

    @Override
    public String advice(PoolSettings settings, int wanted) {
        int kept = pool.reserved.inAll(settings);
        return "connectionLimit from " + settings.get(setting()) + " to " + (wanted + kept)
                + (kept == 0 ? "" : ", of which the pool keeps " + kept + " for itself");
    }

    @Override
    @GuardedBy(HELD)
    public int room(long now) {
        return allowance() - spent();
    }

    @Override
    @GuardedBy(HELD)
    public int allowsAtBest(long now) {
        return allows(buckets.settings().values());
    }

    @Override
    @GuardedBy(HELD)
    public boolean admits(Reservation reservation, long now) {
        return besideControls() - spent()
                > reservations.stream().filter(Reservation::isAdmitted).count();
    }

    @Override
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void enforce(long now) {
        if (room(now) < 0) {
            Surplus.shed(buckets, node -> !node.writtenOff, allowance(), now);
        }
    }

    @Override
    public boolean followsDemand() {
        return false;
    }

    /** Connections that are closing or in reclaimed buckets count too, so this can be reached below the ceiling. */
    @Override
    @GuardedBy(HELD)
    public Ceiling lower(Ceiling ceiling, int filled, long now) {
        return room(now) <= 0 && filled < buckets.settings().values().effectiveMaxPoolSize()
                ? ceiling.heldTo(filled, "connectionLimit " + buckets.settings().count(setting()) + " is reached")
                : ceiling;
    }

    /** What the buckets may have with no reservation. A permit that was given up for a moment might never come back. */
    @GuardedBy(HELD)
    public int usualAllowance() {
        return Math.max(0, besideControls() - pool.reserved.forRecovery());
    }

    /** What the buckets may have. */
    @GuardedBy(HELD)
    private int allowance() {
        return Math.max(0, besideControls() - Math.max(pool.reserved.forRecovery(), reservations.size()));
    }

    @GuardedBy(HELD)
    private int besideControls() {
        int limit = buckets.settings().count(setting());
        return limit == 0
                ? NONE
                : limit - pool.reserved.forControl(buckets.settings().values());
    }

    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private int spent() {
        return buckets.nodes.stream()
                .mapToInt(node -> node.writtenOff ? 0 : node.connections)
                .sum();
    }
}
