package io.bucketpool.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.CallerLimits;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Ceiling;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.Stacks;
import io.bucketpool.internal.tuning.Tuning;
import java.lang.System.Logger.Level;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * What an operator can do to a pool. Each action is checked first, done whole under the lock, and logged once. The
 * MBeans' interfaces describe them.
 */
@SuppressWarnings("GuardedBy") // Every lambda here runs under the lock, and so does every marked method.
public final class Operations<C> implements Guarded {
    private final Parts<C> parts;
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Housekeeper<C> housekeeper;
    private final Tuning tuning;
    private volatile Supplier<String> users = () -> "";

    Operations(Parts<C> parts, Housekeeper<C> housekeeper, Tuning tuning) {
        this.parts = parts;
        this.pool = parts.pool;
        this.buckets = parts.buckets;
        this.housekeeper = housekeeper;
        this.tuning = tuning;
    }

    /** Takes what gives the management user for whom the calling thread works, or an empty string. */
    public void knowUsersBy(Supplier<String> present) {
        users = present;
    }

    public PoolSettings preview(Map<String, String> changes) {
        Map<String, String> copy = copyOf(changes);
        return whileOpen(now -> checked(copy));
    }

    public PoolSettings configure(Map<String, String> changes) {
        Map<String, String> copy = copyOf(changes);
        return change(inForce -> copy);
    }

    /** Changes one entry of {@code callerLimits}, and loses no other that changes meanwhile. 0 removes it. */
    public void limitCaller(String code, int most) {
        change(inForce -> {
            CallerLimits limits = inForce.callerLimits.with(code, most);
            if (most == 0 && limits.equals(inForce.callerLimits)) {
                throw new IllegalArgumentException(
                        "There is no limit on " + CallerLimits.code(code) + ": callerLimits is " + limits);
            }
            return Map.of(Setting.CALLER_LIMITS.key(), limits.toString());
        });
    }

    private PoolSettings change(Function<LiveSettings, Map<String, String>> changes) {
        LiveSettings before = pool.settings();
        Audit audit = audit();
        PoolSettings applied = whileOpen(now -> {
            PoolSettings after = checked(changes.apply(buckets.settings()));
            audit.changes(buckets.settings().values(), after);
            buckets.configure(new LiveSettings(after), now);
            return after;
        });
        warnOfSettings(pool.reserved.warnings(before));
        Ceiling ceiling = parts.capacity.ceiling(applied);
        if (applied.effectiveMaxPoolSize() > before.values().effectiveMaxPoolSize()
                && !ceiling.advice().isEmpty()) {
            pool.events.log(Level.WARNING, "The maximum is only " + ceiling.connections() + ". " + ceiling.advice());
        }
        return applied;
    }

    public String save() {
        return outsideTheLock(() -> tuning.save(() -> pool.settings().values()));
    }

    public String forget() {
        return outsideTheLock(tuning::forget);
    }

    public String sweep() {
        return reported("Sweep", now -> parts.sweeper.sweep(now, 0));
    }

    public String defragment() {
        return reported("Defragment", now -> parts.sweeper.defragment(now));
    }

    public void flush() {
        flush("");
    }

    /** Replaces every connection. The reason, which may be empty, goes into the event and the log. */
    public void flush(String reason) {
        logged(reason.isEmpty() ? "Flushed" : "Flushed: " + reason, () -> {
            buckets.slots().forEach(slot -> slot.retire(CloseReason.FLUSHED));
            parts.opener.flush();
            parts.roster.all().forEach(node -> node.watch.renew());
        });
    }

    public void suspend() {
        logged("Suspended", () -> buckets.setMode(Layout.Mode.SUSPENDED));
    }

    public void resume() {
        logged("Resumed", () -> buckets.setMode(Layout.Mode.RUNNING));
    }

    public void drain() {
        logged("Suspended and draining", () -> {
            buckets.setMode(Layout.Mode.SUSPENDED);
            buckets.reclaimAll("the pool is draining");
        });
    }

    public void drainNode(String name) {
        announced(now -> parts.nodes.named(name).drain());
    }

    public void resumeNode(String name) {
        announced(now -> parts.nodes.named(name).resume());
    }

    public String acceptPrimary(String name) {
        return announced(now -> parts.nodes.named(name).acceptAsPrimary(now));
    }

    public void abort(BorrowId id) {
        logged("Aborted connection " + id, () -> {
            Slot<C> slot = find(id.connection());
            long number = numberOf(id, slot);
            LongPredicate held = word -> SlotWord.isBusy(word) && SlotWord.leaseNumber(word) == number;
            // Judged of the word that is replaced, so that neither a new borrower nor a newly shielded lease is hit.
            if (!slot.abortIf(held.and(word -> (word & SlotWord.SHIELDED) == 0), CloseReason.ABORTED)) {
                throw held.test(slot.word())
                        ? new IllegalStateException(
                                "Connection " + id + " is completing a transaction, and cannot be aborted")
                        : noLongerHeld(id, "aborted");
            }
        });
    }

    /** The driver may need the network for this, so it is done outside the lock. */
    public void cancel(BorrowId id) {
        Slot<C> slot = whileOpen(now -> find(id.connection()));
        long number = numberOf(id, slot);
        BooleanSupplier isSameBorrow = () -> {
            // The answer vouches for what the caller has read before it.
            VarHandle.acquireFence();
            return SlotWord.isLentUnder(slot.word(), number);
        };
        boolean running = pool.work(slot).activity() == SlotSnapshot.Activity.RUNNING;
        if (running && pool.database != null && pool.database.cancel(slot.connection(), isSameBorrow)) {
            audit().operation("Cancelled the statement on connection " + id);
        } else if (!isSameBorrow.getAsBoolean() && (running || !id.isBare())) {
            throw noLongerHeld(id, "cancelled");
        } else if (running) {
            audit().operation("Cancelled the statement on connection " + id + ", which has not ended");
            throw new IllegalStateException("The statement on connection " + id
                    + " has not ended, though it was cancelled; abort the connection instead");
        } else {
            throw new IllegalStateException("Connection " + id + " is not running a statement");
        }
    }

    public String stack(long connectionId) {
        Slot<C> slot = parts.lock.hold(now -> find(connectionId));
        Thread thread = pool.work(slot).thread();
        return thread == null ? "" : Stacks.frames(thread.getStackTrace());
    }

    public String reclaimBucket(long id) {
        return reported("Reclaim bucket " + id, now -> buckets.reclaim(active(id), "an operator asked"));
    }

    public String promoteBucket(long id) {
        return reported("Promote bucket " + id, now -> parts.sweeper.promote(active(id), now));
    }

    public String defragmentBucket(long id) {
        return reported("Defragment bucket " + id, now -> {
            Bucket<C> bucket = buckets.byId(id);
            if (bucket.pinned) {
                throw new IllegalStateException("Bucket " + id + " is pinned; unpin it to defragment it");
            }
            parts.sweeper.defragment(bucket, now);
        });
    }

    public void pinBucket(long id, boolean pinned) {
        logged((pinned ? "Pinned" : "Unpinned") + " bucket " + id, () -> active(id).pinned = pinned);
    }

    /** Logs the warnings that the settings in force call for, unless they have been given. */
    void warnOfSettings(List<String> given) {
        pool.reserved.warnings(pool.settings()).stream()
                .filter(warning -> !given.contains(warning))
                .forEach(warning -> pool.events.log(Level.WARNING, warning));
    }

    /** The caller's map is its own code, which must not run under the lock. */
    private static Map<String, String> copyOf(Map<String, String> changes) {
        return new LinkedHashMap<>(changes);
    }

    @GuardedBy(HELD)
    private PoolSettings checked(Map<String, String> changes) {
        PoolSettings after = buckets.settings().values().with(changes);
        pool.reserved.check(after);
        parts.nodes.check(after);
        return after;
    }

    @GuardedBy(HELD)
    private Slot<C> find(long connectionId) {
        return buckets.slots().stream()
                .filter(candidate -> candidate.hasLiveConnection() && candidate.connectionId == connectionId)
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("Pool " + pool.shownName + " has no connection " + connectionId));
    }

    /** A bare connection stands for the borrow that has it at this moment. */
    private static long numberOf(BorrowId id, Slot<?> slot) {
        return id.isBare() ? SlotWord.leaseNumber(slot.word()) : id.number();
    }

    private static IllegalArgumentException noLongerHeld(BorrowId id, String done) {
        return new IllegalArgumentException("Nothing was " + done + ": connection " + id + " is no longer held");
    }

    @GuardedBy(HELD)
    private Bucket<C> active(long id) {
        Bucket<C> bucket = buckets.byId(id);
        if (!buckets.active.contains(bucket)) {
            throw new IllegalStateException("Bucket " + id + " is reclaimed already");
        }
        return bucket;
    }

    /** Logs and returns what the steps did to the buckets. */
    private String reported(String name, LongConsumer steps) {
        return announced(now -> name + ": " + parts.sweeper.report(() -> steps.accept(now)));
    }

    private void logged(String message, Runnable steps) {
        announced(now -> {
            steps.run();
            return message;
        });
    }

    /** Logs and returns what the operation says. */
    private String announced(LongFunction<String> operation) {
        Audit audit = audit();
        return whileOpen(now -> audit.operation(operation.apply(now)));
    }

    /** As {@link #announced}, for an action that may wait for a disk. */
    private String outsideTheLock(Supplier<String> action) {
        requireOpen();
        return audit().operation(action.get());
    }

    /** It asks the server who is there, so it is made before the lock is taken. */
    private Audit audit() {
        return new Audit(pool.events, users.get());
    }

    private <T> T whileOpen(LongFunction<T> operation) {
        return housekeeper.change(now -> {
            requireOpen();
            return operation.apply(now);
        });
    }

    private void requireOpen() {
        if (pool.isClosed()) {
            throw new IllegalStateException("Pool " + pool.shownName + " is closed");
        }
    }
}
