package io.bucketpool.console.words;

import static java.util.stream.Collectors.joining;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Whether a borrower would be served now and, if not, what stands in the way. */
public record Diagnosis(Condition condition, String text) {

    /** The first that applies. */
    public enum Condition {
        SUSPENDED,
        NO_NODE,
        CONNECTS_FAILING,
        FULL,
        WAITING,
        LENDING
    }

    public static Diagnosis of(Reading reading) {
        Diagnosis lending = ofLending(reading.snapshot());
        String problem = reading.snapshot().shared().problem();
        String sessions = reading.sessionResets().problem();
        String returns = reading.returnFailure().isEmpty()
                ? ""
                : " Returns keep closing their connections: " + reading.returnFailure();
        return new Diagnosis(
                lending.condition,
                lending.text
                        + nodesOut(reading.snapshot())
                        + (problem.isEmpty() ? "" : " sharedLimit: " + problem + ".")
                        + returns
                        + (sessions.isEmpty() ? "" : " " + SafeText.message(sessions)));
    }

    private static String nodesOut(PoolSnapshot pool) {
        return NodeNotes.inBrief(pool).stream()
                .map(note -> " " + SafeText.message(note))
                .collect(joining());
    }

    private static Diagnosis ofLending(PoolSnapshot pool) {
        String waiting = pool.waiting() == 0 ? "" : ", with " + pool.waiting() + " waiting";
        long taken = taken(pool);
        if (pool.suspended()) {
            return new Diagnosis(
                    Condition.SUSPENDED,
                    "Suspended until an operator resumes it" + waiting + ". " + Words.count(pool.open(), "connection")
                            + " still open." + longest(pool));
        } else if (NodeWords.isCluster(pool) && NodeWords.countServing(pool) == 0) {
            return new Diagnosis(
                    Condition.NO_NODE,
                    (pool.needsPrimary() ? "No writable node" : "No node") + " can serve" + waiting + ".");
        } else if (!pool.connectFailure().isEmpty() && taken < pool.effectiveMaxPoolSize()) {
            return new Diagnosis(
                    Condition.CONNECTS_FAILING,
                    "Connects are failing" + waiting + ": " + SafeText.message(pool.connectFailure()));
        } else if (pool.shared().holdsBack() && (pool.idle() == 0 || pool.waiting() > 0)) {
            return new Diagnosis(
                    Condition.FULL,
                    "Held back by sharedLimit" + waiting + ": " + PoolWords.share(pool.shared()) + "." + burden(pool)
                            + longest(pool));
        } else if (taken >= pool.lendable()) {
            return new Diagnosis(
                    Condition.FULL, "Full: " + pool.ceilingReason() + waiting + "." + burden(pool) + longest(pool));
        } else if (pool.waiting() > 0) {
            return new Diagnosis(Condition.WAITING, whyWaiting(pool, pool.lendable() - taken));
        }
        return new Diagnosis(
                Condition.LENDING, "Lending." + (count(pool, SlotSnapshot.State.LONG_HELD) == 0 ? "" : longest(pool)));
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
            return "Full for slow callers, with " + pool.waiting() + " waiting. " + CallerWords.reserve(callers)
                    + burden(pool);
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
                .filter(slot -> SlotWords.held(slot) || slot.state() == SlotSnapshot.State.CLOSING)
                .count();
    }

    private static long count(PoolSnapshot pool, SlotSnapshot.State state) {
        return pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> slot.state() == state)
                .count();
    }

    private static String longest(PoolSnapshot pool) {
        List<Holding> holdings = Holding.allOf(pool);
        if (holdings.isEmpty()) {
            return "";
        }
        SlotSnapshot slot = holdings.get(0).slot();
        long heldLong = count(pool, SlotSnapshot.State.LONG_HELD);
        return (heldLong == 0 ? "" : " " + heldLong + " held long.")
                + " The oldest borrow is %s, held by %s for %s."
                        .formatted(
                                SlotWords.name(slot), SafeText.message(slot.holder()), Times.words(slot.heldMillis()));
    }
}
