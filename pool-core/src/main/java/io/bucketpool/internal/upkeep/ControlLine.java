package io.bucketpool.internal.upkeep;

import static java.util.Objects.requireNonNull;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.fleet.Grant;
import io.bucketpool.internal.fleet.Member;
import io.bucketpool.internal.fleet.Need;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import org.jspecify.annotations.Nullable;

/** The workers' side of a {@link NodeWatch}: its connection, and the questions that are put over it. One call runs at a time. */
final class ControlLine {
    private final PoolContext<?> pool;
    private final Node node;
    private volatile @Nullable Control control;
    private volatile @Nullable Member member;
    private volatile long roleAskedAt;
    private volatile boolean wasPrimary;
    private volatile boolean demoted;

    record Answer(NodeReport report, @Nullable Grant grant) {}

    ControlLine(PoolContext<?> pool, Node node) {
        this.pool = pool;
        this.node = node;
    }

    boolean isOpen() {
        return control != null;
    }

    /**
     * Any failure closes the connection, and so gives up its permits.
     *
     * @param need null if the pool is not to be a member of a fleet on this node
     */
    Answer ask(boolean connects, @Nullable Need need) throws Exception {
        if (connects) {
            hangUp();
            control = requireNonNull(pool.database).openControl(node.index);
        }
        Control open = requireNonNull(control);
        try {
            return new Answer(
                    node.isInCluster() ? open.report() : roleOfTheOnlyNode(open, connects), coordinate(open, need));
        } catch (Throwable failure) {
            hangUp();
            throw failure;
        }
    }

    void hangUp() {
        Control open = control;
        if (open != null) {
            open.close();
        }
        member = null;
        control = null;
    }

    /**
     * The URL may come to lead to another server while this one stays up, and the count must move with it. So a primary
     * that has stepped down is reported as a replica, which makes the watch connect afresh until it finds a primary.
     */
    private NodeReport roleOfTheOnlyNode(Control open, boolean connects) throws Exception {
        long now = pool.scheduler.nanos();
        if (connects || now - roleAskedAt >= Control.PATIENCE.toNanos()) {
            roleAskedAt = now;
            boolean primary = open.report().role() == NodeSnapshot.Role.PRIMARY;
            demoted = wasPrimary && !primary;
            wasPrimary = wasPrimary || primary;
        }
        return demoted ? NodeReport.of("demoted", NodeReport.Source.LOST, true, History.UNTOLD) : NodeReport.NO_ROLE;
    }

    private @Nullable Grant coordinate(Control open, @Nullable Need need) throws Exception {
        Member joined = member;
        if (need == null) {
            if (joined != null) {
                joined.leave();
            }
            return null;
        }
        if (joined == null) {
            joined = new Member(open.locks());
            member = joined;
        }
        return joined.reconcile(need, pool.scheduler.nanos());
    }
}
