package io.bucketpool.internal.policy;

import io.bucketpool.NodeSnapshot;

/**
 * A node as {@link NodeChoice} sees it.
 *
 * @param steady none of its recent answers was late
 * @param heardAt when the last question that it answered was put
 * @param roleSince when it first gave its present answer
 */
public record NodeView(
        Health health, NodeSnapshot.Role role, boolean serving, boolean steady, long heardAt, long roleSince) {
    public enum Health {
        /** Its first answer is awaited, and is not late yet. */
        UNHEARD,
        WELL,
        SILENT,
        DOWN,
        DRAINED
    }

    boolean isWell() {
        return health == Health.WELL;
    }

    boolean isWell(NodeSnapshot.Role as) {
        return isWell() && role == as;
    }

    /** Whether this node was still writable after the other had become so. The other is then no successor. */
    public boolean isRivalledBy(NodeView other) {
        return role == NodeSnapshot.Role.PRIMARY
                && other.isWell(NodeSnapshot.Role.PRIMARY)
                && heardAt > other.roleSince;
    }
}
