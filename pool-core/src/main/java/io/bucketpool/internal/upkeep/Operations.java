package io.bucketpool.internal.upkeep;

import static io.bucketpool.PoolEvent.Kind.OPERATION;
import static io.bucketpool.PoolEvent.Kind.SETTING_CHANGED;

import io.bucketpool.CloseReason;
import io.bucketpool.Connector;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.text.Refusal;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/** What an operator can do to a pool. Each is checked first, done whole under the lock, and logged once. */
public final class Operations<C> {
    private final PoolContext<C> pool;
    private final Housekeeper<C> housekeeper;
    private final Buckets<C> buckets;
    private final Sweeper<C> sweeper;

    public Operations(PoolContext<C> pool, Housekeeper<C> housekeeper) {
        this.pool = pool;
        this.housekeeper = housekeeper;
        this.buckets = housekeeper.buckets;
        this.sweeper = housekeeper.sweeper;
    }

    public static void requireRoomToLend(PoolSettings settings, Connector<?> connector) {
        int limit = new LiveSettings(settings).count(Setting.CONNECTION_LIMIT);
        int reserved = connector.reservedConnections();
        if (limit != 0 && limit <= reserved) {
            throw Refusal.of(
                    Setting.CONNECTION_LIMIT.key(),
                    limit,
                    "this pool keeps " + reserved + " for recovery, so it must be 0 or at least " + (reserved + 1));
        }
    }

    public PoolSettings preview(Map<String, String> changes) {
        return whileOpen(now -> changed(changes));
    }

    private PoolSettings changed(Map<String, String> changes) {
        PoolSettings after = buckets.settings().values().with(changes, pool.connector.fixedSettings());
        requireRoomToLend(after, pool.connector);
        return after;
    }

    public PoolSettings configure(Map<String, String> changes) {
        return whileOpen(now -> {
            PoolSettings before = buckets.settings().values();
            PoolSettings after = changed(changes);
            for (Setting setting : Setting.values()) {
                announce(
                        setting,
                        before.get(setting).toString(),
                        after.get(setting).toString());
            }
            buckets.configure(new LiveSettings(after), now);
            return after;
        });
    }

    public String sweep() {
        return reported("Sweep", sweeper::sweep);
    }

    public String defragment() {
        return reported("Defragment", sweeper::defragment);
    }

    public void flush(String message) {
        logged(message, now -> {
            buckets.slots().forEach(slot -> slot.retire(CloseReason.FLUSHED));
            housekeeper.opener.flush();
        });
    }

    public void suspend() {
        logged("Suspended", now -> buckets.setMode(Layout.Mode.SUSPENDED));
    }

    public void resume() {
        logged("Resumed", now -> buckets.setMode(Layout.Mode.RUNNING));
    }

    public void drain() {
        logged("Suspended and draining", now -> {
            buckets.setMode(Layout.Mode.SUSPENDED);
            buckets.reclaimAll("the pool is draining");
        });
    }

    public void abort(long connectionId) {
        logged("Aborted connection " + connectionId, now -> {
            Slot<C> slot = buckets.slots().stream()
                    .filter(candidate -> candidate.hasLiveConnection() && candidate.connectionId == connectionId)
                    .findFirst()
                    .orElseThrow(() ->
                            new IllegalArgumentException("Pool " + pool.name + " has no connection " + connectionId));
            long seen = slot.word();
            if ((seen & SlotWord.SHIELDED) != 0) {
                throw new IllegalStateException(
                        "Connection " + connectionId + " is completing a transaction, and cannot be aborted");
            }
            // The whole word is compared, so that neither a new borrower nor a newly shielded lease is hit.
            if (!SlotWord.isBusy(seen) || !slot.abortIf(word -> word == seen, CloseReason.ABORTED)) {
                throw new IllegalArgumentException("Connection " + connectionId + " is no longer held");
            }
        });
    }

    public String reclaimBucket(long id) {
        return reported("Reclaim bucket " + id, now -> buckets.reclaim(active(id), "an operator asked"));
    }

    public String promoteBucket(long id) {
        return reported("Promote bucket " + id, now -> sweeper.promote(active(id), now));
    }

    public String defragmentBucket(long id) {
        return reported("Defragment bucket " + id, now -> {
            Bucket<C> bucket = buckets.byId(id);
            if (bucket.pinned) {
                throw new IllegalStateException("Bucket " + id + " is pinned; unpin it to defragment it");
            }
            sweeper.defragment(bucket, now);
        });
    }

    public void pinBucket(long id, boolean pinned) {
        logged((pinned ? "Pinned" : "Unpinned") + " bucket " + id, now -> active(id).pinned = pinned);
    }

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

    private String reported(String name, LongConsumer steps) {
        return announced(now -> name + ": " + sweeper.report(() -> steps.accept(now)));
    }

    private void logged(String message, LongConsumer steps) {
        announced(now -> {
            steps.accept(now);
            return message;
        });
    }

    private String announced(LongFunction<String> operation) {
        return whileOpen(now -> {
            String message = operation.apply(now);
            pool.events.publish(OPERATION, message);
            return message;
        });
    }

    private <T> T whileOpen(LongFunction<T> operation) {
        return housekeeper.compute(now -> {
            if (pool.isClosed()) {
                throw new IllegalStateException("Pool " + pool.name + " is closed");
            }
            return operation.apply(now);
        });
    }
}
