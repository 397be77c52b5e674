package io.bucketpool.internal.sizing;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.connections.Opener;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Decides when to add buckets.
 *
 * <p>Waiters with no supply in sight get one bucket at once. While it connects, the queue is watched. In a spike of
 * short requests, returns will empty the queue before another connect could finish, so nothing more is added. In a
 * surge of long ones they will not, and the buckets for all who remain are added together.
 *
 * <p>The slower the connects, the longer the watch: it then costs little, and spares a struggling database needless
 * logins.
 */
public final class Growth<C> implements Guarded {
    private static final long SHORTEST_WATCH = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int WATCHES_IN_A_CONNECT = 8;

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Capacity<C> capacity;
    private final Opener<C> opener;
    private final Dispatcher<C> dispatcher;
    private final Spread<C> spread;

    @GuardedBy(HELD)
    private long watchedSince = Scheduler.NEVER;

    @GuardedBy(HELD)
    private long servedBefore;

    public Growth(
            PoolContext<C> pool,
            Buckets<C> buckets,
            Capacity<C> capacity,
            Opener<C> opener,
            Dispatcher<C> dispatcher,
            Spread<C> spread) {
        this.pool = pool;
        this.buckets = buckets;
        this.capacity = capacity;
        this.opener = opener;
        this.dispatcher = dispatcher;
        this.spread = spread;
    }

    /** Adds what buckets are needed. Returns when to look again. */
    @GuardedBy(HELD)
    public long grow(long now) {
        List<WatchedNode> takers = spread.takers(now);
        if (buckets.mode() != Layout.Mode.RUNNING || takers.isEmpty()) {
            return Scheduler.NEVER;
        }
        spread.keepUp(takers, now);
        // Before the queue is read, so that a borrower who joins it just too late to be seen rings again.
        pool.alarm.listenForDemand(capacity.mayRise());
        int waiting = dispatcher.waiting();
        if (waiting == 0) {
            watchedSince = Scheduler.NEVER;
            return Scheduler.NEVER;
        }
        pool.alarm.listenForDemand(false);
        int room = bucketsThatFit(takers, now);
        if (room <= 0) {
            // Whatever makes room causes a round.
            watchedSince = Scheduler.NEVER;
            return Scheduler.NEVER;
        }
        for (long wanted = Math.min(room, bucketsWanted(waiting, takers, now)); wanted > 0; wanted--) {
            spread.addBucket(takers, now);
        }
        return watchedSince + watchFor(now);
    }

    @GuardedBy(HELD)
    private long bucketsWanted(int waiting, List<WatchedNode> takers, long now) {
        // A connect that has used up half of a borrower's time may be stuck, and is not to be counted on.
        long stuckAfter = buckets.settings().nanos(Setting.BORROW_TIMEOUT_MILLIS) / 2;
        int coming = opener.connectingForLessThan(stuckAfter, takers, now) + count(takers, SlotWord.EMPTY);
        int shortfall = waiting - coming - soonFree(takers, now);
        if (shortfall > 0 && coming == 0) {
            watch(now);
            return 1;
        }
        if (watchedSince == Scheduler.NEVER) {
            watch(now);
        }
        if (now - watchedSince < watchFor(now)) {
            return 0;
        }
        double servedPerNano = (double) (dispatcher.servedByReturns() - servedBefore) / (double) (now - watchedSince);
        double unserved = shortfall - servedPerNano * (double) opener.expectedConnectTime(now);
        watch(now);
        return (long) Math.ceil(unserved / buckets.settings().count(Setting.BUCKET_SIZE));
    }

    @GuardedBy(HELD)
    private long watchFor(long now) {
        return Math.max(SHORTEST_WATCH, opener.expectedConnectTime(now) / WATCHES_IN_A_CONNECT);
    }

    @GuardedBy(HELD)
    private void watch(long now) {
        watchedSince = now;
        servedBefore = dispatcher.servedByReturns();
    }

    /** A new bucket is no use unless its slots can be filled. With none at all, it takes one to probe. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private int bucketsThatFit(List<WatchedNode> takers, long now) {
        int empty = count(takers, SlotWord.EMPTY);
        int fit = capacity.bucketsThatFit(empty, now);
        if (takers.stream().allMatch(node -> node.gate.isFailing())) {
            return empty + count(takers, SlotWord.CONNECTING) > 0 ? 0 : Math.min(fit, 1);
        }
        return fit;
    }

    /** Slots that are idle, about to be refilled, or in a check that is not yet late. */
    @GuardedBy(HELD)
    private int soonFree(List<WatchedNode> takers, long now) {
        long bypassAfter = pool.layout.settings.bypassAfter();
        long checking = slots(takers)
                .filter(slot -> slot.state() == SlotWord.CHECKING && now - slot.workingSince < bypassAfter)
                .count();
        return count(takers, SlotWord.IDLE) + count(takers, SlotWord.CLOSING) + (int) checking;
    }

    @GuardedBy(HELD)
    private int count(List<WatchedNode> takers, int state) {
        return (int) slots(takers).filter(slot -> slot.state() == state).count();
    }

    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private Stream<BucketSlot<C>> slots(List<WatchedNode> nodes) {
        return nodes.stream().flatMap(node -> buckets.activeSlotsOn(node).stream());
    }
}
