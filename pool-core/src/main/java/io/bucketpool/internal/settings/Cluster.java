package io.bucketpool.internal.settings;

import java.util.List;

/** The settings {@code nodes}, {@code nodeRole} and {@code readOnly}. */
public record Cluster(List<String> nodes, Wanted role, boolean readOnly) {
    public static final Cluster NONE = new Cluster(List.of(), Wanted.AUTO, false);

    /** The name of each node. A pool without {@code nodes} has one node, with no name. */
    public List<String> orOneUnnamed() {
        return nodes.isEmpty() ? List.of("") : nodes;
    }

    /** Whether the pool has nodes, and lends from the true primary where there is one. */
    public boolean isForWrites() {
        return !nodes.isEmpty() && (role == Wanted.PRIMARY || (role == Wanted.AUTO && !readOnly));
    }

    /** Whether each new connection must be asked what it has reached. */
    public boolean needsReports(boolean inFleet) {
        return nodes.isEmpty() ? inFleet : role != Wanted.ANY;
    }

    /** Which nodes are to serve. */
    public enum Wanted {
        AUTO,
        ANY,
        PRIMARY,
        REPLICA
    }
}
