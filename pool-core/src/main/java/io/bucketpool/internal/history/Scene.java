package io.bucketpool.internal.history;

import java.util.List;

/**
 * A pool at one moment of an incident.
 *
 * @param cause what {@code status} would have said
 * @param slowCaller the method of the one slow caller that held most of the pool, or empty if there was no such one
 * @param holders the largest groups, the largest first
 */
public record Scene(long at, String cause, int inUse, int waiting, String slowCaller, List<Holders> holders) {

    /**
     * Borrowers who were doing the same with the same SQL.
     *
     * @param activity the name of a {@code SlotSnapshot.Activity}
     * @param sql with its literals masked
     * @param callers their names, the commonest first; empty if none is known
     */
    public record Holders(int count, String activity, long longestMillis, String sql, String callers) {}
}
