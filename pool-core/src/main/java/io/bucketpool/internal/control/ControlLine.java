package io.bucketpool.internal.control;

import static java.util.Objects.requireNonNull;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Member;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import org.jspecify.annotations.Nullable;

/**
 * The workers' side of a {@link NodeWatch}: its connection, and the questions that are put over it. Logins may run at any
 * time. Of the other calls, one runs at a time.
 */
final class ControlLine {
    private final PoolContext<?> pool;
    private final Node node;
    private volatile @Nullable Control control;
    private volatile @Nullable Reading latest;
    private volatile boolean wasPrimary;

    /** It outlasts a connection, so that the next can take its permits over. */
    private volatile @Nullable Member member;

    /** Whether the member's locks are those of the present connection. */
    private volatile boolean joined;

    /** What the node said, with the time and the doubts from before the question. */
    record Reading(NodeReport report, long askedAt, Node.Doubts doubts) {}

    /** A new connection that has answered once, and so is past any queue. */
    record Opened(Control control, @Nullable Locks locks, Reading reading) {}

    /** @param steppedDown the server was once a primary, and has just said that it is none */
    record Answer(Reading reading, @Nullable Grant grant, boolean steppedDown) {}

    ControlLine(PoolContext<?> pool, Node node) {
        this.pool = pool;
        this.node = node;
    }

    /** Leaves the present connection as it is. */
    Opened logIn(boolean needsPermits) throws Exception {
        Control fresh = requireNonNull(pool.database).openControl(node.name);
        try {
            return new Opened(fresh, needsPermits ? fresh.locks() : null, read(fresh));
        } catch (Throwable failure) {
            fresh.close();
            throw failure;
        }
    }

    /**
     * Any failure closes the connection, and so gives up its permits.
     *
     * @param fresh the connection to go on with, if it is not the present one
     */
    Answer ask(@Nullable Opened fresh, WatchPlan plan) throws Exception {
        try {
            return fresh == null ? askAgain(plan.reportLasts(), plan.need()) : changeTo(fresh, plan.need());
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
        joined = false;
        control = null;
    }

    private Answer askAgain(long reportLasts, @Nullable Need need) throws Exception {
        Reading known = requireNonNull(latest);
        long now = pool.scheduler.nanos();
        if (now - known.askedAt() < reportLasts) {
            return new Answer(new Reading(known.report(), now, node.doubts()), coordinate(need), false);
        }
        Reading reading = note(read(requireNonNull(control)));
        boolean steppedDown = wasPrimary && reading.report().role() != Role.PRIMARY;
        return new Answer(reading, coordinate(need), steppedDown);
    }

    /** The old connection closes only once its permits have moved. */
    private Answer changeTo(Opened fresh, @Nullable Need need) throws Exception {
        Control old = control;
        control = fresh.control();
        joined = false;
        try {
            if (need != null) {
                join(fresh.locks() != null ? fresh.locks() : fresh.control().locks());
            }
        } finally {
            if (old != null) {
                old.close();
            }
        }
        Reading known = latest;
        boolean overtaken = known != null && known.askedAt() >= fresh.reading().askedAt();
        return new Answer(note(overtaken ? read(fresh.control()) : fresh.reading()), coordinate(need), false);
    }

    private Reading read(Control open) throws Exception {
        Node.Doubts doubts = node.doubts();
        long askedAt = pool.scheduler.nanos();
        return new Reading(open.report(), askedAt, doubts);
    }

    private Reading note(Reading reading) {
        latest = reading;
        wasPrimary = wasPrimary || reading.report().role() == Role.PRIMARY;
        return reading;
    }

    private @Nullable Grant coordinate(@Nullable Need need) throws Exception {
        if (need == null) {
            if (joined) {
                requireNonNull(member).leave();
            }
            return null;
        }
        if (!joined) {
            join(requireNonNull(control).locks());
        }
        return requireNonNull(member).reconcile(need, pool.scheduler.nanos());
    }

    private void join(Locks locks) throws Exception {
        Member known = member;
        if (known == null) {
            member = new Member(locks);
        } else {
            known.moveTo(locks);
        }
        joined = true;
    }
}
