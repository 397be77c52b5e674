package io.bucketpool.internal.cluster;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.cluster.NodesFileWatch.Listing;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.settings.NodeNames;
import io.bucketpool.internal.settings.NodesFile;
import io.bucketpool.internal.spi.Departure;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps a cluster's nodes in step with {@code nodesFile}. A node that leaves the list goes through three stages: it may be a last
 * resort in a {@link Handover}, it is drained, and in an XA pool it waits as a {@link Departure}. Then it is forgotten.
 */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class Relisting implements Guarded {
    /** A node that has left may have to be kept for good, as for a leak, so a list is refused that would make more. */
    private static final int MOST_KEPT = 2 * NodeNames.MOST;

    private final PoolContext<?> pool;
    private final Buckets<?> buckets;
    private final Membership members;
    private final NodeJudging judging;
    private final NodeNews news;
    private final NodesFileWatch watch;

    /** Why the file is not obeyed, or an empty string. */
    String problem = "";

    Relisting(
            PoolContext<?> pool,
            NodesFile file,
            Buckets<?> buckets,
            Membership members,
            NodeJudging judging,
            NodeNews news) {
        this.pool = pool;
        this.buckets = buckets;
        this.members = members;
        this.judging = judging;
        this.news = news;
        this.watch = new NodesFileWatch(pool, file);
    }

    /** Forgets the nodes that are done with, and then applies a list that has stood. */
    @GuardedBy(HELD)
    void follow(long now) {
        if (pool.isClosed()) {
            return;
        }
        members.all().forEach(this::seeOff);
        Listing stood = watch.collect(now);
        if (stood != null) {
            report(stood.problem().isEmpty() ? apply(stood.nodes(), now) : stood.problem());
        }
        pool.findings.departures = members.all().stream()
                .map(node -> node.departure)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns when to look again. */
    @GuardedBy(HELD)
    long readIfDue(long now) {
        return watch.readIfDue(now);
    }

    /** Returns why it could not, or an empty string. Each read tries again, since the reason may pass. */
    private String apply(List<String> list, long now) {
        List<String> before = members.listed();
        String objection = objection(list, before);
        if (!objection.isEmpty()) {
            return watch.refused(objection).problem();
        }
        if (!list.equals(before)) {
            List<String> warned = pool.reserved.with(before).warnings(buckets.settings());
            members.relist(list, now);
            announce(String.join(", ", before), String.join(", ", list));
            pool.reserved.with(list).warnings(buckets.settings()).stream()
                    .filter(warning -> !warned.contains(warning))
                    .forEach(warning -> pool.events.log(Level.WARNING, warning));
        }
        return "";
    }

    private String objection(List<String> list, List<String> before) {
        List<String> kept = members.namesUnder(list);
        int needed = pool.reserved.with(kept).inAll(buckets.settings().values()) + 1;
        int limit = buckets.settings().count(Setting.CONNECTION_LIMIT);
        if (kept.size() > MOST_KEPT) {
            return "with the nodes that have yet to leave, the pool would have over " + MOST_KEPT;
        } else if (limit != 0 && limit < needed) {
            return "each node has a control connection until it has left, so connectionLimit must be at least "
                    + needed;
        }
        return before.size() == 1 && list.size() > 1 ? judging.objectionToSeveral() : "";
    }

    private void announce(String before, String after) {
        pool.events.publish(
                PoolEvent.Kind.NODES_CHANGED,
                "nodes changed from " + before + " to " + after,
                Map.of("setting", Setting.NODES.key(), "oldValue", before, "newValue", after));
    }

    private void report(String next) {
        if (next.isEmpty() && !problem.isEmpty()) {
            pool.events.log(Level.INFO, "nodesFile is in order again");
        } else if (!next.equals(problem)) {
            pool.events.log(Level.WARNING, "The nodes stay as they are, since " + next);
        }
        problem = next;
    }

    private void seeOff(ClusterNode node) {
        if (!node.isDismissed()
                || node.pooled.connections > 0
                || !buckets.allOn(node.pooled).isEmpty()) {
            return;
        }
        if (node.mayHoldBranches && node.departure == null) {
            node.departure = new Departure(node.node.name);
        }
        if (node.isFreeToGo() && node.watch.isStopped()) {
            judging.forget(node.node.name);
            members.forget(node);
            news.forgotten(node);
            ConnectorCall.run(pool, requireNonNull(pool.database)::forgetFormerNodes);
        }
    }
}
