package io.bucketpool.internal.settings;

import java.util.List;

/** The settings {@code nodes} and {@code nodeRole}. */
public record Cluster(List<String> nodes, Wanted role) {
    public static final Cluster NONE = new Cluster(List.of(), Wanted.ANY);

    /** The name of each node. A pool without {@code nodes} has one node, with no name. */
    public List<String> orOneUnnamed() {
        return nodes.isEmpty() ? List.of("") : nodes;
    }

    /** Which nodes are to serve. */
    public enum Wanted {
        ANY,
        PRIMARY,
        REPLICA
    }
}
