package io.bucketpool.internal.upkeep;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Overhead;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Keeps everything that is open, opening or closing within {@code connectionLimit}. */
final class ConnectionBudget<C> {
    private final Buckets<C> buckets;
    private final Overhead overhead;

    private final Queue<Claim> asides = new ConcurrentLinkedQueue<>();

    /** Room for one connection outside the buckets. A round admits it, and its owner ends it. */
    static final class Claim {
        /** Runs in each round until the claim has ended. */
        final Runnable upkeep;

        volatile boolean admitted;
        volatile boolean ended;

        Claim(Runnable upkeep) {
            this.upkeep = upkeep;
        }
    }

    ConnectionBudget(PoolContext<C> pool, Buckets<C> buckets) {
        this.buckets = buckets;
        this.overhead = pool.overhead;
    }

    /** How many more connects may start. */
    @GuardedBy(PoolLock.HELD)
    int room() {
        return allowance() - spent();
    }

    boolean hasAsides() {
        return !asides.isEmpty();
    }

    /** Makes the buckets give up a connection, if that is what it takes. Any thread may call this. */
    void claim(Claim aside) {
        asides.add(aside);
    }

    @GuardedBy(PoolLock.HELD)
    void admitAsides() {
        int free = limit()
                - spent()
                - (int) asides.stream().filter(aside -> aside.admitted).count();
        for (Claim aside : asides) {
            if (!aside.admitted && free-- > 0) {
                aside.admitted = true;
            }
        }
    }

    /** Sheds what is over the limit, from the top: idle connections now, and busy ones on return. */
    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    void enforce() {
        asides.removeIf(aside -> aside.ended);
        asides.forEach(aside -> aside.upkeep.run());
        if (room() >= 0) {
            return;
        }
        List<BucketSlot<C>> slots = buckets.slots().stream()
                .filter(slot -> !buckets.nodes.get(slot.node.index).isWrittenOff())
                .toList();
        long excess = slots.stream().filter(BucketSlot::hasLiveConnection).count() - allowance();
        for (int i = slots.size() - 1; i >= 0 && excess > 0; i--) {
            excess -= slots.get(i).retireIfIdle(CloseReason.SURPLUS) ? 1 : 0;
        }
        List<BucketSlot<C>> staying = slots.stream()
                .filter(slot -> slot.hasLiveConnection() && !SlotWord.isLeaving(slot.word()))
                .toList();
        staying.stream().skip(allowance()).forEach(slot -> slot.retire(CloseReason.SURPLUS));
    }

    @GuardedBy(PoolLock.HELD)
    private int allowance() {
        return Math.max(0, limit() - Math.max(overhead.forRecovery(), asides.size()));
    }

    @GuardedBy(PoolLock.HELD)
    private int limit() {
        int limit = buckets.settings().count(Setting.CONNECTION_LIMIT);
        return limit == 0 ? Integer.MAX_VALUE : limit - overhead.controls();
    }

    @GuardedBy(PoolLock.HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private int spent() {
        return buckets.nodes.stream()
                .mapToInt(node -> node.isWrittenOff() ? 0 : node.connections)
                .sum();
    }
}
