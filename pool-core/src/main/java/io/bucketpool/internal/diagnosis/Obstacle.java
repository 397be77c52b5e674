package io.bucketpool.internal.diagnosis;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.Comparator;
import java.util.Optional;

/** Whether a borrower would be served now and, if not, what stands in the way. */
public record Obstacle(Condition condition, String text) {

    /** The first that applies. */
    public enum Condition {
        SUSPENDED,
        NO_NODE,
        CONNECTS_FAILING,
        FULL,
        WAITING,
        LENDING
    }

    public static Obstacle of(PoolSnapshot pool) {
        String waiting = pool.waiting() == 0 ? "" : ", with " + pool.waiting() + " waiting";
        long taken = taken(pool);
        if (pool.suspended()) {
            return new Obstacle(
                    Condition.SUSPENDED,
                    "Suspended until an operator resumes it" + waiting + ". " + Words.count(pool.open(), "connection")
                            + " still open." + longest(pool));
        } else if (!pool.nodes().isEmpty()
                && pool.nodes().stream().noneMatch(node -> node.state() == NodeSnapshot.State.SERVING)) {
            return new Obstacle(
                    Condition.NO_NODE,
                    (pool.needsPrimary() ? "No writable node" : "No node") + " can serve" + waiting + ".");
        } else if (!pool.connectFailure().isEmpty() && taken < pool.effectiveMaxPoolSize()) {
            return new Obstacle(
                    Condition.CONNECTS_FAILING,
                    "Connects are failing" + waiting + ": " + SafeText.message(pool.connectFailure()));
        } else if (pool.shared().holdsBack() && (pool.idle() == 0 || pool.waiting() > 0)) {
            return new Obstacle(
                    Condition.FULL,
                    "Held back by sharedLimit" + waiting + ": " + share(pool.shared()) + "." + burden(pool)
                            + longest(pool));
        } else if (taken >= pool.lendable()) {
            return new Obstacle(
                    Condition.FULL, "Full: " + pool.ceilingReason() + waiting + "." + burden(pool) + longest(pool));
        } else if (pool.waiting() > 0) {
            return new Obstacle(Condition.WAITING, whyWaiting(pool, pool.lendable() - taken));
        }
        return new Obstacle(
                Condition.LENDING, "Lending." + (count(pool, SlotSnapshot.State.LONG_HELD) == 0 ? "" : longest(pool)));
    }

    public static String share(SharedLimitSnapshot shared) {
        return "this member has %s, and the fleet of %s has %s of %s"
                .formatted(shared.granted(), shared.members(), shared.fleetUse(), shared.limit());
    }

    public static String reserve(CallersSnapshot all) {
        return Words.count(all.reserve(), "connection") + (all.reserve() == 1 ? " is" : " are")
                + " kept for quick callers.";
    }

    public static boolean isHeld(SlotSnapshot slot) {
        return slot.state() == SlotSnapshot.State.IN_USE || slot.state() == SlotSnapshot.State.LONG_HELD;
    }

    /** Such as {@code 17.4032}. A connection that is just being handed to a borrower has no borrow to name yet. */
    public static String name(SlotSnapshot slot) {
        return slot.borrowId().isEmpty() ? "-" : slot.borrowId();
    }

    /** A sentence on the slot that has been held the longest. */
    public static String oldest(SlotSnapshot slot) {
        return "The oldest borrow is %s, held by %s for %s."
                .formatted(name(slot), SafeText.message(slot.holder()), Times.words(slot.heldMillis()));
    }

    /** Why borrowers wait though the pool has room for this many more. */
    private static String whyWaiting(PoolSnapshot pool, long room) {
        String waiting = Words.count(pool.waiting(), "borrower") + " waiting";
        CallersSnapshot callers = pool.callers();
        Optional<CallerLimitSnapshot> reached = callers.limits().stream()
                .filter(limit -> limit.waiting() > 0 && limit.holding() >= limit.most())
                .max(Comparator.comparingInt(CallerLimitSnapshot::waiting));
        long connecting = count(pool, SlotSnapshot.State.CONNECTING);
        long checking = count(pool, SlotSnapshot.State.CHECKING);
        if (reached.isPresent()) {
            return "Held back by callerLimits, with %s waiting: %s may have %s."
                    .formatted(
                            pool.waiting(), reached.get().code(), reached.get().most());
        } else if (room <= callers.reserve()) {
            return "Full for slow callers, with " + pool.waiting() + " waiting. " + reserve(callers) + burden(pool);
        } else if (connecting + checking == 0 && callers.callers().stream().anyMatch(CallerSnapshot::nests)) {
            return waiting + ", since the last connections are kept for nested borrows." + burden(pool);
        }
        return waiting + ", with " + connecting + " connecting and " + checking + " being checked.";
    }

    private static String burden(PoolSnapshot pool) {
        return pool.callers().burden().isEmpty() ? "" : " " + pool.callers().burden() + ".";
    }

    /** The slots that count toward what the pool can lend, and can give a borrower nothing. */
    private static long taken(PoolSnapshot pool) {
        return pool.buckets().stream()
                .filter(bucket -> bucket.state() == BucketSnapshot.State.ACTIVE)
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> isHeld(slot) || slot.state() == SlotSnapshot.State.CLOSING)
                .count();
    }

    private static long count(PoolSnapshot pool, SlotSnapshot.State state) {
        return pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> slot.state() == state)
                .count();
    }

    private static String longest(PoolSnapshot pool) {
        long heldLong = count(pool, SlotSnapshot.State.LONG_HELD);
        return pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(Obstacle::isHeld)
                .max(Comparator.comparingLong(SlotSnapshot::heldMillis))
                .map(slot -> (heldLong == 0 ? "" : " " + heldLong + " held long.") + " " + oldest(slot))
                .orElse("");
    }
}
