package io.bucketpool.console.remote;

import static java.util.stream.Collectors.joining;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A way to end the work of several borrows. One refusal does not stop the rest, and all are thrown together at the end. */
public enum BorrowAction {
    CANCEL,
    ABORT;

    /** A cancel waits for its statement to end, which may take seconds. */
    private static final int AT_ONCE = 16;

    private static final int MOST_TOLD = 3;

    public boolean appliesTo(SlotSnapshot slot) {
        return !slot.borrowId().isEmpty() && (this == ABORT || slot.activity() == SlotSnapshot.Activity.RUNNING);
    }

    /** For borrows that an operator has named one by one. */
    public void applyToEach(Pool pool, List<BorrowId> ids, Consumer<String> say) {
        Map<BorrowId, String> refusals = attempt(pool, ids, say);
        failIfAny(refusals, ids.size() - refusals.size());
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
            List<BorrowId> left = ids(HeldGroup.borrowsIn(pool.read().snapshot()));
            refusals.keySet().stream()
                    .filter(id -> !left.contains(id))
                    .forEach(id -> say.accept("Connection " + id + " has finished by itself."));
            refusals.keySet().retainAll(left);
        }
        failIfAny(refusals, ended);
        return ended;
    }

    private List<BorrowId> ids(List<SlotSnapshot> slots) {
        return slots.stream()
                .filter(this::appliesTo)
                .map(slot -> BorrowId.parse(slot.borrowId()))
                .toList();
    }

    /** Returns the refusals. After any other failure it starts no more, but still tells of those that were done. */
    private Map<BorrowId, String> attempt(Pool pool, List<BorrowId> ids, Consumer<String> say) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        AtomicReference<@Nullable Failure> worse = new AtomicReference<>();
        try {
            List<Future<String>> reports = ids.stream()
                    .map(id -> threads.submit(() -> apply(pool, id, worse)))
                    .toList();
            Map<BorrowId, String> refusals = new LinkedHashMap<>();
            for (int i = 0; i < ids.size(); i++) {
                try {
                    say.accept(Failure.sorted(reports.get(i)::get));
                } catch (Failure failure) {
                    refusals.put(ids.get(i), failure.getMessage());
                }
            }
            Failure failure = worse.get();
            if (failure != null) {
                throw new Failure(failure.kind(), failure.getMessage() + beside(ids.size() - refusals.size()), failure);
            }
            return refusals;
        } finally {
            threads.shutdownNow();
        }
    }

    private String apply(Pool pool, BorrowId id, AtomicReference<@Nullable Failure> worse) {
        Failure earlier = worse.get();
        if (earlier != null) {
            throw earlier;
        }
        try {
            return Failure.sorted(() -> this == CANCEL ? pool.cancel(id) : pool.abort(id));
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.REFUSED) {
                worse.compareAndSet(null, failure);
            }
            throw failure;
        }
    }

    private void failIfAny(Map<BorrowId, String> refusals, int ended) {
        if (!refusals.isEmpty()) {
            String more = refusals.size() > MOST_TOLD ? "; and " + (refusals.size() - MOST_TOLD) + " more" : "";
            throw new Failure(
                    Failure.Kind.REFUSED,
                    refusals.values().stream().limit(MOST_TOLD).collect(joining("; ", "", more + beside(ended))));
        }
    }

    private String beside(int ended) {
        return ended == 0
                ? ""
                : " (" + (this == CANCEL ? "cancelled " : "aborted ") + Words.count(ended, "other") + ")";
    }
}
