package io.bucketpool.internal.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.text.HolderGroup;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The borrowers who are doing the same with the same SQL.
 *
 * @param summary such as "28 of 32 are running this, the longest for 41 s"
 * @param slots the one that has been at it the longest comes first
 */
public record HeldGroup(String summary, List<SlotSnapshot> slots) {

    /** The largest first. */
    public static List<HeldGroup> allOf(PoolSnapshot pool) {
        Map<String, SlotSnapshot> byId = borrowsIn(pool).stream()
                .collect(toMap(SlotSnapshot::borrowId, slot -> slot, (first, again) -> first, LinkedHashMap::new));
        return HolderGroup.of(byId.values().stream().map(HeldGroup::holder)).stream()
                .map(group -> new HeldGroup(
                        group.summary(pool.inUse()),
                        group.holders().stream()
                                .map(holder -> requireNonNull(byId.get(holder.borrowId())))
                                .toList()))
                .toList();
    }

    /** The slots that have a borrow to name, the longest held first. */
    public static List<SlotSnapshot> borrowsIn(PoolSnapshot pool) {
        return pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> Obstacle.isHeld(slot) && !slot.borrowId().isEmpty())
                .sorted(Comparator.comparingLong(slot -> -slot.heldMillis()))
                .toList();
    }

    private static HolderGroup.Holder holder(SlotSnapshot slot) {
        return new HolderGroup.Holder(slot.borrowId(), slot.activity().name(), slot.activityMillis(), slot.sql());
    }

    /** The pool cannot see locks, so this goes by time alone. Statements that are merely quick are no sign. */
    public static Optional<String> likelyBlocker(List<HeldGroup> groups) {
        long running = longestOf(groups, Activity.RUNNING)
                .map(SlotSnapshot::activityMillis)
                .orElse(0L);
        return longestOf(groups, Activity.IN_TRANSACTION)
                .filter(idle -> running >= 1_000 && idle.activityMillis() >= running)
                .map(idle -> "Connection " + idle.borrowId() + " has been idle in its transaction since before the"
                        + " running statements began, so they may be waiting for its locks.");
    }

    private static Optional<SlotSnapshot> longestOf(List<HeldGroup> groups, Activity activity) {
        return groups.stream()
                .map(HeldGroup::longest)
                .filter(slot -> slot.activity() == activity)
                .max(Comparator.comparingLong(SlotSnapshot::activityMillis));
    }

    public SlotSnapshot longest() {
        return slots.get(0);
    }

    public String sql() {
        return longest().sql();
    }

    /** Those of its borrowers who are still doing the same at a later moment. */
    public List<SlotSnapshot> unchangedIn(PoolSnapshot later) {
        Set<String> ids = slots.stream().map(SlotSnapshot::borrowId).collect(toSet());
        return borrowsIn(later).stream()
                .filter(slot -> ids.contains(slot.borrowId())
                        && slot.activity() == longest().activity()
                        && slot.sql().equals(sql()))
                .toList();
    }

    /** The names of those that are known, the commonest first. */
    public List<String> callers() {
        return HolderGroup.commonestFirst(slots.stream().map(SlotSnapshot::caller));
    }

    /** Empty if no caller is known. */
    public String borrowedBy() {
        return callers().isEmpty() ? "" : "Borrowed by " + HolderGroup.firstFew(callers());
    }
}
