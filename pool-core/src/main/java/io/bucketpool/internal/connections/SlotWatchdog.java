package io.bucketpool.internal.connections;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.lending.Validator;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.time.Scheduler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks at each connection for age, idleness, a stuck check or reset, a leak, and a call that has no answer. */
public final class SlotWatchdog<C> implements Guarded {
    private static final int CHECKS_AT_ONCE = 64;

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Validator<C> validator;

    private final @Nullable Lookout<C> lookout;
    private final Map<Node, SilenceWatch<C>> silences = new LinkedHashMap<>();

    public final Leaks<C> leaks;

    public SlotWatchdog(PoolContext<C> pool, Buckets<C> buckets, Validator<C> validator, @Nullable Lookout<C> lookout) {
        this.pool = pool;
        this.buckets = buckets;
        this.validator = validator;
        this.lookout = lookout;
        this.leaks = new Leaks<>(pool);
    }

    /** Returns when the next check or reset runs out of time. The rest can wait for the next routine round. */
    @GuardedBy(HELD)
    public long inspect(long now) {
        Layout<C> layout = pool.layout;
        List<BucketSlot<C>> slots = buckets.slots();
        for (BucketSlot<C> slot : slots) {
            if (slot.hasLiveConnection() && layout.isExpired(slot, now)) {
                slot.retireIfIdle(CloseReason.EXPIRED);
            }
        }
        if (lookout != null) {
            watchForSilence(lookout, slots, now);
        }
        startChecks(slots, now);
        long due = Scheduler.NEVER;
        for (BucketSlot<C> slot : slots) {
            long word = slot.word();
            switch (SlotWord.state(word)) {
                case SlotWord.LENT -> leaks.inspect(slot, word, now);
                case SlotWord.CHECKING ->
                    due = Math.min(due, abortIfStuck(slot, word, layout.settings.checkTimeout(), now));
                case SlotWord.RESETTING ->
                    due = Math.min(due, abortIfStuck(slot, word, layout.settings.resetTimeout(), now));
                default -> {}
            }
        }
        return due;
    }

    /** The watch of a node that has gone stays until the lookout has been told of the end of each call. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private void watchForSilence(Lookout<C> by, List<BucketSlot<C>> slots, long now) {
        List<Node> nodes = pool.nodes;
        nodes.forEach(node -> silences.computeIfAbsent(node, added -> new SilenceWatch<>(pool, added, by)));
        silences.values().forEach(silence -> silence.inspect(slots, now));
        if (silences.size() > nodes.size()) {
            silences.entrySet()
                    .removeIf(each ->
                            !nodes.contains(each.getKey()) && each.getValue().isIdle());
        }
    }

    @GuardedBy(HELD)
    private void startChecks(List<BucketSlot<C>> slots, long now) {
        long running =
                slots.stream().filter(slot -> slot.state() == SlotWord.CHECKING).count();
        long room = Math.max(0, CHECKS_AT_ONCE - running);
        List<BucketSlot<C>> due =
                slots.stream().filter(slot -> needsCheck(slot, now)).toList();
        due.stream().limit(room).forEach(slot -> validator.checkIdle(slot, now, due.size() > room));
    }

    private boolean needsCheck(BucketSlot<C> slot, long now) {
        return slot.state() == SlotWord.IDLE && (slot.isSuspect() || now >= pool.layout.keepaliveAt(slot));
    }

    @GuardedBy(HELD)
    private long abortIfStuck(BucketSlot<C> slot, long word, long timeout, long now) {
        long deadline = slot.workingSince + timeout;
        if (now < deadline) {
            return deadline;
        }
        if (slot.abortIf(present -> present == word, CloseReason.BROKEN)) {
            slot.abortedSince = SlotWord.state(word) == SlotWord.CHECKING
                    ? "its check has had no answer"
                    : "its reset on return has had no answer";
            validator.suspectAllLike(slot);
        }
        return Scheduler.NEVER;
    }
}
