package io.bucketpool.internal.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The policy that moves a bucket down past unused ones, so that they come to the top and can be reclaimed. */
public final class Promotion {
    /** Positions, as they are once the steps before have been taken. */
    public record Step(int from, int to) {}

    private Promotion() {}

    /** For a sweep: each unpinned bucket with a long-held connection passes the unused buckets just below it. */
    public static List<Step> plan(List<BucketView> active) {
        return plan(
                active,
                bucket -> !bucket.pinned() && bucket.slots().contains(BucketView.Use.LONG_HELD),
                BucketView::unused);
    }

    /** For an operator: this bucket passes those just below it that hold nothing now. */
    public static List<Step> plan(List<BucketView> active, long id) {
        return plan(active, bucket -> bucket.id() == id, BucketView::holdsNothing);
    }

    private static List<Step> plan(
            List<BucketView> active, Predicate<BucketView> moves, Predicate<BucketView> passable) {
        List<Step> steps = new ArrayList<>();
        int passableBelow = 0;
        for (int position = 0; position < active.size(); position++) {
            BucketView bucket = active.get(position);
            if (moves.test(bucket)) {
                if (passableBelow > 0) {
                    steps.add(new Step(position, position - passableBelow));
                }
            } else {
                // Passing a pinned bucket would change its position.
                passableBelow = passable.test(bucket) && !bucket.pinned() ? passableBelow + 1 : 0;
            }
        }
        return steps;
    }
}
