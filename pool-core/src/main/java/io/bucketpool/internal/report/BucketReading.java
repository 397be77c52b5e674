package io.bucketpool.internal.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.State;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.sizing.ReclaimVerdicts;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.Stacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What was read of one bucket under the lock. Describing it formats stack traces and calls the connector, so that is
 * done afterwards, where it delays no upkeep.
 */
public record BucketReading<C>(
        long id,
        ReclaimVerdicts.Entry<C> entry,
        boolean pinned,
        long bornAt,
        long borrows,
        List<SlotReading<C>> slots,
        long now)
        implements Guarded {

    /** The word is read once, so that every total agrees with the slots that it counts. */
    record SlotReading<C>(
            BucketSlot<C> slot,
            long word,
            long held,
            String holder,
            String borrowId,
            @Nullable Throwable trace) {

        static <C> SlotReading<C> of(BucketSlot<C> slot, long now) {
            long word = slot.word();
            return SlotWord.isBusy(word)
                    ? new SlotReading<>(
                            slot,
                            word,
                            now - slot.lentAt(word, now),
                            slot.holder(),
                            slot.borrowId(word),
                            slot.borrowTrace)
                    : new SlotReading<>(slot, word, 0, "", "", null);
        }
    }

    @GuardedBy(HELD)
    static <C> BucketReading<C> of(ReclaimVerdicts.Entry<C> entry, long now) {
        Bucket<C> bucket = entry.bucket();
        List<SlotReading<C>> slots = new ArrayList<>();
        long borrows = bucket.borrows;
        for (BucketSlot<C> slot : bucket.slots) {
            SlotReading<C> reading = SlotReading.of(slot, now);
            slots.add(reading);
            borrows += SlotWord.leaseNumber(reading.word()) - slot.leasesCounted;
        }
        return new BucketReading<>(bucket.id, entry, bucket.pinned, bucket.bornAt, borrows, slots, now);
    }

    static int count(List<SlotSnapshot> slots, State state) {
        return (int) slots.stream().filter(slot -> slot.state() == state).count();
    }

    BucketSnapshot describe(PoolContext<C> pool, Map<String, String> callerOfBorrow) {
        List<SlotSnapshot> described = slots.stream()
                .map(slot -> describe(pool, slot, callerOfBorrow.getOrDefault(slot.borrowId(), "")))
                .toList();
        return new BucketSnapshot(
                id,
                entry.position() < 0 ? BucketSnapshot.State.RECLAIMED : BucketSnapshot.State.ACTIVE,
                entry.position(),
                described.size(),
                count(described, State.IN_USE) + count(described, State.LONG_HELD),
                count(described, State.IDLE) + count(described, State.CHECKING),
                pinned,
                entry.inWindow(),
                NANOSECONDS.toMillis(now - bornAt),
                borrows,
                entry.verdict(),
                described,
                entry.bucket().node.node.name);
    }

    private SlotSnapshot describe(PoolContext<C> pool, SlotReading<C> reading, String caller) {
        BucketSlot<C> slot = reading.slot();
        long word = reading.word();
        long held = reading.held();
        State state = switch (SlotWord.state(word)) {
            case SlotWord.EMPTY -> State.EMPTY;
            case SlotWord.CONNECTING -> State.CONNECTING;
            case SlotWord.CHECKING -> State.CHECKING;
            case SlotWord.CLOSING -> State.CLOSING;
            case SlotWord.LENT, SlotWord.RESETTING ->
                held >= pool.layout.settings.nanos(Setting.RECLAIM_DELAY_MILLIS) ? State.LONG_HELD : State.IN_USE;
            default -> State.IDLE;
        };
        if (state == State.EMPTY || state == State.CONNECTING) {
            return new SlotSnapshot(state, 0, "", 0, 0, false, "", 0, "", SlotSnapshot.Activity.NONE, 0, "", "", "");
        }
        Work work = SlotWord.isBusy(word) ? pool.work(slot) : Work.UNKNOWN;
        return new SlotSnapshot(
                state,
                slot.connectionId,
                remoteId(pool, slot),
                NANOSECONDS.toMillis(now - slot.bornAt),
                SlotWord.leaseNumber(word),
                SlotWord.isBusy(word) && SlotWord.isLeaving(word),
                reading.holder(),
                NANOSECONDS.toMillis(held),
                Stacks.borrowedAt(reading.trace()),
                work.activity(),
                work.activity() == SlotSnapshot.Activity.NONE ? 0 : NANOSECONDS.toMillis(work.lasted(held, now)),
                work.sql(),
                reading.borrowId(),
                caller);
    }

    /** One connection in a bad state must not hide the whole pool from its operator. */
    private String remoteId(PoolContext<C> pool, BucketSlot<C> slot) {
        try {
            return pool.connector.remoteId(slot.connection());
        } catch (Throwable failure) {
            return "";
        }
    }
}
