package io.bucketpool.internal.engine;

import static io.bucketpool.PoolEvent.Kind.SETTING_CHANGED;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.BorrowId;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;

/** The steps of what an operator can do to a pool, and of closing it. */
final class Operations<C> {
    private final PoolContext<C> pool;
    private final Housekeeper<C> housekeeper;
    private final Buckets<C> buckets;
    private final Set<String> fixedSettings;

    Operations(PoolContext<C> pool, Housekeeper<C> housekeeper) {
        this.pool = pool;
        this.housekeeper = housekeeper;
        this.buckets = housekeeper.buckets;
        this.fixedSettings = Set.copyOf(pool.connector.fixedSettings());
    }

    @GuardedBy(PoolLock.HELD)
    PoolSettings preview(Map<String, String> changes) {
        PoolSettings after = buckets.settings().values().with(changes, fixedSettings);
        pool.reserved.check(after);
        housekeeper.nodes.judging.check(after);
        return after;
    }

    @GuardedBy(PoolLock.HELD)
    PoolSettings configure(Map<String, String> changes, long now) {
        PoolSettings before = buckets.settings().values();
        PoolSettings after = preview(changes);
        for (Setting setting : Setting.values()) {
            announce(setting, before.get(setting).toString(), after.get(setting).toString());
        }
        buckets.configure(new LiveSettings(after), now);
        return after;
    }

    @GuardedBy(PoolLock.HELD)
    void flush() {
        buckets.slots().forEach(slot -> slot.retire(CloseReason.FLUSHED));
        housekeeper.opener.flush();
        for (PoolNode node : buckets.nodes) {
            node.watch.renew();
        }
    }

    @GuardedBy(PoolLock.HELD)
    void drain() {
        buckets.setMode(Layout.Mode.SUSPENDED);
        buckets.reclaimAll("the pool is draining");
    }

    @GuardedBy(PoolLock.HELD)
    BucketSlot<C> find(long connectionId) {
        return buckets.slots().stream()
                .filter(candidate -> candidate.hasLiveConnection() && candidate.connectionId == connectionId)
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("Pool " + pool.shownName + " has no connection " + connectionId));
    }

    @GuardedBy(PoolLock.HELD)
    void abort(BorrowId id) {
        BucketSlot<C> slot = find(id.connection());
        long number = numberOf(id, slot);
        LongPredicate held = word -> SlotWord.isBusy(word) && SlotWord.leaseNumber(word) == number;
        // Judged of the word that is replaced, so that neither a new borrower nor a newly shielded lease is hit.
        if (slot.abortIf(held.and(word -> (word & SlotWord.SHIELDED) == 0), CloseReason.ABORTED)) {
            return;
        }
        if (held.test(slot.word())) {
            throw new IllegalStateException("Connection " + id + " is completing a transaction, and cannot be aborted");
        }
        throw noLongerHeld(id, "aborted");
    }

    /** A bare connection stands for the borrow that has it at this moment. */
    static long numberOf(BorrowId id, Slot<?> slot) {
        return id.isBare() ? SlotWord.leaseNumber(slot.word()) : id.number();
    }

    static IllegalArgumentException noLongerHeld(BorrowId id, String done) {
        return new IllegalArgumentException("Nothing was " + done + ": connection " + id + " is no longer held");
    }

    @GuardedBy(PoolLock.HELD)
    void reclaimBucket(long id) {
        buckets.reclaim(active(id), "an operator asked");
    }

    @GuardedBy(PoolLock.HELD)
    void promoteBucket(long id, long now) {
        housekeeper.sweeper.promote(active(id), now);
    }

    @GuardedBy(PoolLock.HELD)
    void defragmentBucket(long id, long now) {
        Bucket<C> bucket = buckets.byId(id);
        if (bucket.pinned) {
            throw new IllegalStateException("Bucket " + id + " is pinned; unpin it to defragment it");
        }
        housekeeper.sweeper.defragment(bucket, now);
    }

    @GuardedBy(PoolLock.HELD)
    void pinBucket(long id, boolean pinned) {
        active(id).pinned = pinned;
    }

    @GuardedBy(PoolLock.HELD)
    boolean isAnyInUse() {
        return buckets.slots().stream().anyMatch(slot -> SlotWord.isBusy(slot.word()));
    }

    @GuardedBy(PoolLock.HELD)
    void abortAll() {
        buckets.slots().forEach(slot -> slot.abortIf(word -> true, CloseReason.ABORTED));
    }

    /** In one step, or a connect that ended in between would have its close aborted the moment that it began. */
    @GuardedBy(PoolLock.HELD)
    boolean endCloseIfAllClosed() {
        boolean allClosed = buckets.all().isEmpty() && housekeeper.closer.isIdle() && !housekeeper.nodes.isWatching();
        if (allClosed) {
            endClose();
        }
        return allClosed;
    }

    @GuardedBy(PoolLock.HELD)
    void endClose() {
        housekeeper.closer.abortAll();
        housekeeper.nodes.abandoned = true;
    }

    @GuardedBy(PoolLock.HELD)
    private Bucket<C> active(long id) {
        Bucket<C> bucket = buckets.byId(id);
        if (!buckets.active.contains(bucket)) {
            throw new IllegalStateException("Bucket " + id + " is reclaimed already");
        }
        return bucket;
    }

    private void announce(Setting setting, String before, String after) {
        if (!before.equals(after)) {
            pool.events.publish(
                    SETTING_CHANGED,
                    setting.key() + " changed from " + before + " to " + after,
                    Map.of("setting", setting.key(), "oldValue", before, "newValue", after));
        }
    }
}
