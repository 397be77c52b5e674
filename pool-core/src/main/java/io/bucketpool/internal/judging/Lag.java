package io.bucketpool.internal.judging;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.NodeReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Judges one run of one replica, under one primary. Its lag is the age of the oldest <i>mark</i> that it has not reached,
 * and a mark is where the primary was at some time. That needs no clock but the pool's, and an idle primary adds no lag.
 *
 * <p>How far a replica was behind before the first mark is not known, so it does not serve until it has reached that.
 */
final class Lag {
    private static final int MOST_MARKS = 128;

    private final NodeReport first;
    private final int primaries;
    private final Allegiance allegiance;

    /** The marks that it has yet to reach, oldest first. */
    private final List<Mark> owed = new ArrayList<>();

    private long firstMarkAt = Long.MAX_VALUE;
    private long markedAt = Long.MIN_VALUE;
    private boolean tooFar;
    private NodeView latest;

    /** The streams stood so from {@code since} until {@code until}. A replica needs the {@code required} one even if it has none. */
    private record Mark(Map<String, Long> streams, String required, long since, long until) {}

    Lag(NodeView replica, int primaries) {
        this.first = replica.report();
        this.latest = replica;
        this.allegiance = new Allegiance(replica);
        this.primaries = primaries;
    }

    boolean isFor(NodeView replica, int primariesNow) {
        return primariesNow == primaries && replica.report().isFromSameRunAs(first);
    }

    /**
     * Takes in the latest answers.
     *
     * @param primary null if it is away or not among the nodes
     * @param others the replicas that stand in for it then, or else the old primaries on the timeline that this one gives
     */
    void update(NodeView replica, @Nullable NodeView primary, List<NodeView> others) {
        long before = markedAt;
        for (NodeView source : primary == null ? others : List.of(primary)) {
            if (source.answeredAt() > before) {
                mark(source, primary == null ? "" : source.history().writer());
            }
        }
        if (firstMarkAt == Long.MAX_VALUE && markedAt != before) {
            firstMarkAt = markedAt;
        }
        // A primary's numbers can start afresh, so its latest mark stands for all before it.
        if (primary != null && !owed.isEmpty() && hasReached(replica.report(), owed.get(owed.size() - 1))) {
            owed.clear();
        }
        owed.removeIf(mark -> hasReached(replica.report(), mark));
        latest = replica;
        if (primary != null) {
            allegiance.update(
                    replica,
                    primary,
                    others.stream().findFirst().orElse(null),
                    hasReachedTheFirstMark() && lag() < Allegiance.PROMPT);
        }
    }

    /**
     * Judges by the last update.
     *
     * @param limit in nanoseconds, or 0
     * @param timeline the true primary's, or 0
     */
    Judgement judge(long limit, long timeline) {
        long lag = lag();
        long millis = lag < 0 ? -1 : NANOSECONDS.toMillis(lag);
        boolean young = latest.askedAt() - Math.min(firstMarkAt, latest.askedAt()) < Allegiance.PROMPT;
        // Half the limit, so that a replica which hovers about it does not come and go.
        tooFar = limit > 0 && lag > (tooFar ? limit / 2 : limit);
        if (allegiance.diverged) {
            return Judgement.of(Finding.ABANDONED, "it has writes that the true primary lacks");
        } else if (tooFar) {
            return new Judgement(Finding.LAGGING, false, millis, "it is too far behind for maxReplicaLagMillis");
        } else if (isAstray(timeline)) {
            return new Judgement(
                    young ? Finding.UNKNOWN : Finding.ABANDONED,
                    false,
                    millis,
                    "it has not been seen to follow the true primary");
        } else if (limit > 0 && !hasReachedTheFirstMark()) {
            return new Judgement(
                    young ? Finding.UNKNOWN : Finding.LAGGING,
                    false,
                    millis,
                    "it has been behind ever since the pool first asked");
        }
        return new Judgement(Finding.SOUND, false, millis, "");
    }

    private boolean isAstray(long timeline) {
        long own = latest.history().timeline();
        if (own > 0 && own < timeline) {
            return !allegiance.inStep;
        }
        return (primaries > 1 || latest.role() != Role.REPLICA) && !hasReachedTheFirstMark();
    }

    private boolean hasReachedTheFirstMark() {
        return owed.isEmpty() || owed.get(0).since() > firstMarkAt;
    }

    /** It does not grow while nobody who has the missing writes answers, or a primary's crash would stop all reads. */
    private long lag() {
        if (!owed.isEmpty()) {
            long until = Math.min(owed.get(owed.size() - 1).until(), latest.askedAt());
            return Math.max(0, until - owed.get(0).since());
        }
        long told = latest.report().lagMillis();
        return !latest.history().applied().isEmpty() ? 0 : told < 0 ? -1 : MILLISECONDS.toNanos(told);
    }

    private void mark(NodeView source, String required) {
        Map<String, Long> streams = source.history().offered();
        long at = source.answeredAt();
        markedAt = Math.max(markedAt, at);
        Mark last = owed.isEmpty() ? null : owed.get(owed.size() - 1);
        if (last != null && last.streams().equals(streams)) {
            owed.set(owed.size() - 1, new Mark(streams, required, last.since(), at));
            return;
        }
        if (owed.size() == MOST_MARKS) {
            for (int index = MOST_MARKS - 2; index > 0; index -= 2) {
                owed.remove(index);
            }
        }
        owed.add(new Mark(streams, required, at, at));
    }

    /** Where a database does not count its writes, a replica falls behind while it is stopped or cut off. */
    private static boolean hasReached(NodeReport replica, Mark mark) {
        Map<String, Long> applied = replica.history().applied();
        if (applied.isEmpty() && !mark.streams().containsKey(mark.required())) {
            return replica.isFed();
        }
        return mark.streams().entrySet().stream()
                .allMatch(stream -> stream.getValue()
                        <= applied.getOrDefault(
                                stream.getKey(), stream.getKey().equals(mark.required()) ? 0 : Long.MAX_VALUE));
    }
}
