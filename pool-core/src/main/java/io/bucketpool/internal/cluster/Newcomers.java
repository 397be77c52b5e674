package io.bucketpool.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;

/** Has all the nodes that were added together heard before any is judged, since the first to answer may be an old primary. */
@SuppressWarnings("GuardedBy") // All of it runs under the lock, its lambdas too.
final class Newcomers implements Guarded {
    /** The time counts from the first answer, since logins may be slow everywhere. */
    private long endsAt = Scheduler.NEVER;

    @GuardedBy(HELD)
    void hear(List<ClusterNode> all, long now) {
        List<ClusterNode> added = all.stream().filter(node -> node.isNew).toList();
        long answering = added.stream()
                .filter(node -> node.watch.health(now) == Health.WELL)
                .count();
        if (answering > 0) {
            endsAt = Math.min(endsAt, now + ClusterNode.HEARING);
        }
        if (answering == added.size() || now >= endsAt) {
            added.forEach(node -> node.isNew = false);
            endsAt = Scheduler.NEVER;
        }
    }
}
