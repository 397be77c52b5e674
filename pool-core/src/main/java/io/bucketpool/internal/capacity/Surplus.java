package io.bucketpool.internal.capacity;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.slot.SlotWord;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Chooses the connections to close when a pool has more than a limit allows. */
public final class Surplus implements Guarded {
    /** A connection that has been held for this long is the last to be asked for, since it may not come back soon. */
    private static final long SLOW_TO_RETURN = SECONDS.toNanos(1);

    private Surplus() {}

    /** From the top: idle connections now, and busy ones on return. */
    @GuardedBy(HELD)
    public static <C> void shed(Buckets<C> buckets, Predicate<PoolNode> counted, int allowed, long now) {
        List<BucketSlot<C>> slots = buckets.slots().stream()
                .filter(slot -> slot.hasLiveConnection() && counted.test(slot.home))
                .toList();
        long excess = (long) slots.size() - allowed;
        for (int i = slots.size() - 1; i >= 0 && excess > 0; i--) {
            excess -= slots.get(i).retireIfIdle(CloseReason.SURPLUS) ? 1 : 0;
        }
        if (excess <= 0) {
            return;
        }
        List<BucketSlot<C>> slow = slots.stream()
                .filter(slot -> slot.isStaying() && isSlowToReturn(slot, now))
                .toList();
        List<BucketSlot<C>> quick = slots.stream()
                .filter(slot -> slot.isStaying() && !isSlowToReturn(slot, now))
                .toList();
        // One that was asked for and has not come back is no use to those who wait, so a quick one goes in its place.
        long stuck = slots.stream()
                .filter(slot -> SlotWord.isLeaving(slot.word()) && isSlowToReturn(slot, now))
                .count();
        Stream.concat(slow.stream().skip(allowed), quick.stream().skip(Math.max(0, allowed - slow.size() - stuck)))
                .forEach(slot -> slot.retire(CloseReason.SURPLUS));
    }

    private static boolean isSlowToReturn(BucketSlot<?> slot, long now) {
        long word = slot.word();
        return SlotWord.isBusy(word) && now - slot.lentAt(word, now) >= SLOW_TO_RETURN;
    }
}
