package io.bucketpool.internal.sizing;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.admission.Stall;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gets nested borrowers going when they have stalled. It lends past {@code maxPoolSize}, by setting aside a connection that
 * a waiter holds: that one closes on return, and its slot is filled like any other. Where a hard limit forbids
 * that, it ends a true deadlock by failing one borrower.
 */
public final class Overflow<C> implements Guarded {
    private static final int MOST_PAST_MAXIMUM = 2;

    /** Time for a fleet to hear of a waiter, and for another member to give up a connection. */
    private static final long FLEET_GRANTS_WITHIN = SECONDS.toNanos(3);

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Capacity<C> capacity;

    /** Counted apart from other connections that are on their way out, as after a lower maximum. */
    @GuardedBy(HELD)
    private final List<Slot<?>> setAside = new ArrayList<>();

    /** A fleet's time to grant runs only while it can be asked, and while nothing else could end a stall. */
    @GuardedBy(HELD)
    private long fleetHasUntil = Long.MIN_VALUE;

    public Overflow(PoolContext<C> pool, Buckets<C> buckets, Capacity<C> capacity) {
        this.pool = pool;
        this.buckets = buckets;
        this.capacity = capacity;
    }

    @GuardedBy(HELD)
    public void relieve(long now) {
        setAside.removeIf(slot -> !slot.hasLiveConnection() || !SlotWord.isReclaimed(slot.word()));
        if (pool.admission.stall(now) == null || buckets.mode() != Layout.Mode.RUNNING) {
            return;
        }
        boolean mayGetAnother = mayGetAnother(now);
        boolean usedUp = capacity.isUsedUpBy(count(buckets.slots()), now);
        if (mayGetAnother || !usedUp) {
            fleetHasUntil = now + FLEET_GRANTS_WITHIN;
        }
        if (mayGetAnother) {
            return;
        }
        // Asked again, since a borrower may have taken over a connection before its slot was read.
        Stall stall = pool.admission.stall(now);
        if (stall != null) {
            relieve(stall, usedUp, now);
        }
    }

    @GuardedBy(HELD)
    private void relieve(Stall stall, boolean usedUp, long now) {
        int lent = count(buckets.slots());
        boolean limited = !isAtMaximum() || !capacity.limitsAllow(lent + 1);
        if (!limited
                && maximum() > 1
                && setAside.size() < MOST_PAST_MAXIMUM
                && !stall.held().isEmpty()) {
            setAside.add(stall.held().get(0));
            buckets.setAside(stall.held().get(0));
            pool.events.publishUnlessRecent(
                    PoolEvent.Kind.NESTED_BORROW,
                    () ->
                            "Nested borrows have stalled, so a connection is lent past maxPoolSize until one is returned");
        } else if (limited && usedUp && stall.stuck() >= lent && hasWaitedForTheFleet(stall, now)) {
            pool.admission.refuse(
                    stall.last(),
                    "it is a deadlock: every connection is held by a thread that waits for another, and " + limit());
        }
    }

    /** Whether a connection could come without any return. Connects that fail are tried again. */
    @GuardedBy(HELD)
    private boolean mayGetAnother(long now) {
        return pool.connectFailure != null
                || buckets.slots().stream().anyMatch(Overflow::isOnItsWay)
                || (!isAtMaximum() && capacity.room(now) > 0);
    }

    @GuardedBy(HELD)
    private boolean isAtMaximum() {
        return count(buckets.slots()) - count(buckets.reclaimedSlots()) >= maximum();
    }

    @GuardedBy(HELD)
    private int maximum() {
        return buckets.settings().values().effectiveMaxPoolSize();
    }

    private static int count(List<? extends Slot<?>> slots) {
        return (int) slots.stream().filter(Slot::hasLiveConnection).count();
    }

    /** Whether its connection, or the next in its place, can come to a waiter with no return. */
    private static boolean isOnItsWay(Slot<?> slot) {
        long word = slot.word();
        return SlotWord.state(word) == SlotWord.LENT ? !slot.isStamped(word) : SlotWord.state(word) != SlotWord.EMPTY;
    }

    @GuardedBy(HELD)
    private boolean hasWaitedForTheFleet(Stall stall, long now) {
        return !buckets.settings().isOn(Setting.SHARED_LIMIT)
                || (stall.lasted() >= FLEET_GRANTS_WITHIN && now >= fleetHasUntil);
    }

    @GuardedBy(HELD)
    private String limit() {
        LiveSettings settings = buckets.settings();
        List<String> limits = Stream.of(Setting.CONNECTION_LIMIT, Setting.SHARED_LIMIT)
                .filter(settings::isOn)
                .map(Setting::key)
                .toList();
        return (limits.isEmpty() ? "the pool" : String.join(" or ", limits)) + " allows no more";
    }
}
