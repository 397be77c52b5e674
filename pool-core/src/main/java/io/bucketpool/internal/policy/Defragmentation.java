package io.bucketpool.internal.policy;

import io.bucketpool.internal.policy.BucketView.Use;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The policy that moves busy connections to the lowest free slots: from reclaimed buckets first, then top down. */
public final class Defragmentation {
    public static final Set<Use> LONG_HELD = Set.of(Use.LONG_HELD);
    public static final Set<Use> ALL_BUSY = Set.of(Use.BUSY, Use.LONG_HELD);

    /** A slot. {@code bucket} indexes the active buckets in order, followed by the reclaimed ones. */
    public record Place(int bucket, int slot) {}

    public record Move(Place from, Place to) {}

    private Defragmentation() {}

    /**
     * Plans the moves.
     *
     * @param buckets the active buckets in order, then the reclaimed ones, which so rank above them all
     * @param sources the buckets to move connections out of
     * @param movable the connections to move
     */
    public static List<Move> plan(
            List<BucketView> buckets, int activeCount, Predicate<BucketView> sources, Set<Use> movable) {
        Deque<Place> free = new ArrayDeque<>();
        for (int position = 0; position < activeCount; position++) {
            // An empty slot first, since taking it costs no idle connection.
            free.addAll(places(buckets, position, Set.of(Use.EMPTY)));
            free.addAll(places(buckets, position, Set.of(Use.IDLE)));
        }
        List<Move> moves = new ArrayList<>();
        for (int source = buckets.size() - 1; source >= 0; source--) {
            if (!sources.test(buckets.get(source))) {
                continue;
            }
            for (Place busy : places(buckets, source, movable)) {
                if (free.isEmpty() || free.getFirst().bucket() >= source) {
                    return moves;
                }
                moves.add(new Move(busy, free.removeFirst()));
            }
        }
        return moves;
    }

    private static List<Place> places(List<BucketView> buckets, int index, Set<Use> wanted) {
        BucketView bucket = buckets.get(index);
        List<Place> places = new ArrayList<>();
        for (int slot = 0; slot < bucket.slots().size() && !bucket.pinned(); slot++) {
            if (wanted.contains(bucket.slots().get(slot))) {
                places.add(new Place(index, slot));
            }
        }
        return places;
    }
}
