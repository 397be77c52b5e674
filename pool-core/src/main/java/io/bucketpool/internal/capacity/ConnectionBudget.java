package io.bucketpool.internal.capacity;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.fleet.SharedLimit;
import io.bucketpool.internal.judging.NodeView;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps everything that is open, opening or closing within {@code connectionLimit}, and within the pool's share of {@code sharedLimit}. */
public final class ConnectionBudget<C> {
    /** A connection that has been held for this long is the last to be asked for, since it may not come back soon. */
    private static final long SLOW_TO_RETURN = SECONDS.toNanos(1);

    /** How long a connection aside waits for a permit of a shared limit, before it goes without. */
    private static final long ASIDE_WAITS = SECONDS.toNanos(3);

    /** How long it waits for a free permit, before it takes that of a connection for lending. */
    private static final long ASIDE_ASKS = MILLISECONDS.toNanos(200);

    private final Scheduler scheduler;
    private final Buckets<C> buckets;
    private final SharedLimit<C> shared;
    private final ReservedConnections reserved;

    private final Queue<Claim> asides = new ConcurrentLinkedQueue<>();

    /** What a connection outside the buckets asks of a shared limit. */
    public enum Permit {
        /** It goes to a node that does not keep the count. */
        NONE,
        /** It goes without one in the end. */
        WANTED,
        NEEDED
    }

    /** Room for one connection outside the buckets. A round admits it, and its owner ends it. */
    public static final class Claim {
        final Permit permit;

        /** Runs in each round until the claim has ended. */
        final Runnable upkeep;

        final long since;

        public volatile boolean admitted;
        public volatile boolean ended;

        public Claim(Permit permit, Runnable upkeep, long since) {
            this.permit = permit;
            this.since = since;
            this.upkeep = upkeep;
        }
    }

    public ConnectionBudget(PoolContext<C> pool, Buckets<C> buckets, SharedLimit<C> shared) {
        this.scheduler = pool.scheduler;
        this.shared = shared;
        this.buckets = buckets;
        this.reserved = pool.reserved;
    }

    /** How many more connects may start. */
    @GuardedBy(PoolLock.HELD)
    public int room() {
        return Math.min(allowance() - spent(), sharedRoom(permitsAside()));
    }

    public int asides() {
        return asides.size();
    }

    /** How many of them count toward a shared limit. */
    public int permitsAside() {
        return (int) counted().count();
    }

    /** Whether one more connection would cost the buckets none under {@code connectionLimit}. */
    @GuardedBy(PoolLock.HELD)
    public boolean hasSpareRoom() {
        return allowance() > spent();
    }

    /** Claims room for a second control connection. */
    public Claim ask(boolean forAFleet, long now) {
        Claim room = new Claim(forAFleet ? Permit.NEEDED : Permit.NONE, () -> {}, now);
        claim(room);
        return room;
    }

    /** As {@link #ask}, for one that does not wait. */
    public Claim occupy(boolean forAFleet, long now) {
        Claim room = ask(forAFleet, now);
        room.admitted = true;
        return room;
    }

    /** Makes the buckets give up a connection, if that is what it takes. Any thread may call this. */
    public void claim(Claim aside) {
        asides.add(aside);
    }

    @GuardedBy(PoolLock.HELD)
    public void admitAsides(long now) {
        int free = limit()
                - spent()
                - (int) asides.stream().filter(aside -> aside.admitted).count();
        for (Claim aside : asides) {
            if (!aside.admitted && free > 0 && isPermitted(aside, now)) {
                aside.admitted = true;
                free--;
            }
        }
    }

    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public void enforce(long now) {
        asides.removeIf(aside -> aside.ended);
        asides.forEach(aside -> aside.upkeep.run());
        if (allowance() < spent()) {
            shed(node -> !node.isWrittenOff(), allowance(), now);
        }
        if (shared.isOn()) {
            int pressing = (int) counted()
                    .filter(aside -> aside.admitted || now - aside.since >= ASIDE_ASKS)
                    .count();
            shared.ceiling(now).ifPresent(ceiling -> keepWithin(Math.max(0, ceiling - pressing), now));
        }
    }

    /** As {@link #allowance}, with nothing aside. A permit that was given up for a moment might never come back. */
    @GuardedBy(PoolLock.HELD)
    public int usualAllowance() {
        return Math.max(0, limit() - reserved.forRecovery());
    }

    /** What the buckets may have under {@code connectionLimit}. */
    @GuardedBy(PoolLock.HELD)
    private int allowance() {
        return Math.max(0, limit() - Math.max(reserved.forRecovery(), asides.size()));
    }

    /** Sheds what is over the pool's share, and reclaims the buckets that this leaves empty. */
    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private void keepWithin(int share, long now) {
        shed(node -> node.serving, share, now);
        int size = buckets.settings().count(Setting.BUCKET_SIZE);
        int needed = Math.max((share + size - 1) / size, buckets.settings().count(Setting.MIN_BUCKETS));
        for (int position = buckets.active.size() - 1; position >= 0 && buckets.active.size() > needed; position--) {
            Bucket<C> bucket = buckets.active.get(position);
            if (!bucket.pinned && bucket.count(SlotWord.EMPTY) == bucket.slots.size()) {
                buckets.reclaim(bucket, "its share of sharedLimit went to another member");
            }
        }
    }

    /** From the top: idle connections now, and busy ones on return. */
    @GuardedBy(PoolLock.HELD)
    private void shed(Predicate<PoolNode> counted, int allowed, long now) {
        List<BucketSlot<C>> slots = buckets.slots().stream()
                .filter(slot -> slot.hasLiveConnection() && counted.test(buckets.nodes.get(slot.node.index)))
                .toList();
        long excess = (long) slots.size() - allowed;
        for (int i = slots.size() - 1; i >= 0 && excess > 0; i--) {
            excess -= slots.get(i).retireIfIdle(CloseReason.SURPLUS) ? 1 : 0;
        }
        if (excess <= 0) {
            return;
        }
        List<BucketSlot<C>> slow = slots.stream()
                .filter(slot -> isStaying(slot) && isSlowToReturn(slot, now))
                .toList();
        List<BucketSlot<C>> quick = slots.stream()
                .filter(slot -> isStaying(slot) && !isSlowToReturn(slot, now))
                .toList();
        // One that was asked for and has not come back is no use to those who wait, so a quick one goes in its place.
        long stuck = slots.stream()
                .filter(slot -> SlotWord.isLeaving(slot.word()) && isSlowToReturn(slot, now))
                .count();
        Stream.concat(slow.stream().skip(allowed), quick.stream().skip(Math.max(0, allowed - slow.size() - stuck)))
                .forEach(slot -> slot.retire(CloseReason.SURPLUS));
    }

    private Stream<Claim> counted() {
        return asides.stream().filter(aside -> aside.permit != Permit.NONE);
    }

    private static boolean isStaying(BucketSlot<?> slot) {
        return slot.hasLiveConnection() && !SlotWord.isLeaving(slot.word());
    }

    private static boolean isSlowToReturn(BucketSlot<?> slot, long now) {
        long word = slot.word();
        return SlotWord.isBusy(word) && now - slot.lentAt(word, now) >= SLOW_TO_RETURN;
    }

    /** The fleet's connections may all be waiting for the locks of the very branch that recovery has come to finish. */
    @GuardedBy(PoolLock.HELD)
    private boolean isPermitted(Claim aside, long now) {
        if (aside.permit == Permit.NONE
                || sharedRoom((int) counted().filter(other -> other.admitted).count()) > 0) {
            return true;
        }
        if (aside.permit == Permit.NEEDED) {
            // With no keeper, this login may be what finds one. With no connection, the pool has no permit to free for
            // it.
            PoolNode keeper = shared.keeper();
            return keeper == null || (keeper.connections == 0 && now - aside.since >= ASIDE_WAITS);
        }
        return (now - aside.since >= ASIDE_WAITS || hasNoControl())
                && asides.stream().noneMatch(other -> other.admitted && other.permit == Permit.WANTED);
    }

    @GuardedBy(PoolLock.HELD)
    private int sharedRoom(int aside) {
        if (!shared.isOn()) {
            return Integer.MAX_VALUE;
        }
        PoolNode keeper = shared.keeper();
        OptionalInt ceiling = shared.ceiling(scheduler.nanos());
        return keeper == null || ceiling.isEmpty() ? 0 : ceiling.getAsInt() - aside - keeper.connections;
    }

    /** One connection aside may then take its place, or a changed password could never be tested and adopted. */
    @GuardedBy(PoolLock.HELD)
    private boolean hasNoControl() {
        PoolNode keeper = shared.keeper();
        return shared.isOn()
                && (keeper == null
                        || keeper.watch.health(scheduler.nanos()) == NodeView.Health.DOWN
                        || (buckets.mode() != Layout.Mode.RUNNING && keeper.watch.isStopped()));
    }

    @GuardedBy(PoolLock.HELD)
    private int limit() {
        int limit = buckets.settings().count(Setting.CONNECTION_LIMIT);
        return limit == 0 ? Integer.MAX_VALUE : limit - reserved.controls(shared.isOn());
    }

    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private int spent() {
        return buckets.nodes.stream()
                .mapToInt(node -> node.isWrittenOff() ? 0 : node.connections)
                .sum();
    }
}
