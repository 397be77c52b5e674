package io.bucketpool.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.spi.Health;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Passes the work from the nodes that have left the list to those that are on it. A node that served when it left, or was the true
 * primary, or left with all the others, is a <i>last resort</i> until a listed one has a connection to lend. It serves only as far as it is judged fit.
 */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class Handover implements Guarded {
    private final Buckets<?> buckets;
    private final ConnectionLimit limit;

    Handover(Buckets<?> buckets, ConnectionLimit limit) {
        this.limit = limit;
        this.buckets = buckets;
    }

    /**
     * The nodes that are to serve.
     *
     * @param among gives those that would, if only some nodes could
     */
    @GuardedBy(HELD)
    List<ClusterNode> choose(
            List<ClusterNode> all, Function<Predicate<ClusterNode>, List<ClusterNode>> among, long now) {
        if (all.stream().noneMatch(node -> node.lastResort)) {
            return among.apply(node -> true);
        }
        List<ClusterNode> listed = among.apply(node -> node.listed);
        List<ClusterNode> ready = listed.stream()
                .filter(node -> isWell(node, now) && (lends(node) || !node.gate.isShunned(now)))
                .toList();
        List<ClusterNode> together = among.apply(node -> true);
        if (all.stream().anyMatch(node -> node.isAwaited(now))) {
            // A successor is about to answer, so the work is not sent somewhere else first.
            return together;
        } else if (ready.isEmpty()) {
            List<ClusterNode> old = among.apply(node -> node.lastResort);
            return listed.isEmpty() || old.stream().anyMatch(node -> isWell(node, now)) ? old : listed;
        } else if (ready.stream().anyMatch(this::hasTakenOver)) {
            all.forEach(node -> node.lastResort = false);
            return listed;
        }
        boolean overlaps = canOverlap(all, ready, together);
        return Stream.concat(
                        listed.stream(),
                        together.stream().filter(node -> overlaps && node.lastResort && node.isServing()))
                .toList();
    }

    /** Where both may serve and the limits have room for both, no borrower need wait for the first connect. */
    private boolean canOverlap(List<ClusterNode> all, List<ClusterNode> ready, List<ClusterNode> together) {
        long leaving =
                all.stream().filter(node -> node.lastResort && node.isServing()).count();
        return limit.usualAllowance() > leaving
                && ready.stream()
                        .anyMatch(node -> together.contains(node)
                                && (!node.isServing()
                                        || !buckets.activeOn(node.pooled).isEmpty()));
    }

    /** A pool that wants no connection has nothing to wait for. */
    private boolean hasTakenOver(ClusterNode node) {
        return lends(node)
                || (node.isServing()
                        && buckets.active.isEmpty()
                        && !buckets.settings().isOn(Setting.MIN_BUCKETS));
    }

    private boolean lends(ClusterNode node) {
        return buckets.activeSlotsOn(node.pooled).stream().anyMatch(BucketSlot::hasLiveConnection);
    }

    private static boolean isWell(ClusterNode node, long now) {
        return node.watch.health(now) == Health.WELL;
    }
}
