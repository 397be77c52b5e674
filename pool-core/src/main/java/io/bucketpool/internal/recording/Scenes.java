package io.bucketpool.internal.recording;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Scene;
import io.bucketpool.internal.text.HolderGroup;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps what matters of a snapshot that was taken in an incident. */
final class Scenes {
    private static final int MOST_NAMED = 3;

    private Scenes() {}

    /** Nothing if a borrower would be served. */
    static Optional<Scene> of(PoolSnapshot pool, long time) {
        Obstacle obstacle = Obstacle.of(pool);
        return obstacle.condition() == Obstacle.Condition.LENDING
                ? Optional.empty()
                : Optional.of(new Scene(
                        time, obstacle.text(), pool.inUse(), pool.waiting(), slowCaller(pool), holders(pool)));
    }

    /** The largest groups. One that is idle in a transaction may hold the lock that they wait for, so the oldest is among them. */
    private static List<Scene.Holders> holders(PoolSnapshot pool) {
        List<SlotSnapshot> held = pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> !slot.borrowId().isEmpty())
                .toList();
        Map<String, String> callers =
                held.stream().collect(toMap(SlotSnapshot::borrowId, SlotSnapshot::caller, (first, same) -> first));
        List<Scene.Holders> groups = HolderGroup.of(held.stream().map(Obstacle::holder)).stream()
                .map(group -> describe(group, callers))
                .toList();
        Optional<Scene.Holders> blocker = groups.stream()
                .filter(group -> group.activity().equals(SlotSnapshot.Activity.IN_TRANSACTION.name()))
                .max(comparingLong(Scene.Holders::longestMillis));
        return Stream.concat(groups.stream().limit(MOST_NAMED), blocker.stream())
                .distinct()
                .toList();
    }

    private static Scene.Holders describe(HolderGroup group, Map<String, String> callerOfBorrow) {
        HolderGroup.Holder longest = group.holders().get(0);
        List<String> callers = HolderGroup.commonestFirst(
                group.holders().stream().map(holder -> callerOfBorrow.getOrDefault(holder.borrowId(), "")));
        return new Scene.Holders(
                group.holders().size(),
                longest.activity(),
                longest.millis(),
                group.sql(),
                HolderGroup.firstFew(callers));
    }

    /** Where the holders of another caller are stuck too, or there is no other, the database may as well be to blame. */
    private static String slowCaller(PoolSnapshot pool) {
        List<CallerSnapshot> callers = pool.callers().callers();
        long stuck = callers.stream()
                .filter(caller -> caller.longestHeldMillis() >= Incident.LONG_WAIT / 2)
                .count();
        return callers.stream()
                .max(comparingInt(CallerSnapshot::holding))
                .filter(most -> most.pace() == CallerSnapshot.Pace.SLOW && most.holding() * 2 >= pool.inUse())
                .filter(most -> callers.size() > 1 && stuck <= 1)
                .map(CallerSnapshot::method)
                .orElse("");
    }
}
