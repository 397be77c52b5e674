package io.bucketpool.internal.upkeep;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.cluster.NodeView.Health;
import io.bucketpool.internal.fleet.Grant;
import io.bucketpool.internal.fleet.Need;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a control connection to one node, and asks the node what it is and what it grants.
 *
 * <p>One <i>visit</i> runs at a time, on a worker. It connects if it must, and puts its question. A node is down only when
 * a visit with a new connection fails, since an old connection can be lost for reasons of its own.
 */
final class NodeWatch {
    private static final long SILENT_AFTER = SECONDS.toNanos(1);
    private static final long PATIENCE = Control.PATIENCE.toNanos();

    /** The least time between visits, however many doubts there are. */
    private static final long BREATH = MILLISECONDS.toNanos(20);

    private final PoolContext<?> pool;
    private final Node node;
    private final ConnectGate gate;

    private final ControlLine line;

    @GuardedBy(PoolLock.HELD)
    private @Nullable Visit visit;

    @GuardedBy(PoolLock.HELD)
    private @Nullable ConnectorCall<?> closing;

    @GuardedBy(PoolLock.HELD)
    private long visitedAt = -PATIENCE;

    @GuardedBy(PoolLock.HELD)
    private long connectedAt;

    @GuardedBy(PoolLock.HELD)
    private long answeredLateAt = -PATIENCE;

    /** When the first of the questions that are still unanswered was put. A prompt error counts as an answer here. */
    @GuardedBy(PoolLock.HELD)
    private long silentSince = Scheduler.NEVER;

    /** What the last visit to end has shown. */
    @GuardedBy(PoolLock.HELD)
    private Health found = Health.UNHEARD;

    @GuardedBy(PoolLock.HELD)
    private Node.Doubts answered = new Node.Doubts(0, 0);

    /** The next visit is to connect afresh. */
    @GuardedBy(PoolLock.HELD)
    private boolean stale;

    /** The last answer, when the question for it was put, and when it came. */
    @GuardedBy(PoolLock.HELD)
    NodeReport report = NodeReport.NO_ROLE;

    @GuardedBy(PoolLock.HELD)
    long askedAt;

    @GuardedBy(PoolLock.HELD)
    long answeredAt;

    /** What the present connection holds of a shared limit. */
    @GuardedBy(PoolLock.HELD)
    @Nullable
    Grant grant;

    /** What the latest visit asked for. */
    @GuardedBy(PoolLock.HELD)
    @Nullable
    Need asked;

    private record Visit(
            long startedAt, boolean connects, Node.Doubts doubts, ConnectorCall<ControlLine.Answer> call) {}

    NodeWatch(PoolContext<?> pool, Node node, ConnectGate gate) {
        this.pool = pool;
        this.node = node;
        this.gate = gate;
        this.line = new ControlLine(pool, node);
    }

    @GuardedBy(PoolLock.HELD)
    Health health(long now) {
        if (found == Health.DOWN || now - silentSince >= PATIENCE) {
            return Health.DOWN;
        }
        return now - silentSince >= SILENT_AFTER ? Health.SILENT : found;
    }

    /** Whether even new connects have met only silence, and for this long. */
    @GuardedBy(PoolLock.HELD)
    boolean isUnreachableFor(long time, long now) {
        return found == Health.DOWN && visitedAt > silentSince && now - silentSince >= Math.max(time, 2 * PATIENCE);
    }

    /** Whether it has answered promptly for a while. An overloaded node is not to come and go with every answer. */
    @GuardedBy(PoolLock.HELD)
    boolean isSteady(long now) {
        return now - answeredLateAt >= PATIENCE;
    }

    /** Whether the watch has no connection, and none that is opening or closing. */
    @GuardedBy(PoolLock.HELD)
    boolean isStopped() {
        return !isCalling() && !line.isOpen();
    }

    /** Takes in the result of a visit that has ended. */
    @GuardedBy(PoolLock.HELD)
    void collect(long now) {
        Visit ended = visit;
        if (ended == null || !ended.call().isDone()) {
            return;
        }
        ControlLine.Answer answer = ended.call().result();
        grant = answer == null ? null : answer.grant();
        if (answer != null) {
            hear(ended, answer.report(), now);
        } else if (ended.connects()) {
            found = Health.DOWN;
            boolean metSilence =
                    now - ended.startedAt() >= PATIENCE || ended.call().fault().silence();
            silentSince = metSilence ? silentSince : Scheduler.NEVER;
            gate.failed(ended.call().fault(), gate.isFailing(), now);
        } else {
            node.suspect();
            pool.events.log(
                    Level.INFO,
                    "A control connection was lost, and is opened again: "
                            + ended.call().fault());
        }
        visit = null;
    }

    /** Lets the node lend again, as far as it has answered for itself. Its buckets must have been seen to first. */
    @GuardedBy(PoolLock.HELD)
    void vouch() {
        node.vouchFor(answered);
    }

    /**
     * Starts a visit if one is due, and returns when to look again.
     *
     * @param othersServe whether another node serves, which shows that the credentials are worth another try here
     */
    @GuardedBy(PoolLock.HELD)
    long visitIfDue(long period, boolean othersServe, @Nullable Need need, long now) {
        if (!isCalling()) {
            boolean unusable = !line.isOpen() || stale;
            long due = visitedAt + (unusable || node.isInDoubt() ? BREATH : Math.max(BREATH, period));
            if (now < due) {
                return due;
            }
            // A session that began while its database was fenced stays read-only when the fence is lifted.
            boolean connects = unusable || (!othersServe && report.readOnly() && now - connectedAt >= PATIENCE);
            if (connects && gate.atOnce(othersServe, now) == 0) {
                return gate.due(now);
            }
            visit = new Visit(now, connects, node.doubts(), ConnectorCall.call(pool, () -> {
                if (connects) {
                    gate.beforeLogin();
                }
                return line.ask(connects, need);
            }));
            stale = false;
            asked = need;
            grant = connects ? null : grant;
            visitedAt = now;
            silentSince = Math.min(silentSince, now);
        }
        return silentAt(now);
    }

    @GuardedBy(PoolLock.HELD)
    private long silentAt(long now) {
        return silentSince != Scheduler.NEVER && now < silentSince + SILENT_AFTER
                ? silentSince + SILENT_AFTER
                : Scheduler.NEVER;
    }

    /** Has the next visit connect afresh, since the node's name may have come to lead elsewhere. */
    @GuardedBy(PoolLock.HELD)
    void renew() {
        stale = true;
    }

    /** Closes the connection, once no visit is using it. The next visit starts afresh. */
    @GuardedBy(PoolLock.HELD)
    void stop() {
        if (!isCalling() && line.isOpen()) {
            closing = ConnectorCall.run(pool, line::hangUp);
        }
        grant = null;
        found = Health.UNHEARD;
        silentSince = Scheduler.NEVER;
    }

    @GuardedBy(PoolLock.HELD)
    private boolean isCalling() {
        return visit != null || (closing != null && !closing.isDone());
    }

    @GuardedBy(PoolLock.HELD)
    private void hear(Visit ended, NodeReport answer, long now) {
        report = answer;
        answeredAt = now;
        if (found == Health.WELL && now - silentSince >= SILENT_AFTER) {
            answeredLateAt = now;
        }
        found = Health.WELL;
        askedAt = ended.startedAt();
        silentSince = Scheduler.NEVER;
        answered = ended.doubts();
        if (ended.connects()) {
            connectedAt = now;
            gate.succeeded();
        }
    }
}
