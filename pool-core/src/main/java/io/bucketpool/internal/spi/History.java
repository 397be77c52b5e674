package io.bucketpool.internal.spi;

import java.util.Map;

/**
 * The writes that a server has, as far as it tells. PostgreSQL numbers its timelines. MariaDB and MySQL count the
 * transactions of each <i>writer</i>, which is the server that first ran them.
 *
 * @param system what all servers of one cluster have in common, or an empty string
 * @param timeline 0 if there are none; a replica may give one that it has since left
 * @param applied how far it has come in each stream of writes
 * @param offered how far it knows each stream to go, which may be further
 * @param writes how far it has each writer's transactions; a replica leaves out its own
 * @param writer what it would write under, or an empty string if it keeps no such count
 * @param ownsLatest whether its latest write may be its own
 * @param text the timeline or the counts, for people
 */
public record History(
        String system,
        long timeline,
        Map<String, Long> applied,
        Map<String, Long> offered,
        Map<String, Long> writes,
        String writer,
        boolean ownsLatest,
        String text) {

    public static final History UNTOLD = new History("", 0, Map.of(), Map.of(), Map.of(), "", false, "");

    /** Whether it says anything of which primary came later. */
    public boolean isTold() {
        return timeline > 0 || !writer.isEmpty();
    }

    /** False only if it is known to belong to another cluster. */
    public boolean mayBeOf(String otherSystem) {
        return system.isEmpty() || otherSystem.isEmpty() || system.equals(otherSystem);
    }

    public long writesOf(String someWriter) {
        return writes.getOrDefault(someWriter, 0L);
    }

    /**
     * What the count of its next own write will exceed. MariaDB numbers all writers in one stream, and a server that was
     * rebuilt does not remember its own writes from before.
     */
    public long lastCount() {
        long shared = applied.entrySet().stream()
                .filter(stream -> !writer.isEmpty() && !writes.containsKey(stream.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
        return Math.max(shared, writesOf(writer));
    }

    /** Whether the other has transactions of its own that this lacks. */
    public boolean lacksOwnOf(History other) {
        return writesOf(other.writer) < other.writesOf(other.writer);
    }

    /** Whether the other has transactions that this lacks, apart from its own. */
    public boolean lacksCopiesOf(History other) {
        return other.writes.keySet().stream()
                .anyMatch(some -> !some.equals(other.writer) && writesOf(some) < other.writesOf(some));
    }

    /** Whether this has gone past the other, in a line of writes that both know. */
    public boolean isAheadOf(History other) {
        Map<String, Long> mine = timeline > 0 ? applied : writes;
        Map<String, Long> theirs = timeline > 0 ? other.applied : other.writes;
        return mine.entrySet().stream()
                .anyMatch(line -> line.getValue() > theirs.getOrDefault(line.getKey(), Long.MAX_VALUE));
    }
}
