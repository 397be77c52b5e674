package io.bucketpool.internal.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.capacity.Reservation;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a control connection that works. The new one logs in beside it, in room that the limits have granted. If that
 * fails the old one stays, since it holds the permits and still tells what the node is.
 */
final class Renewal implements Guarded {
    private static final long SHORTEST_PAUSE = SECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = SECONDS.toNanos(60);

    private final PoolContext<?> pool;
    private final Node node;
    private final ControlLogins logins;
    private final ConnectGate gate;
    private final Reservations reservations;

    /** When the present connection's login began. */
    @GuardedBy(HELD)
    private long bornAt;

    /** A connection whose login began by then is to go. */
    @GuardedBy(HELD)
    private long demandedAt = Long.MIN_VALUE;

    /** It grows with each failure in a row. */
    @GuardedBy(HELD)
    private long pause;

    @GuardedBy(HELD)
    private long failedAt;

    @GuardedBy(HELD)
    private @Nullable Reservation room;

    Renewal(PoolContext<?> pool, Node node, ControlLogins logins, ConnectGate gate, Reservations reservations) {
        this.pool = pool;
        this.node = node;
        this.logins = logins;
        this.gate = gate;
        this.reservations = reservations;
    }

    @GuardedBy(HELD)
    void demand() {
        demandedAt = pool.scheduler.nanos();
    }

    /** Starts the login if it is due and has room. Returns when to look again. */
    @GuardedBy(HELD)
    long startIfDue(WatchPlan plan, ConnectionLimit limit, long now) {
        long due = due(plan.seeking());
        if (now < due || gate.isRefusing(now)) {
            cancel();
            return now < due ? due : Scheduler.NEVER;
        }
        // Where the buckets must make room, they do so for one at a time.
        if (room == null && (limit.room(now) > 0 || reservations.size() == 0)) {
            room = reservations.ask(plan.needsPermits());
            pool.alarm.ring();
        }
        if (room != null && room.isAdmitted()) {
            logins.start(true, plan.needsPermits(), room, now);
            room = null;
        }
        return Scheduler.NEVER;
    }

    /** Gives up the room that a login was waiting for. */
    @GuardedBy(HELD)
    void cancel() {
        if (room != null) {
            room.end();
            room = null;
        }
    }

    @GuardedBy(HELD)
    void connected(long loginStartedAt) {
        bornAt = loginStartedAt;
        pause = 0;
    }

    /** The gate paces the logins after a refusal, and tells of it. */
    @GuardedBy(HELD)
    void failed(Fault fault, long now) {
        if (fault.refusal()) {
            return;
        }
        if (pause == 0) {
            pool.events.log(
                    Level.WARNING,
                    "The control connection" + node.after("to")
                            + " stays as it is for now, since a new one cannot be opened: " + fault);
        }
        pause = Math.min(LONGEST_PAUSE, Math.max(SHORTEST_PAUSE, 2 * pause));
        failedAt = now;
    }

    @GuardedBy(HELD)
    private long due(boolean seeking) {
        int awaited = logins.awaited();
        if (awaited > 0) {
            return seeking ? logins.furtherAt(awaited, logins.lastStartedAt) : Scheduler.NEVER;
        }
        long earliest = logins.lastStartedAt + Math.max(SHORTEST_PAUSE, logins.usualTime());
        if (seeking || demandedAt >= logins.lastStartedAt) {
            return earliest;
        }
        long lifetime = pool.layout.settings.nanos(Setting.MAX_LIFETIME_MILLIS);
        long endsAt = demandedAt >= bornAt ? demandedAt : lifetime == 0 ? Scheduler.NEVER : bornAt + lifetime;
        return Math.max(endsAt, Math.max(earliest, failedAt + pause));
    }
}
