package io.bucketpool.rar.xa;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.util.List;
import java.util.function.Predicate;

/** What a pool makes of its nodes at one moment, as far as it bears on where a branch can be and may be finished. */
record Topology(JdbcSettings settings, Dialect dialect, List<NodeSnapshot> nodes, boolean onlyReplicas) {

    static Topology of(JdbcPool pool) {
        return new Topology(
                pool.settings(),
                pool.dialect(),
                hasNodes(pool.settings()) ? pool.pool().snapshot().nodes() : List.of(),
                pool.view().findings().listsOnlyReplicas());
    }

    /** A pool without nodes has one database, which is always believed. */
    static boolean hasNodes(JdbcSettings settings) {
        return settings.cluster().hasNodes();
    }

    boolean hasNodes() {
        return hasNodes(settings);
    }

    /** A pool without nodes has one, with no name. */
    List<String> names() {
        return hasNodes() ? nodes.stream().map(NodeSnapshot::name).toList() : List.of("");
    }

    /** Whether each node that is no replica may be a database of its own, which no other can speak for. */
    boolean areIndependent() {
        return !hasNodes()
                || settings.cluster().role() == Wanted.ANY
                || !(dialect.knowsRoles() || Dialects.isUntold(dialect));
    }

    /** Whether the pool was configured for work that changes nothing. */
    boolean onlyReads() {
        Wanted role = settings.cluster().role();
        return role == Wanted.REPLICA
                || (role != Wanted.PRIMARY && settings.cluster().readOnly());
    }

    /** Whether the pool may do without a primary, and knows of none among its nodes. */
    boolean needsNoPrimary() {
        return settings.cluster().role() != Wanted.PRIMARY
                && (onlyReplicas || onlyReads() || areIndependent())
                && names().stream().noneMatch(this::isBelieved);
    }

    /** Whether work is meant to begin only on the true primary or its equals. */
    boolean followsPrimary() {
        return !areIndependent() && !onlyReads() && !needsNoPrimary();
    }

    /** Whether a node is the true primary or one of a set of equals. */
    boolean isBelieved(String node) {
        return is(node, Finding.TRUE_PRIMARY) || is(node, Finding.EQUAL);
    }

    boolean is(String node, Finding finding) {
        return has(node, found -> found.finding() == finding);
    }

    boolean wasReplica(String node) {
        return has(node, found -> found.role() == NodeSnapshot.Role.REPLICA);
    }

    boolean isIn(String node, State state) {
        return has(node, found -> found.state() == state);
    }

    /** Whether a replica lists and could finish its copy of a branch, and can have branches of its own. */
    boolean replicasHaveBranches() {
        return dialect.transactions.replicasListBranches();
    }

    /** False for a node that the pool has forgotten. */
    private boolean has(String node, Predicate<NodeSnapshot> trait) {
        return nodes.stream().anyMatch(found -> found.name().equals(node) && trait.test(found));
    }
}
