package io.bucketpool.internal.sizing;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.engine.Housekeeper;
import io.bucketpool.internal.policy.Reclamation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Each bucket's position and verdict.
 *
 * <p>A verdict depends on the whole pool, and a metrics scraper asks for one bucket after another. So the answers for
 * single buckets are kept until the next round, and at most for a time that grows with the cost of working them out.
 */
public final class ReclaimVerdicts<C> {

    /** 0.3 ms for a pool of 32 connections, and 80 ms for one of 8,000. */
    private static final long KEPT_FOR_EACH_SLOT = TimeUnit.MICROSECONDS.toNanos(10);

    /** The position of a reclaimed bucket is -1. */
    public record Standing<C>(Bucket<C> bucket, int position, boolean inWindow, String verdict) {}

    private final Housekeeper<C> housekeeper;
    private final Buckets<C> buckets;

    @GuardedBy(PoolLock.HELD)
    private Map<Long, Standing<C>> kept = Map.of();

    @GuardedBy(PoolLock.HELD)
    private long keptInRound = -1;

    @GuardedBy(PoolLock.HELD)
    private long keptUntil;

    public ReclaimVerdicts(Housekeeper<C> housekeeper) {
        this.housekeeper = housekeeper;
        this.buckets = housekeeper.buckets;
    }

    /** The active buckets in order, then the reclaimed ones. */
    @GuardedBy(PoolLock.HELD)
    public List<Standing<C>> all(long now) {
        buckets.observe(now);
        Map<Bucket<C>, Integer> positions = new HashMap<>();
        buckets.active.forEach(bucket -> positions.put(bucket, positions.size()));
        List<Standing<C>> all = new ArrayList<>();
        for (PoolNode node : buckets.nodes) {
            Iterator<Bucket<C>> judged = buckets.activeOn(node).iterator();
            int peak = housekeeper.sweeper.peak(node, now);
            for (Reclamation.Verdict verdict : housekeeper.sweeper.verdicts(node, now, peak)) {
                String text = (verdict.reclaims() ? "Due to be reclaimed: " : "Kept: ")
                        + verdict.explain(buckets.settings(), peak);
                Bucket<C> bucket = judged.next();
                all.add(new Standing<>(bucket, requireNonNull(positions.get(bucket)), verdict.inWindow(), text));
            }
        }
        all.sort(comparingInt(Standing::position));
        for (Bucket<C> bucket : buckets.reclaimed) {
            all.add(new Standing<>(bucket, -1, false, "Reclaimed: it goes with its last connection"));
        }
        return all;
    }

    @GuardedBy(PoolLock.HELD)
    public Optional<Standing<C>> of(long bucketId, long now) {
        if (keptInRound != housekeeper.rounds || now >= keptUntil) {
            kept = all(now).stream().collect(toMap(standing -> standing.bucket().id, standing -> standing));
            keptInRound = housekeeper.rounds;
            keptUntil = now + KEPT_FOR_EACH_SLOT * buckets.slots().size();
        }
        return Optional.ofNullable(kept.get(bucketId));
    }
}
