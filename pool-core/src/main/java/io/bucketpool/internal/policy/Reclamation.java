package io.bucketpool.internal.policy;

import static io.bucketpool.Setting.BUCKET_SIZE;
import static io.bucketpool.Setting.MIN_BUCKETS;
import static io.bucketpool.Setting.RECLAIM_DELAY_MILLIS;
import static io.bucketpool.Setting.RECLAIM_THRESHOLD_PERCENT;
import static io.bucketpool.Setting.RECLAIM_WINDOW_PERCENT;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.text.Times;
import java.util.Arrays;
import java.util.List;

/** The policy that decides which buckets a sweep reclaims. Operators are shown the same verdicts. */
public final class Reclamation {
    enum Reason {
        PINNED,
        MINIMUM,
        IN_USE,
        PEAK,
        OUTSIDE_WINDOW,
        UNUSED,
        UNDER_THRESHOLD
    }

    public record Verdict(Reason reason, boolean inWindow) {
        public boolean reclaims() {
            return reason == Reason.UNUSED || reason == Reason.UNDER_THRESHOLD;
        }

        public String explain(LiveSettings settings, int peak) {
            String delay = Times.words(NANOSECONDS.toMillis(settings.nanos(RECLAIM_DELAY_MILLIS)));
            return switch (reason) {
                case PINNED -> "pinned";
                case MINIMUM -> "minBuckets is " + settings.count(MIN_BUCKETS);
                case IN_USE -> "used in the last " + delay;
                case PEAK -> "needed for the peak of " + peak + " in the last " + delay;
                case OUTSIDE_WINDOW -> "not in the top " + settings.count(RECLAIM_WINDOW_PERCENT) + "% of the buckets";
                case UNUSED -> "unused for " + delay;
                case UNDER_THRESHOLD -> "under " + settings.count(RECLAIM_THRESHOLD_PERCENT) + "% in use for " + delay;
            };
        }
    }

    private Reclamation() {}

    /**
     * A verdict for each of one node's buckets.
     *
     * @param peak the node's highest use during the delay
     * @param least how many of them must stay
     */
    public static List<Verdict> judge(List<BucketView> active, int peak, int least, LiveSettings settings) {
        long unpinned = active.stream().filter(bucket -> !bucket.pinned()).count();
        long windowLeft = (unpinned * settings.count(RECLAIM_WINDOW_PERCENT) + 99) / 100;
        int remaining = active.size();
        Verdict[] verdicts = new Verdict[active.size()];
        for (int position = active.size() - 1; position >= 0; position--) {
            BucketView bucket = active.get(position);
            boolean inWindow = !bucket.pinned() && windowLeft-- > 0;
            verdicts[position] = new Verdict(reason(bucket, inWindow, remaining - 1, peak, least, settings), inWindow);
            remaining -= verdicts[position].reclaims() ? 1 : 0;
        }
        return Arrays.asList(verdicts);
    }

    private static Reason reason(
            BucketView bucket, boolean inWindow, int others, int peak, int least, LiveSettings settings) {
        int size = settings.count(BUCKET_SIZE);
        // A bucket that was used had at least one connection in use, even if no sweep saw it.
        boolean underThreshold = Math.max(1, bucket.crowding()) * 100
                < settings.count(RECLAIM_THRESHOLD_PERCENT) * bucket.slots().size();
        if (bucket.pinned()) {
            return Reason.PINNED;
        } else if (others < least) {
            return Reason.MINIMUM;
        } else if (!bucket.unused() && !underThreshold) {
            return Reason.IN_USE;
        } else if (peak > others * size) {
            return Reason.PEAK;
        } else if (!inWindow) {
            return Reason.OUTSIDE_WINDOW;
        }
        return bucket.unused() ? Reason.UNUSED : Reason.UNDER_THRESHOLD;
    }
}
