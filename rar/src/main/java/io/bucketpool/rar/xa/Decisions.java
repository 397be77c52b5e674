package io.bucketpool.rar.xa;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * What a pool with nodes remembers of its branches' outcomes. A server forgets a branch once it is finished, but a replica
 * that is promoted may have received only the prepare. The server would then roll back what it had committed.
 */
final class Decisions {
    /** Of each kind that is over. This covers a replica that is 30 seconds behind at over 600 transactions a second. */
    static final int REMEMBERED = 20_000;

    /** A server finishes a branch through whichever pool lists it, and several pools may have one database. */
    private static final Set<Decisions> OF_RUNNING_POOLS = ConcurrentHashMap.newKeySet();

    @GuardedBy("this")
    private final Map<BranchId, Decision> open = new LinkedHashMap<>();

    /** Kept apart from the routine ones, which would push them out long before an old primary is back with its copies. */
    @GuardedBy("this")
    private final Map<BranchId, Decision> recovered = new LinkedHashMap<>();

    @GuardedBy("this")
    private final Map<BranchId, Decision> routine = new LinkedHashMap<>();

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
        return Stream.of(open, recovered, routine)
                .flatMap(kind -> Stream.ofNullable(kind.get(id)))
                .findFirst();
    }

    /** For a branch that has lost its connection. */
    synchronized void add(Decision decision) {
        open.put(decision.id, decision);
    }

    /** For a branch that was finished on its own connection. */
    synchronized void addCarriedOut(BranchId id, Outcome outcome) {
        Decision decision = new Decision(id, outcome, null);
        decision.settle(null);
        decision.told = true;
        keep(routine, decision);
    }

    /**
     * Those that are not yet settled, or whose end the server has yet to hear.
     *
     * <p>A server may never ask again, so only the newest settled commits wait for it. An older one has nothing left to do in
     * the database. Scans no longer list it, and for a while it still answers a server that asks. One that is not settled always stays.
     */
    synchronized List<Decision> open() {
        List<Decision> awaited = new ArrayList<>();
        for (Decision decision :
                open.values().stream().filter(Decision::isSettled).toList()) {
            if (decision.isAwaited()) {
                awaited.add(decision);
            } else {
                keep(recovered, decision);
            }
        }
        // A report of lost work is the last to go.
        awaited.sort(Comparator.comparing(decision -> decision.error() != null));
        for (int i = 0; i < awaited.size() - REMEMBERED; i++) {
            keep(recovered, awaited.get(i));
        }
        return List.copyOf(open.values());
    }

    synchronized boolean isEmpty() {
        return open.isEmpty() && recovered.isEmpty() && routine.isEmpty();
    }

    /** Says that a node may have a branch whose outcome is known, though no node has changed. */
    void markNews() {
        news.set(true);
    }

    boolean takeNews() {
        return news.getAndSet(false);
    }

    @GuardedBy("this")
    private void keep(Map<BranchId, Decision> kind, Decision decision) {
        open.remove(decision.id);
        kind.put(decision.id, decision);
        if (kind.size() > REMEMBERED) {
            kind.remove(kind.keySet().iterator().next());
        }
    }
}
