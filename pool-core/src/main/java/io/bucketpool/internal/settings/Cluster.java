package io.bucketpool.internal.settings;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings {@code nodes}, {@code nodesFile}, {@code nodeRole} and {@code readOnly}.
 *
 * @param nodes with a file, those of one moment, and none until it has been read
 */
public record Cluster(List<String> nodes, @Nullable NodesFile file, Wanted role, boolean readOnly) {
    public static final Cluster NONE = new Cluster(List.of(), null, Wanted.AUTO, false);

    public boolean hasNodes() {
        return file != null || !nodes.isEmpty();
    }

    /** The name of each node. A pool without nodes has one node, with no name. */
    public List<String> orOneUnnamed() {
        return hasNodes() ? nodes : List.of("");
    }

    /** The same, with the nodes that its file has given since. Without a file, they never change. */
    public Cluster with(List<String> present) {
        return file == null ? this : new Cluster(present, file, role, readOnly);
    }

    /** Reads the file, if there is one. What is wrong with it is an {@link IllegalArgumentException}. */
    public Cluster asListedNow() {
        return file == null ? this : with(file.read());
    }

    /** Whether the pool has nodes, and lends from the true primary where there is one. */
    public boolean isForWrites() {
        return hasNodes() && (role == Wanted.PRIMARY || (role == Wanted.AUTO && !readOnly));
    }

    /** Whether each new connection must be asked what it has reached. */
    public boolean needsReports(boolean inFleet) {
        return hasNodes() ? role != Wanted.ANY : inFleet;
    }

    /** Which nodes are to serve. */
    public enum Wanted {
        AUTO,
        ANY,
        PRIMARY,
        REPLICA
    }
}
