package io.bucketpool;

/**
 * One database server of a pool's {@code nodes}, at one moment.
 *
 * @param name as {@code nodes} gives it
 * @param role what it last said that it was
 * @param buckets its active buckets
 * @param open its connections that are in use, idle or being closed
 * @param borrows how many times it has lent a connection
 * @param lastError its latest failure to connect or to answer, even if it has recovered since; empty if it had none
 */
public record NodeSnapshot(
        String name, State state, Role role, int buckets, int open, int inUse, long borrows, String lastError) {

    /** Whether a node is given borrowers, and if not, why. */
    public enum State {
        /** It has not been heard from yet. */
        UNKNOWN,
        SERVING,
        /** It answers, but {@code nodeRole} prefers another. */
        STANDBY,
        /** It has left a question unanswered for a second. */
        SILENT,
        /** It cannot be connected to, or has been silent for five seconds. */
        DOWN,
        /** An operator has taken it out, and work on it is finishing. */
        DRAINING,
        /** An operator has taken it out, and the pool has no connection to it. */
        DRAINED
    }

    /** Whether a node takes writes. */
    public enum Role {
        UNKNOWN,
        PRIMARY,
        REPLICA
    }
}
