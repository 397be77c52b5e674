package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Health;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Decides which nodes serve, once they have been judged.
 *
 * <p>If no node that is well will do, those that serve carry on, unless they have been found unfit. Their connections are
 * checked before they are lent, so nothing is lost by that, and a stall of the database does not cost the pool its connections.
 *
 * @param judgements one for each node
 * @param listed how many of the nodes are to stay
 */
public record NodeChoice(Judge judge, List<NodeView> nodes, List<Judgement> judgements, int listed) {

    /**
     * The indexes of the nodes that are to serve.
     *
     * @param sharing whether one server must keep the count of a shared limit
     */
    public List<Integer> choose(Cluster cluster, boolean sharing) {
        return switch (cluster.role()) {
            case ANY -> among(this::answersSoundly);
            case PRIMARY -> oneOf(this::writes);
            case REPLICA -> replicasOrPrimary();
            case AUTO -> {
                if (sharing) {
                    yield needsSeveralServers() ? List.of() : oneOf(this::writes);
                }
                yield among(node -> hasNoRoles(node)
                        || (cluster.readOnly() ? isPrimary(node) || isSound(node) : writes(node) || standsIn(node)));
            }
        };
    }

    /** Whether {@code nodeRole=auto} would spread the work over servers that each have locks of their own. */
    public boolean needsSeveralServers() {
        return listed > 1 && spreadsWork();
    }

    /** Whether that would be so if there were several nodes. */
    public boolean spreadsWork() {
        return !where(node -> finding(node) == Finding.EQUAL || standsIn(node)).isEmpty();
    }

    /** Whether only a node that takes writes may serve. */
    public boolean needsPrimary(Cluster cluster) {
        return cluster.role() == Cluster.Wanted.PRIMARY
                || (cluster.isForWrites()
                        && !judge.listsOnlyReplicas()
                        && where(node -> standsIn(node)
                                        || (hasNoRoles(node) && nodes.get(node).answeredAt() > 0))
                                .isEmpty());
    }

    private List<Integer> replicasOrPrimary() {
        boolean replicaIsDue = !where(node -> (nodes.get(node).health() == Health.UNHEARD
                                && nodes.get(node).serving()
                                && isSound(node))
                        || (nodes.get(node).isWell() && (isSound(node) || isPending(node))))
                .isEmpty();
        if (replicaIsDue
                || where(node -> isPrimary(node) && nodes.get(node).isWell()).isEmpty()) {
            List<Integer> replicas = among(this::isSound);
            return replicas.isEmpty() ? carryingOn(this::isPrimary) : replicas;
        }
        return oneOf(this::isPrimary);
    }

    /** In the order of the list, so that pools agree, but the one that serves stays. */
    private List<Integer> oneOf(IntPredicate fit) {
        List<Integer> all = among(fit);
        return all.stream()
                .filter(node -> nodes.get(node).serving())
                .findFirst()
                .or(() -> all.stream().findFirst())
                .stream()
                .toList();
    }

    private List<Integer> among(IntPredicate fit) {
        IntPredicate well = fit.and(node -> nodes.get(node).isWell());
        List<Integer> steady = where(
                well.and(node -> nodes.get(node).steady() || nodes.get(node).serving()));
        List<Integer> chosen = steady.isEmpty() ? where(well) : steady;
        return chosen.isEmpty() ? carryingOn(fit) : chosen;
    }

    private List<Integer> carryingOn(IntPredicate fit) {
        return where(
                fit.and(node -> nodes.get(node).serving() && nodes.get(node).health() != Health.DRAINED));
    }

    private boolean writes(int node) {
        return judgements.get(node).writes();
    }

    private boolean isPrimary(int node) {
        return finding(node) == Finding.TRUE_PRIMARY || finding(node) == Finding.EQUAL;
    }

    /** One that serves is not taken out for the moment that it takes to judge it anew. */
    private boolean isSound(int node) {
        return finding(node) == Finding.SOUND
                || (isPending(node) && nodes.get(node).serving());
    }

    private boolean isPending(int node) {
        Role role = nodes.get(node).role();
        return finding(node) == Finding.UNKNOWN && (role == Role.REPLICA || role == Role.READ_ONLY);
    }

    private boolean standsIn(int node) {
        return isSound(node) && judge.mayStandIn(nodes.get(node), nodes);
    }

    private boolean hasNoRoles(int node) {
        return nodes.get(node).report().server().isEmpty();
    }

    private boolean answersSoundly(int node) {
        return switch (finding(node)) {
            case CUT_OFF, LAGGING -> false;
            case ABANDONED -> nodes.get(node).role() != Role.REPLICA;
            default -> true;
        };
    }

    private Finding finding(int node) {
        return judgements.get(node).finding();
    }

    private List<Integer> where(IntPredicate test) {
        return IntStream.range(0, nodes.size()).filter(test).boxed().toList();
    }
}
