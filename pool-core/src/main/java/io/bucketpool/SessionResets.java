package io.bucketpool;

import java.util.List;

/**
 * How often borrowers may have changed their database session, so that it was reset or replaced on return.
 *
 * @param count the returns that needed a reset, since the pool started
 * @param causes what most of them were for, the commonest first
 * @param problem why sessions that borrowers change are not reset, or empty if they are
 */
public record SessionResets(long count, List<Cause> causes, String problem) {
    /** For a pool that has reset nothing. */
    public static final SessionResets NONE = new SessionResets(0, List.of(), "");

    /**
     * The first thing in a borrow that called for a reset.
     *
     * @param sql the statement, with each literal masked, or a few words in brackets if it was no statement
     * @param count the resets that it has caused since it joined the list
     */
    public record Cause(String sql, long count) {}
}
