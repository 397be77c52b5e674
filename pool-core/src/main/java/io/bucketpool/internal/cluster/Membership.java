package io.bucketpool.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.control.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster's nodes: those that are listed, in their order, and then those that have left the list and are not yet forgotten. */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class Membership implements Guarded {
    private final Roster roster;

    private List<ClusterNode> all;

    /** @param remembered the nodes that may hold XA branches from before the start, listed or not */
    Membership(Roster roster, List<String> remembered) {
        this.roster = roster;
        this.all = roster.all().stream().map(ClusterNode::new).toList();
        List<ClusterNode> unlisted = remembered.stream()
                .filter(name -> named(name).isEmpty())
                .map(name -> new ClusterNode(roster.create(name)))
                .toList();
        unlisted.forEach(node -> node.listed = false);
        replace(Stream.concat(all.stream(), unlisted.stream()).toList());
        all.forEach(node -> node.mayHoldBranches = remembered.contains(node.node.name));
    }

    /** The list itself never changes. */
    @GuardedBy(HELD)
    List<ClusterNode> all() {
        return all;
    }

    @GuardedBy(HELD)
    Optional<ClusterNode> named(String name) {
        return all.stream().filter(node -> node.node.name.equals(name)).findAny();
    }

    @GuardedBy(HELD)
    List<String> listed() {
        return all.stream()
                .filter(node -> node.listed)
                .map(node -> node.node.name)
                .toList();
    }

    /** The names that the pool would have under this list. */
    @GuardedBy(HELD)
    List<String> namesUnder(List<String> list) {
        return Stream.concat(list.stream(), all.stream().map(node -> node.node.name))
                .distinct()
                .toList();
    }

    /**
     * Adds the nodes that are new, and has the others leave. Only one change at a time has last resorts, or they would pile up
     * while no list is any good. An error changes nothing.
     */
    @GuardedBy(HELD)
    void relist(List<String> list, long now) {
        boolean hasLastResort = all.stream().anyMatch(node -> node.lastResort && !list.contains(node.node.name));
        // Such a list may be an error's text, so even the standbys stay until one of its nodes serves.
        boolean allStrangers = list.stream().allMatch(name -> named(name).isEmpty());
        List<ClusterNode> next = new ArrayList<>();
        for (String name : namesUnder(list)) {
            next.add(named(name).orElseGet(() -> ClusterNode.added(roster.create(name), now)));
        }
        replace(next);
        for (int index = 0; index < next.size(); index++) {
            ClusterNode node = next.get(index);
            if (index < list.size()) {
                node.listed = true;
                node.lastResort = false;
                node.departure = null;
            } else if (node.listed) {
                node.listed = false;
                node.lastResort = !hasLastResort
                        && !node.drained
                        && (allStrangers || node.isServing() || node.judgement.finding() == Finding.TRUE_PRIMARY);
            }
        }
    }

    @GuardedBy(HELD)
    void forget(ClusterNode gone) {
        replace(all.stream().filter(node -> !node.equals(gone)).toList());
    }

    private void replace(List<ClusterNode> next) {
        roster.replace(next.stream().map(node -> node.pooled).toList());
        all = next;
    }
}
