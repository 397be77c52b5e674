package io.bucketpool.rar.xa;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.spi.Departure;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.transaction.xa.XAException;

/**
 * Lets the pool forget a node that has left {@code nodesFile}, once recovery has no more need of it.
 *
 * <p>The pool has no connection to such a node, so any branch of its own is on the first list that the node gives. Later ones
 * are those of other pools, which may go on using the node.
 */
final class Departures {
    private static final long LONGEST_PAUSE = SECONDS.toNanos(15);

    private final JdbcPool pool;
    private final Decisions decisions;
    private final Lookout lookout = new Lookout(this::look, LONGEST_PAUSE);

    /** The branches that have been on each of a node's lists. */
    private final Map<Departure, Set<BranchId>> lasting = new HashMap<>();

    Departures(JdbcPool pool, Decisions decisions) {
        this.pool = pool;
        this.decisions = decisions;
        lookout.start();
    }

    void stop() {
        lookout.stop();
    }

    private void look() {
        List<Departure> waiting = pool.view().findings().departures.stream()
                .filter(departure -> !departure.keptBecause().isEmpty())
                .toList();
        lasting.keySet().retainAll(waiting);
        if (!waiting.isEmpty()) {
            // A change in any of these may let a node go, and so may the node itself, at any time.
            lookout.see(List.of(waiting, pool.view().findings().primaryIdentity(), unsettled()), false);
            lookout.attemptIfDue(() -> {
                ask(waiting);
                return false;
            });
        }
    }

    /** A prepare that has lost its connection may land after the list was read. Its decision is open before that, or after. */
    private void ask(List<Departure> waiting) {
        List<Decision> unsettled = new ArrayList<>(unsettled());
        RecoveryScan scan = new RecoveryScan(pool);
        scan.visitAll(visit -> {
            for (Departure departure : waiting) {
                if (departure.node.equals(visit.node())) {
                    List<BranchId> listed = PreparedBranches.on(visit.connection()).stream()
                            .map(BranchId::of)
                            .toList();
                    lasting.computeIfAbsent(departure, first -> new HashSet<>(listed))
                            .retainAll(listed);
                }
            }
        });
        unsettled.addAll(unsettled());
        waiting.forEach(departure -> departure.keepBecause(whyNeeded(departure, scan, unsettled)));
    }

    private List<Decision> unsettled() {
        return decisions.open().stream()
                .filter(decision -> !decision.isSettled())
                .toList();
    }

    private String whyNeeded(Departure departure, RecoveryScan scan, List<Decision> unsettled) {
        XAException missed = scan.missed().get(departure.node);
        Set<BranchId> branches = lasting.get(departure);
        if (missed != null && !scan.canSpare(departure.node)) {
            return "it may hold an XA branch in doubt, and cannot be asked: "
                    + SafeText.message(String.valueOf(missed.getCause()));
        } else if (missed == null && branches == null) {
            return departure.keptBecause();
        } else if (branches != null && !branches.isEmpty()) {
            int held = branches.size();
            return "it holds " + (held == 1 ? "an XA branch" : held + " XA branches") + " in doubt";
        }
        return unsettled.stream().anyMatch(decision -> decision.beganOn(departure.node))
                ? "an XA branch that began there is in doubt"
                : "";
    }
}
