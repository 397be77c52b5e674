package io.bucketpool.console.words;

import static io.bucketpool.console.words.NodeWords.answers;
import static io.bucketpool.console.words.NodeWords.failing;
import static io.bucketpool.console.words.NodeWords.takenOut;
import static io.bucketpool.console.words.NodeWords.troubled;
import static io.bucketpool.console.words.NodeWords.truePrimary;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What is amiss with the nodes of a cluster, and what an operator can do about it. */
public final class NodeNotes {
    private static final int MOST_IN_BRIEF = 5;

    private NodeNotes() {}

    /** A sentence for each node that calls for one, and then any advice. Empty while all is well. */
    public static List<String> of(PoolSnapshot pool) {
        return of(pool, Integer.MAX_VALUE);
    }

    /** Few enough for one line. The nodes that vie for the writes are the last to be left out. */
    static List<String> inBrief(PoolSnapshot pool) {
        return of(pool, MOST_IN_BRIEF);
    }

    private static List<String> of(PoolSnapshot pool, int most) {
        boolean inDoubt = pool.lacksPrimary() || pool.nodes().stream().anyMatch(NodeSnapshot::rival);
        List<NodeSnapshot> noted = pool.nodes().stream()
                .filter(node -> troubled(node)
                        || takenOut(node)
                        || !node.reason().isEmpty()
                        || (answers(node) && (pool.lacksPrimary() || (inDoubt && truePrimary(node)))))
                .sorted(comparing(node -> !node.rival() && !truePrimary(node)))
                .toList();
        List<String> notes = new ArrayList<>();
        if (!pool.nodesProblem().isEmpty()) {
            notes.add("The nodes stay as they are, since " + pool.nodesProblem() + ".");
        }
        noted.stream().limit(most).map(NodeNotes::note).forEach(notes::add);
        if (noted.size() > most) {
            notes.add("The command nodes tells of " + (noted.size() - most) + " more.");
        }
        String advice = inDoubt ? advice(pool) : "";
        if (!advice.isEmpty()) {
            notes.add(advice);
        }
        return notes;
    }

    private static String note(NodeSnapshot node) {
        if (failing(node) || takenOut(node)) {
            return "Node " + node.name() + " is " + NodeWords.state(node)
                    + (truePrimary(node) ? ", and is still the true primary" : "")
                    + (takenOut(node) && !node.reason().isEmpty() ? ": " + node.reason() : "")
                    + ".";
        }
        String why = node.reason().isEmpty() ? "" : (truePrimary(node) ? ", but " : ": ") + node.reason();
        return "Node " + node.name() + " " + claim(node) + why + ".";
    }

    private static String claim(NodeSnapshot node) {
        if (node.rival()) {
            return "claims to be writable, and is not believed";
        }
        return switch (node.finding()) {
            case TRUE_PRIMARY -> "is the true primary";
            case LAGGING -> "is a lagging replica";
            case CUT_OFF -> "is cut off";
            default ->
                switch (node.role()) {
                    case PRIMARY -> "claims to be writable";
                    case REPLICA -> "is a replica";
                    case READ_ONLY -> "is read-only";
                    default -> "answers";
                };
        };
    }

    private static String advice(PoolSnapshot pool) {
        String rivals = names(pool, NodeSnapshot::rival);
        String believed = names(pool, NodeWords::truePrimary);
        if (rivals.isEmpty()) {
            boolean promotable = !names(pool, node -> answers(node) && node.role() == NodeSnapshot.Role.REPLICA)
                    .isEmpty();
            return promotable
                    ? "Bring the primary back, or promote a replica. If one of these is the true primary all the same, say so with accept-primary."
                    : "";
        } else if (believed.isEmpty()) {
            return "Name the true primary with accept-primary, and fence any other writable node, so that it takes no writes.";
        }
        return pool.lacksPrimary()
                ? "Bring " + believed + " back and fence " + rivals
                        + ". Or, if the true primary is lost for good, name its successor with accept-primary."
                : "Fence " + rivals
                        + ", so that it takes no writes. Or, if the pool has the wrong primary, name the right one with accept-primary.";
    }

    private static String names(PoolSnapshot pool, Predicate<NodeSnapshot> which) {
        return pool.nodes().stream().filter(which).map(NodeSnapshot::name).collect(joining(" and "));
    }
}
