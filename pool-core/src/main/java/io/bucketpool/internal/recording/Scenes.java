package io.bucketpool.internal.recording;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Scene;
import io.bucketpool.internal.text.HolderGroup;
import java.util.List;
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
        List<Scene.Holders> groups =
                HeldGroup.allOf(pool).stream().map(Scenes::describe).toList();
        Optional<Scene.Holders> blocker = groups.stream()
                .filter(group -> group.activity().equals(SlotSnapshot.Activity.IN_TRANSACTION.name()))
                .max(comparingLong(Scene.Holders::longestMillis));
        return Stream.concat(groups.stream().limit(MOST_NAMED), blocker.stream())
                .distinct()
                .toList();
    }

    private static Scene.Holders describe(HeldGroup group) {
        return new Scene.Holders(
                group.slots().size(),
                group.longest().activity().name(),
                group.longest().activityMillis(),
                group.sql(),
                HolderGroup.firstFew(group.callers()));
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
