package io.bucketpool.internal.slot;

import io.bucketpool.Setting;
import io.bucketpool.internal.settings.LiveSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a borrow needs, as one immutable value: the settings and each node's active buckets in order.
 *
 * <p>A borrower may be working from an old layout. That is safe, because a slot's word has the last say.
 */
public final class Layout<C> {
    public enum Mode {
        RUNNING,
        SUSPENDED,
        CLOSED
    }

    /** More nanoseconds than a double can lose. */
    private static final double ROUNDING = 1_000;

    public final LiveSettings settings;
    public final Mode mode;
    public final NodeRow<C>[] rows;

    /** The bucket that every borrower tries first. There is none in a cluster. */
    public final @Nullable PublishedBucket<C> lowest;

    public final boolean tracesBorrows;
    public final boolean lendsWarm;

    private final double lifetime;
    private final long trustedFor;

    @SuppressWarnings({"unchecked", "rawtypes"})
    public Layout(LiveSettings settings, Mode mode, List<PublishedBucket.Source<C>> active) {
        this.settings = settings;
        this.mode = mode;
        Map<Integer, List<PublishedBucket.Source<C>>> byNode = new TreeMap<>();
        for (PublishedBucket.Source<C> bucket : active) {
            byNode.computeIfAbsent(bucket.node().number, first -> new ArrayList<>())
                    .add(bucket);
        }
        this.rows = byNode.values().stream().map(NodeRow::new).toArray(NodeRow[]::new);
        this.lowest = rows.length == 0 || rows[0].node.isNamed() ? null : rows[0].buckets[0];
        this.lendsWarm = settings.values().text(Setting.LENDING_ORDER).equals("warm");
        this.tracesBorrows = settings.isOn(Setting.LEAK_THRESHOLD_MILLIS);
        this.lifetime = settings.isOn(Setting.MAX_LIFETIME_MILLIS)
                ? (double) Math.max(LiveSettings.SHORTEST_LIFE, settings.nanos(Setting.MAX_LIFETIME_MILLIS))
                : Double.POSITIVE_INFINITY;
        // Not 0: by the coarse clock, a connection can seem to have been idle for less than no time.
        this.trustedFor = settings.isOn(Setting.VALIDATE_AFTER_IDLE_MILLIS)
                ? settings.nanos(Setting.VALIDATE_AFTER_IDLE_MILLIS)
                : Long.MIN_VALUE;
        // Last, since an error before this must leave the slots with the layout that is still in force.
        for (NodeRow<C> row : rows) {
            row.adoptSlots();
        }
    }

    public Stream<Slot<C>> slots() {
        return Arrays.stream(rows)
                .flatMap(row -> Arrays.stream(row.buckets))
                .flatMap(bucket -> Arrays.stream(bucket.slots));
    }

    /** A node in doubt lends only if all are in doubt, and one that has refused a write does not lend at all. */
    public boolean lendsFrom(Node node) {
        if (!node.isInDoubt()) {
            return true;
        }
        for (NodeRow<C> row : rows) {
            if (!row.node.equals(node) && !row.node.isInDoubt()) {
                return false;
            }
        }
        return !node.mayBeDemoted();
    }

    public boolean isExpired(Slot<C> slot, long now) {
        return (double) (now - slot.bornAt) >= lifetime * slot.jitter;
    }

    /** When {@link #isExpired} becomes true. Infinity is cast to the largest long, which stands for never. */
    public long expiresAt(Slot<C> slot) {
        return (long) (slot.bornAt + lifetime * slot.jitter + ROUNDING);
    }

    /** When an idle connection is next due for a check. */
    public long keepaliveAt(Slot<C> slot) {
        long period = settings.nanos(Setting.KEEPALIVE_MILLIS);
        return period == 0 ? Long.MAX_VALUE : slot.trustedAt + (long) ((double) period * slot.jitter);
    }

    public boolean isFresh(Slot<C> slot, long now) {
        return now - slot.trustedAt < trustedFor;
    }
}
