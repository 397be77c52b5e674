package io.bucketpool.internal.policy;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.policy.NodeView.Health;
import io.bucketpool.internal.settings.Cluster;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The policy that decides which nodes serve.
 *
 * <p>If no node that is well will do, those that serve carry on. Their connections are checked before they are lent, so
 * nothing is lost by that, and a stall of the database does not cost the pool its connections.
 */
public final class NodeChoice {
    private NodeChoice() {}

    /** The indexes of the nodes that are to serve. */
    public static List<Integer> choose(Cluster.Wanted wanted, List<NodeView> nodes) {
        return switch (wanted) {
            case ANY -> orElseCarryOn(preferSteady(nodes, NodeView::isWell), nodes);
            case REPLICA -> orElseCarryOn(replicasOrPrimary(nodes), nodes);
            case PRIMARY -> primary(nodes);
        };
    }

    private static List<Integer> replicasOrPrimary(List<NodeView> nodes) {
        List<Integer> replicas = preferSteady(nodes, node -> node.isWell(Role.REPLICA));
        boolean replicaMayAnswer = nodes.stream().anyMatch(node -> node.health() == Health.UNHEARD);
        return !replicas.isEmpty() || replicaMayAnswer ? replicas : primary(nodes);
    }

    private static List<Integer> primary(List<NodeView> nodes) {
        List<Integer> present = where(nodes, node -> carriesOn(node) && node.role() == Role.PRIMARY);
        if (present.isEmpty()) {
            return firstWritable(nodes);
        }
        NodeView held = nodes.get(present.get(0));
        // A second of silence is reason enough to follow a promotion, but not to change sides between two primaries.
        List<Integer> successors = where(
                nodes,
                node -> node.isWell(Role.PRIMARY)
                        && (held.health() == Health.DOWN
                                || (held.health() == Health.SILENT && !held.isRivalledBy(node))));
        return (successors.isEmpty() ? present : successors).subList(0, 1);
    }

    /** In the order of the list, so that pools which start while two are writable agree. */
    private static List<Integer> firstWritable(List<NodeView> nodes) {
        return where(nodes, node -> node.isWell(Role.PRIMARY) || node.health() == Health.UNHEARD).stream()
                .limit(1)
                .filter(index -> nodes.get(index).isWell())
                .toList();
    }

    private static List<Integer> preferSteady(List<NodeView> nodes, Predicate<NodeView> fit) {
        List<Integer> steady = where(nodes, fit.and(node -> node.steady() || node.serving()));
        return steady.isEmpty() ? where(nodes, fit) : steady;
    }

    private static List<Integer> orElseCarryOn(List<Integer> chosen, List<NodeView> nodes) {
        return chosen.isEmpty() ? where(nodes, NodeChoice::carriesOn) : chosen;
    }

    private static boolean carriesOn(NodeView node) {
        return node.serving() && node.health() != Health.DRAINED;
    }

    private static List<Integer> where(List<NodeView> nodes, Predicate<NodeView> test) {
        return IntStream.range(0, nodes.size())
                .filter(index -> test.test(nodes.get(index)))
                .boxed()
                .toList();
    }
}
