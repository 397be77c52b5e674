package io.bucketpool.console.remote;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.text.BorrowId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** A way to end the work of several borrows. One refusal does not stop the rest, and all are thrown together at the end. */
public enum BorrowAction {
    CANCEL,
    ABORT;

    /** A cancel waits for its statement to end, which may take seconds. */
    private static final int AT_ONCE = 16;

    public boolean appliesTo(SlotSnapshot slot) {
        return !slot.borrowId().isEmpty() && (this == ABORT || slot.activity() == SlotSnapshot.Activity.RUNNING);
    }

    /** For borrows that an operator has named one by one. */
    public void applyToEach(Pool pool, List<BorrowId> ids, Consumer<String> say) {
        failIfAny(attempt(pool, ids, say));
    }

    /**
     * For a group, where one that has finished by itself is no failure.
     *
     * @return how many had not finished
     */
    public int applyToGroup(Pool pool, List<SlotSnapshot> group, Consumer<String> say) {
        List<BorrowId> ids = ids(group);
        Map<BorrowId, String> refusals = attempt(pool, ids, say);
        int ended = ids.size() - refusals.size();
        if (!refusals.isEmpty()) {
            List<BorrowId> left = ids(pool.read().snapshot().buckets().stream()
                    .flatMap(bucket -> bucket.slots().stream())
                    .toList());
            refusals.keySet().stream()
                    .filter(id -> !left.contains(id))
                    .forEach(id -> say.accept("Connection " + id + " has finished by itself."));
            refusals.keySet().retainAll(left);
        }
        failIfAny(refusals);
        return ended;
    }

    private List<BorrowId> ids(List<SlotSnapshot> slots) {
        return slots.stream()
                .filter(this::appliesTo)
                .map(slot -> BorrowId.parse(slot.borrowId()))
                .toList();
    }

    /** Returns the refusals. */
    private Map<BorrowId, String> attempt(Pool pool, List<BorrowId> ids, Consumer<String> say) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            List<Future<String>> reports = ids.stream()
                    .map(id -> threads.submit(() -> this == CANCEL ? pool.cancel(id) : pool.abort(id)))
                    .toList();
            Map<BorrowId, String> refusals = new LinkedHashMap<>();
            for (int i = 0; i < ids.size(); i++) {
                try {
                    say.accept(Failure.sorted(reports.get(i)::get));
                } catch (Failure failure) {
                    if (failure.kind() != Failure.Kind.REFUSED) {
                        throw failure;
                    }
                    refusals.put(ids.get(i), failure.getMessage());
                }
            }
            return refusals;
        } finally {
            threads.shutdownNow();
        }
    }

    private static void failIfAny(Map<BorrowId, String> refusals) {
        if (!refusals.isEmpty()) {
            throw new Failure(Failure.Kind.REFUSED, String.join("; ", refusals.values()));
        }
    }
}
