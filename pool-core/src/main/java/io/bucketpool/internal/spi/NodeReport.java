package io.bucketpool.internal.spi;

import io.bucketpool.NodeSnapshot.Role;

/**
 * What the server at the other end of one connection says of itself.
 *
 * @param server tells it from every other server; it may change at a restart
 * @param startedAt in seconds by its own clock, give or take one
 * @param group the set of equals in which it takes writes, or an empty string
 * @param cutOff whether it has lost the majority of its group
 * @param readOnly whether the server is set to refuse writes
 * @param takesWrites whether a write of the pool's user might be stored, as a privileged one is in spite of that
 * @param resets how often its replication has been reset since it started
 * @param lagMillis how far it believes itself to be behind, or -1
 * @param missingGrant what would let it tell more, or an empty string
 */
public record NodeReport(
        String server,
        long startedAt,
        String group,
        boolean cutOff,
        Source source,
        boolean readOnly,
        boolean takesWrites,
        long resets,
        History history,
        long lagMillis,
        String missingGrant) {

    /** From a database with no roles that the pool knows. */
    public static final NodeReport NO_ROLE = of("", Source.UNKNOWN, false, History.UNTOLD);

    /** Where a server gets others' writes from. */
    public enum Source {
        /** It is set to replicate from nowhere. */
        NONE,
        /** It is set to replicate, and that has been stopped. */
        STOPPED,
        /** It is not seen to replicate. */
        UNKNOWN,
        /** It replicates, and has lost its connection. */
        LOST,
        /** It replicates, and does not say whether it is connected. */
        APPLYING,
        /** It replicates, and is connected. */
        CONNECTED;

        public boolean replicates() {
            return this == LOST || this == APPLYING || this == CONNECTED;
        }
    }

    /** For a server whose id changes at each start, and that has no more to tell. */
    public static NodeReport of(String server, Source source, boolean readOnly, History history) {
        return new NodeReport(server, 0, "", false, source, readOnly, !readOnly, 0, history, -1, "");
    }

    public Role role() {
        if (server.isEmpty() || cutOff) {
            return Role.UNKNOWN;
        } else if (source.replicates()) {
            return Role.REPLICA;
        }
        return readOnly ? Role.READ_ONLY : Role.PRIMARY;
    }

    /** Whether it replicates, and is not known to have lost its source. */
    public boolean isFed() {
        return source.replicates() && source != Source.LOST;
    }

    /** Whether it is a healthy member of a group that all take writes. */
    public boolean isEqual() {
        return !group.isEmpty() && role() == Role.PRIMARY;
    }

    /** What it is judged as: a set of equals counts as one server. */
    public String identity() {
        return isEqual() ? group : server;
    }

    /** Whether it comes from this server, with no restart in between. */
    public boolean isFrom(String otherServer, long otherStart) {
        return server.equals(otherServer) && Math.abs(startedAt - otherStart) <= 1;
    }

    public boolean isFromSameRunAs(NodeReport other) {
        return isFrom(other.server, other.startedAt);
    }

    /** Whether what was found of the other holds of this too. */
    public boolean standsFor(NodeReport other) {
        return other.isEqual() ? isEqual() && group.equals(other.group) : isFromSameRunAs(other);
    }
}
