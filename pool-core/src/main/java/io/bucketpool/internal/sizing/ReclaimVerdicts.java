package io.bucketpool.internal.sizing;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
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
public final class ReclaimVerdicts<C> implements Guarded {

    /** 0.3 ms for a pool of 32 connections, and 80 ms for one of 8,000. */
    private static final long KEPT_FOR_EACH_SLOT = TimeUnit.MICROSECONDS.toNanos(10);

    /** The position of a reclaimed bucket is -1. */
    public record Entry<C>(Bucket<C> bucket, int position, boolean inWindow, String verdict) {}

    private final Sweeper<C> sweeper;
    private final Buckets<C> buckets;

    @GuardedBy(HELD)
    private Map<Long, Entry<C>> kept = Map.of();

    @GuardedBy(HELD)
    private long keptUntil = Long.MIN_VALUE;

    public ReclaimVerdicts(Buckets<C> buckets, Sweeper<C> sweeper) {
        this.sweeper = sweeper;
        this.buckets = buckets;
    }

    /** For each round, since every change to the buckets is followed by one. */
    @GuardedBy(HELD)
    public void forget() {
        keptUntil = Long.MIN_VALUE;
    }

    /** The active buckets in order, then the reclaimed ones. */
    @GuardedBy(HELD)
    public List<Entry<C>> all(long now) {
        buckets.observe(now);
        Map<Bucket<C>, Integer> positions = new HashMap<>();
        buckets.active.forEach(bucket -> positions.put(bucket, positions.size()));
        List<Entry<C>> all = new ArrayList<>();
        for (PoolNode node : buckets.nodes) {
            Iterator<Bucket<C>> judged = buckets.activeOn(node).iterator();
            int peak = sweeper.peak(node, now);
            for (Reclamation.Verdict verdict : sweeper.verdicts(node, now, peak)) {
                String text = (verdict.reclaims() ? "Due to be reclaimed: " : "Kept: ")
                        + verdict.explain(buckets.settings(), peak);
                Bucket<C> bucket = judged.next();
                all.add(new Entry<>(bucket, requireNonNull(positions.get(bucket)), verdict.inWindow(), text));
            }
        }
        all.sort(comparingInt(Entry::position));
        for (Bucket<C> bucket : buckets.reclaimed) {
            all.add(new Entry<>(bucket, -1, false, "Reclaimed: it goes with its last connection"));
        }
        return all;
    }

    @GuardedBy(HELD)
    public Optional<Entry<C>> of(long bucketId, long now) {
        if (now >= keptUntil) {
            kept = all(now).stream().collect(toMap(entry -> entry.bucket().id, entry -> entry));
            keptUntil = now + KEPT_FOR_EACH_SLOT * buckets.slots().size();
        }
        return Optional.ofNullable(kept.get(bucketId));
    }
}
