package io.bucketpool.internal.connections;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.CloseReason;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.events.Mailbox;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.HolderGroup;
import io.bucketpool.internal.text.Stacks;
import io.bucketpool.internal.text.Times;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Reports and aborts the connections that borrowers seem to have forgotten. One that is at work is no leak. */
public final class Leaks<C> {
    /** A borrower that made a call this recently is between two calls, as when it reads the rows of a slow query. */
    private static final long PAUSE = SECONDS.toNanos(1);

    private final PoolContext<C> pool;

    private final Mailbox<Suspect<C>> suspects;
    private final AtomicLong count = new AtomicLong();

    /** A borrow that has lasted long enough to be a leak. Only the connector can tell, so a worker asks it. */
    private record Suspect<C>(BucketSlot<C> slot, long word) {}

    Leaks(PoolContext<C> pool) {
        this.pool = pool;
        this.suspects = new Mailbox<>(pool.scheduler, suspect -> judge(suspect.slot(), suspect.word()));
    }

    public long count() {
        return count.get();
    }

    void inspect(BucketSlot<C> slot, long word, long now) {
        long held = now - slot.lentAt(word, now);
        if (mayReport(slot, word, held) || mayAbort(word, held)) {
            suspects.post(new Suspect<>(slot, word));
        }
    }

    private void judge(BucketSlot<C> slot, long word) {
        Work work = pool.work(slot);
        if (work.activity() == Activity.RUNNING || slot.word() != word) {
            return;
        }
        long now = pool.scheduler.nanos();
        long held = now - slot.lentAt(word, now);
        long idle = work.lasted(held, now);
        // The whole word is compared, so that neither a new borrower nor a newly shielded lease is hit.
        if (mayAbort(word, idle) && !work.unseen() && slot.abortIf(present -> present == word, CloseReason.ABORTED)) {
            report(slot, word, "was aborted as a leak", held, work);
            pool.alarm.ring();
        } else if (mayReport(slot, word, held) && idle >= Math.min(threshold(Setting.LEAK_THRESHOLD_MILLIS), PAUSE)) {
            report(
                    slot,
                    word,
                    work.unseen() ? "may have leaked, unless it is at work through unwrap" : "may have leaked",
                    held,
                    work);
        }
    }

    private boolean mayReport(BucketSlot<C> slot, long word, long held) {
        return held >= threshold(Setting.LEAK_THRESHOLD_MILLIS) && slot.leakReportedFor != SlotWord.leaseNumber(word);
    }

    private boolean mayAbort(long word, long time) {
        return time >= threshold(Setting.LEAK_ABORT_MILLIS) && (word & SlotWord.SHIELDED) == 0;
    }

    private long threshold(Setting setting) {
        LiveSettings settings = pool.settings();
        return settings.isOn(setting) ? settings.nanos(setting) : Long.MAX_VALUE;
    }

    private void report(BucketSlot<C> slot, long word, String verdict, long held, Work work) {
        if (slot.leakReportedFor != SlotWord.leaseNumber(word)) {
            slot.leakReportedFor = SlotWord.leaseNumber(word);
            count.incrementAndGet();
        }
        String borrow = new BorrowId(slot.connectionId, SlotWord.leaseNumber(word)).toString();
        pool.events.publish(
                PoolEvent.Kind.LEAK,
                "Connection " + borrow + " " + verdict + ": " + slot.holder() + " has held it for "
                        + Times.words(NANOSECONDS.toMillis(held))
                        + (work.sql().isEmpty()
                                ? ""
                                : ", and is "
                                        + HolderGroup.label(work.activity().name()) + " after: " + work.sql()),
                Map.of(
                        "connection",
                        Long.toString(slot.connectionId),
                        "borrow",
                        borrow,
                        "stack",
                        Stacks.borrowedAt(slot.borrowTrace)));
    }
}
