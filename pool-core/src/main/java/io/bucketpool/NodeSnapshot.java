package io.bucketpool;

/**
 * One database server of a pool's {@code nodes}, at one moment.
 *
 * @param name as {@code nodes} gives it
 * @param role what it last said that it was
 * @param finding what the pool makes of that
 * @param timeline PostgreSQL's timeline, or the GTIDs of MariaDB or MySQL; empty if it does not tell
 * @param lagMillis how far a replica is known to be behind, or -1 if that is not known
 * @param reason why it is not believed or does not serve, as a clause; may be empty
 * @param buckets its active buckets
 * @param open its connections that are in use, idle or being closed
 * @param borrows how many times it has lent a connection
 * @param lastError its latest failure to connect or to answer, even if it has recovered since; empty if it had none
 */
public record NodeSnapshot(
        String name,
        State state,
        Role role,
        Finding finding,
        String timeline,
        long lagMillis,
        String reason,
        int buckets,
        int open,
        int inUse,
        long borrows,
        String lastError) {

    /** Whether it claims to be writable, and is not believed. */
    public boolean rival() {
        // A dead primary keeps its last role, and with nodeRole=any all serve as equals.
        return state == State.STANDBY
                && role == Role.PRIMARY
                && (finding == Finding.ABANDONED || finding == Finding.DISPUTED);
    }

    /** Whether a node is given borrowers, and if not, why. */
    public enum State {
        /** It has not been heard from yet. */
        UNKNOWN,
        /** It is given borrowers. */
        SERVING,
        /** It answers, but it is not believed, or {@code nodeRole} prefers another. */
        STANDBY,
        /** It has left a question unanswered for a second. One behind a full proxy goes on serving, unless another can. */
        SILENT,
        /** It cannot be connected to, or has been silent for five seconds. */
        DOWN,
        /** An operator has taken it out or it has left {@code nodesFile}, and work on it is finishing. */
        DRAINING,
        /** An operator has taken it out or it has left {@code nodesFile}, and the pool has no connection to it. */
        DRAINED
    }

    /** What a node claims to be. */
    public enum Role {
        /** It has not said, or its database has no roles that the pool knows. */
        UNKNOWN,
        /** It takes writes, and does not replicate from another. */
        PRIMARY,
        /** It replicates from another, whether or not it would take a write. */
        REPLICA,
        /** It refuses writes, and is not seen to replicate. */
        READ_ONLY
    }

    /** What the pool makes of a node's last answer. */
    public enum Finding {
        /** It has yet to be judged, or its database has no roles that the pool knows. */
        UNKNOWN,
        /** Writes belong here. That holds while it is away or read-only, until another succeeds it. */
        TRUE_PRIMARY,
        /** It is a healthy member of a group in which all take writes. */
        EQUAL,
        /** It is a replica, and is not known to be too far behind. */
        SOUND,
        /** It is a replica that is past {@code maxReplicaLagMillis}, or has yet to show that it is not. */
        LAGGING,
        /** It is an old primary, or a replica that does not follow the true one. */
        ABANDONED,
        /** It claims to be a primary, and the pool cannot tell that it is the true one. */
        DISPUTED,
        /** It has lost touch with the majority of its group. */
        CUT_OFF
    }
}
