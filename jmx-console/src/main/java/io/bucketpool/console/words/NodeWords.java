package io.bucketpool.console.words;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.internal.text.Times;
import java.util.Locale;
import java.util.Set;

/** A node of a cluster, as an operator thinks of it. */
public final class NodeWords {
    private static final Set<Finding> UNSOUND = Set.of(Finding.LAGGING, Finding.ABANDONED, Finding.CUT_OFF);

    private NodeWords() {}

    /** A pool without the setting {@code nodes} shows none. */
    public static boolean isCluster(PoolSnapshot pool) {
        return !pool.nodes().isEmpty();
    }

    public static long countServing(PoolSnapshot pool) {
        return pool.nodes().stream()
                .filter(node -> node.state() == State.SERVING)
                .count();
    }

    /** Whether its role is what it says now, and not what it last said. */
    public static boolean answers(NodeSnapshot node) {
        return node.state() == State.SERVING || node.state() == State.STANDBY;
    }

    /** Whether an operator has taken it out. */
    public static boolean takenOut(NodeSnapshot node) {
        return node.state() == State.DRAINING || node.state() == State.DRAINED;
    }

    static boolean failing(NodeSnapshot node) {
        return node.state() == State.SILENT || node.state() == State.DOWN;
    }

    public static boolean truePrimary(NodeSnapshot node) {
        return node.finding() == Finding.TRUE_PRIMARY;
    }

    /** Whether it needs an operator's attention. */
    public static boolean troubled(NodeSnapshot node) {
        return failing(node) || node.rival() || (node.state() == State.STANDBY && UNSOUND.contains(node.finding()));
    }

    /** Such as "db1:5432: serving, true primary" or "db2:5432: standby, replica, lagging, 45 s behind". */
    public static String describe(NodeSnapshot node) {
        StringBuilder text = new StringBuilder(node.name() + ": " + state(node));
        if (answers(node) && node.role() != Role.UNKNOWN && !(truePrimary(node) && node.role() == Role.PRIMARY)) {
            text.append(", ").append(label(node.role()));
        }
        if (truePrimary(node)
                || (answers(node) && node.finding() != Finding.UNKNOWN && node.finding() != Finding.SOUND)) {
            text.append(", ").append(label(node.finding()).replace('-', ' '));
        }
        if (answers(node) && node.lagMillis() > 0) {
            text.append(", ").append(Times.words(node.lagMillis())).append(" behind");
        }
        return text.toString();
    }

    public static String state(NodeSnapshot node) {
        return node.state().name().toLowerCase(Locale.ROOT);
    }

    /** A role or a finding in one word, so that a script can split a line of a table. */
    public static String label(Enum<?> constant) {
        return constant.name().equals("UNKNOWN")
                ? "-"
                : constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
