package io.bucketpool.rar;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What a pool with nodes remembers of its branches' outcomes. A server forgets a branch once it is finished, but a replica
 * that is promoted may have received only the prepare. The server would then roll back what it had committed.
 */
final class Decisions {
    /** Of those that are over. This covers a replica that is 30 seconds behind at over 600 transactions a second, in 6 MB. */
    static final int REMEMBERED = 20_000;

    /** A server finishes a branch through whichever pool lists it, and several pools may have one database. */
    private static final Set<Decisions> OF_RUNNING_POOLS = ConcurrentHashMap.newKeySet();

    @GuardedBy("this")
    private final Map<BranchId, Decision> open = new HashMap<>();

    @GuardedBy("this")
    private final Map<BranchId, Decision> over = new LinkedHashMap<>();

    private final AtomicBoolean news = new AtomicBoolean();

    /** A commit, if any pool knows of one. */
    static Optional<Decision> ofAnyPool(BranchId id) {
        return OF_RUNNING_POOLS.stream()
                .flatMap(decisions -> decisions.find(id).stream())
                .min(Comparator.comparing(decision -> decision.outcome != Outcome.COMMIT));
    }

    void share() {
        OF_RUNNING_POOLS.add(this);
    }

    void withdraw() {
        OF_RUNNING_POOLS.remove(this);
    }

    synchronized Optional<Decision> find(BranchId id) {
        return Optional.ofNullable(open.getOrDefault(id, over.get(id)));
    }

    synchronized void add(Decision decision) {
        if (!isOver(decision)) {
            open.put(decision.id, decision);
            return;
        }
        open.remove(decision.id);
        over.put(decision.id, decision);
        if (over.size() > REMEMBERED) {
            over.remove(over.keySet().iterator().next());
        }
    }

    /** Those that are not yet settled, or whose end the server has yet to hear. */
    synchronized List<Decision> open() {
        open.values().stream().filter(Decisions::isOver).toList().forEach(this::add);
        return List.copyOf(open.values());
    }

    synchronized boolean isEmpty() {
        return open.isEmpty() && over.isEmpty();
    }

    /** Says that a node may have a branch whose outcome is known, though no node has changed. */
    void markNews() {
        news.set(true);
    }

    boolean takeNews() {
        return news.getAndSet(false);
    }

    private static boolean isOver(Decision decision) {
        return decision.isSettled() && !decision.isAwaited();
    }
}
