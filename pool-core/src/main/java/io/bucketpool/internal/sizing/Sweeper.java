package io.bucketpool.internal.sizing;

import static io.bucketpool.Setting.RECLAIM_DELAY_MILLIS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Bucket;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.policy.BucketView;
import io.bucketpool.internal.policy.BucketView.Use;
import io.bucketpool.internal.policy.Defragmentation;
import io.bucketpool.internal.policy.Promotion;
import io.bucketpool.internal.policy.Reclamation;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** Shows each node's buckets to the policies and takes the steps that they return. */
public final class Sweeper<C> implements Guarded {
    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Dispatcher<C> dispatcher;

    /** What a sweep or an operation did. {@code closed} counts the connections that it sent to be closed. */
    record Report(long promoted, long moved, long reclaimed, long closed) {
        /** Leaves out what did not happen, since JConsole cuts a long line short. */
        @Override
        public String toString() {
            StringJoiner text = new StringJoiner(", ").setEmptyValue("nothing to do");
            add(text, "promoted", promoted, "bucket");
            add(text, "moved", moved, "connection");
            add(text, "reclaimed", reclaimed, "bucket");
            add(text, "closed", closed, "connection");
            return text.toString();
        }

        private static void add(StringJoiner text, String verb, long count, String noun) {
            if (count > 0) {
                text.add(verb + " " + count(count, noun));
            }
        }

        private static String count(long count, String noun) {
            return count + " " + noun + (count == 1 ? "" : "s");
        }
    }

    public Sweeper(PoolContext<C> pool, Buckets<C> buckets, Dispatcher<C> dispatcher) {
        this.pool = pool;
        this.buckets = buckets;
        this.dispatcher = dispatcher;
    }

    /** Promotes, defragments, and reclaims those buckets that are due and at least {@code leastAge} old. */
    @GuardedBy(HELD)
    public void sweep(long now, long leastAge) {
        for (PoolNode node : buckets.nodes) {
            sweep(node, now, leastAge);
        }
    }

    @GuardedBy(HELD)
    public void defragment(long now) {
        for (PoolNode node : buckets.nodes) {
            move(node, bucket -> true, Defragmentation.ALL_BUSY, now);
            List<Bucket<C>> active = buckets.activeOn(node);
            int spare = active.size() - buckets.leastOn(node);
            for (int position = active.size() - 1; position >= 0 && spare > 0; position--) {
                if (!active.get(position).pinned && active.get(position).inUse() == 0) {
                    buckets.reclaim(active.get(position), "defragmentation left it unused");
                    spare--;
                }
            }
        }
    }

    @GuardedBy(HELD)
    public void defragment(Bucket<C> source, long now) {
        move(source.node, bucket -> bucket.id() == source.id, Defragmentation.ALL_BUSY, now);
        List<Bucket<C>> active = buckets.activeOn(source.node);
        if (active.contains(source) && source.inUse() == 0 && active.size() > buckets.leastOn(source.node)) {
            buckets.reclaim(source, "defragmentation left it unused");
        }
    }

    @GuardedBy(HELD)
    public void promote(Bucket<C> bucket, long now) {
        promote(bucket.node, Promotion.plan(view(buckets.activeOn(bucket.node), now), bucket.id));
    }

    /** Takes some steps, and says what they did. */
    @GuardedBy(HELD)
    public Report report(Runnable steps) {
        Report before = totals();
        steps.run();
        Report after = totals();
        return new Report(
                after.promoted - before.promoted,
                after.moved - before.moved,
                after.reclaimed - before.reclaimed,
                after.closed - before.closed);
    }

    /** What a sweep would make of each active bucket of a node now. */
    @GuardedBy(HELD)
    List<Reclamation.Verdict> verdicts(PoolNode node, long now, int peak) {
        return Reclamation.judge(view(buckets.activeOn(node), now), peak, buckets.leastOn(node), buckets.settings());
    }

    /** Those who wait count as use, or a bucket could be reclaimed while it connects for them. */
    @GuardedBy(HELD)
    int peak(PoolNode node, long now) {
        int used = node.peak.after(now - Math.max(1, buckets.settings().nanos(RECLAIM_DELAY_MILLIS)));
        return Math.max(used, buckets.inUseOn(node) + dispatcher.waiting());
    }

    @GuardedBy(HELD)
    private void sweep(PoolNode node, long now, long leastAge) {
        LiveSettings settings = buckets.settings();
        if (settings.isOn(Setting.AUTO_PROMOTE)) {
            promote(node, Promotion.plan(view(buckets.activeOn(node), now)));
        }
        if (settings.isOn(Setting.AUTO_DEFRAGMENT)) {
            move(node, bucket -> true, Defragmentation.LONG_HELD, now);
        }
        List<Bucket<C>> judged = buckets.activeOn(node);
        recordCrowding(judged, now);
        int peak = peak(node, now);
        List<Reclamation.Verdict> verdicts = verdicts(node, now, peak);
        for (int position = judged.size() - 1; position >= 0; position--) {
            if (verdicts.get(position).reclaims() && now - judged.get(position).bornAt >= leastAge) {
                buckets.reclaim(judged.get(position), verdicts.get(position).explain(settings, peak));
            }
        }
    }

    @GuardedBy(HELD)
    private Report totals() {
        long closing = buckets.reclaimedSlots().stream()
                .filter(slot -> slot.state() == SlotWord.CLOSING)
                .count();
        return new Report(buckets.promotionCount, buckets.moveCount, buckets.reclaimedCount, closing);
    }

    @GuardedBy(HELD)
    private void promote(PoolNode node, List<Promotion.Step> steps) {
        for (Promotion.Step step : steps) {
            List<Bucket<C>> active = buckets.activeOn(node);
            buckets.promote(active.get(step.from()), active.get(step.to()));
        }
    }

    @GuardedBy(HELD)
    private void move(PoolNode node, Predicate<BucketView> sources, Set<Use> movable, long now) {
        List<Bucket<C>> all = buckets.allOn(node);
        int activeCount = buckets.activeOn(node).size();
        int moved = 0;
        for (Defragmentation.Move move : Defragmentation.plan(view(all, now), activeCount, sources, movable)) {
            Defragmentation.Place from = move.from();
            Defragmentation.Place to = move.to();
            boolean rescue = from.bucket() >= activeCount;
            moved += buckets.move(all.get(from.bucket()), from.slot(), all.get(to.bucket()), to.slot(), rescue) ? 1 : 0;
        }
        if (moved > 0) {
            pool.events.publish(
                    PoolEvent.Kind.DEFRAGMENTED,
                    "Moved " + Report.count(moved, "busy connection") + " to lower buckets");
        }
    }

    @GuardedBy(HELD)
    private void recordCrowding(List<Bucket<C>> active, long now) {
        boolean freeBelow = false;
        for (Bucket<C> bucket : active) {
            int inUse = bucket.inUse();
            bucket.crowding.record(freeBelow ? inUse : bucket.slots.size(), now);
            freeBelow = bucket.open() > inUse;
        }
    }

    @GuardedBy(HELD)
    private List<BucketView> view(List<Bucket<C>> some, long now) {
        long delay = buckets.settings().nanos(RECLAIM_DELAY_MILLIS);
        List<BucketView> views = new ArrayList<>();
        for (Bucket<C> bucket : some) {
            views.add(bucket.view(now, delay));
        }
        return views;
    }
}
