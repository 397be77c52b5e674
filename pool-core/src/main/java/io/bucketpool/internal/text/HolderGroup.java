package io.bucketpool.internal.text;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Borrowers who are doing the same thing with the same SQL. The log and the console describe them alike.
 *
 * @param holders the one that has been at it the longest comes first
 */
public record HolderGroup(List<Holder> holders) {
    /** One borrower. Its activity is the name of a {@code SlotSnapshot.Activity}. */
    public record Holder(String borrowId, String activity, long millis, String sql) {}

    /** The largest group comes first. Holders of whom nothing is known are left out. */
    public static List<HolderGroup> of(Stream<Holder> holders) {
        return holders
                .filter(holder -> !holder.activity().equals("NONE"))
                .sorted(Comparator.comparingLong(Holder::millis).reversed())
                .collect(groupingBy(holder -> List.of(holder.activity(), holder.sql()), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(HolderGroup::new)
                .sorted(Comparator.comparingInt(group -> -group.holders().size()))
                .toList();
    }

    /** Each name of a caller once. An empty one is not known, and is left out. */
    public static List<String> commonestFirst(Stream<String> callers) {
        return callers
                .filter(name -> !name.isEmpty())
                .collect(groupingBy(name -> name, TreeMap::new, counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Such as "a, b, c and 2 more". */
    public static String firstFew(List<String> callers) {
        int few = Math.min(3, callers.size());
        return String.join(", ", callers.subList(0, few))
                + (few < callers.size() ? " and " + (callers.size() - few) + " more" : "");
    }

    /** An activity's name, for people. */
    public static String label(String activity) {
        return activity.equals("IN_TRANSACTION") ? "idle in a transaction" : activity.toLowerCase(Locale.ROOT);
    }

    public String sql() {
        return holders.get(0).sql();
    }

    /** Such as "28 of 32 are running this, the longest for 41 s". */
    public String summary(int inUse) {
        Holder longest = holders.get(0);
        return summary(holders.size(), inUse, longest.activity(), longest.millis(), sql());
    }

    /** The same, of a group that is known only by its longest holder. */
    public static String summary(int count, int inUse, String activity, long millis, String sql) {
        String object = activity.equals("RUNNING") ? " this" : " after this";
        return count + " of " + inUse + (count == 1 ? " is " : " are ") + label(activity)
                + (sql.isEmpty() ? " with no statement so far" : object)
                + (count == 1 ? ", for " : ", the longest for ") + Times.words(millis);
    }

    /** The summary and the SQL, in one line. */
    public String describe(int inUse) {
        return summary(inUse) + (sql().isEmpty() ? "" : ": " + sql());
    }
}
