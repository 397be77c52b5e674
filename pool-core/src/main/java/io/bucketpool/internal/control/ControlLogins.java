package io.bucketpool.internal.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.capacity.Reservation;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.time.Scheduler;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The logins for one node's control connection.
 *
 * <p>A slow login looks just like one that a silence has swallowed. So each is given the whole connect timeout, and
 * another starts beside it every few seconds. The first to succeed is taken, and the others are closed as they end.
 */
final class ControlLogins implements Guarded {
    private static final long PATIENCE = Control.PATIENCE.toNanos();

    /** The time until a further login, for each call that has no answer yet. */
    private static final long GAP = SECONDS.toNanos(2);

    /** One login that waited in a queue is not to excuse the next for long. */
    private static final long LONGEST_USUAL = SECONDS.toNanos(10);

    /** Each holds a thread. Only a driver with no timeout gets so far. */
    private static final int MOST = 1_024;

    private final PoolContext<?> pool;
    private final ControlLine line;
    private final ConnectGate gate;
    private final Reservations reservations;

    /** Oldest first. */
    @GuardedBy(HELD)
    private final ArrayList<Login> all = new ArrayList<>();

    @GuardedBy(HELD)
    private boolean anyTaken;

    /** How long the last one to be taken took. */
    @GuardedBy(HELD)
    private long lastTook;

    @GuardedBy(HELD)
    long lastStartedAt = -PATIENCE;

    final class Login {
        final long startedAt;
        final boolean renews;
        final ConnectorCall<ControlLine.Opened> call;
        private final boolean needsPermits;
        private final long timeout = Math.max(PATIENCE, pool.layout.settings.connectTimeout());

        /** Its room under the limits, unless it has the control connection's own, or goes to a node that is silent. */
        private @Nullable Reservation room;

        private @Nullable ConnectorCall<?> closing;
        private boolean wanted = true;
        private boolean failed;

        /** A later one has overtaken it, so it has most likely reached no server. */
        private boolean lost;

        private Login(boolean renews, boolean needsPermits, @Nullable Reservation room, long now) {
            this.startedAt = now;
            this.renews = renews;
            this.needsPermits = needsPermits;
            this.room = room;
            this.call = ConnectorCall.call(pool, () -> {
                gate.beforeLogin();
                return line.logIn(needsPermits);
            });
        }

        /** For one that has failed, or is overdue. */
        Fault fault() {
            return call.isDone() ? call.fault() : Fault.overdue(timeout);
        }

        void freeRoom() {
            if (room != null) {
                room.end();
                room = null;
            }
        }

        private boolean isAwaited() {
            return wanted && !failed;
        }
    }

    ControlLogins(PoolContext<?> pool, ControlLine line, ConnectGate gate, Reservations reservations) {
        this.pool = pool;
        this.line = line;
        this.gate = gate;
        this.reservations = reservations;
    }

    @GuardedBy(HELD)
    void start(boolean renews, boolean needsPermits, @Nullable Reservation room, long now) {
        // Once a login runs, recording it must not fail for lack of memory.
        all.ensureCapacity(all.size() + 1);
        all.add(new Login(renews, needsPermits, room, now));
        lastStartedAt = now;
    }

    /** How many may still succeed in time. */
    @GuardedBy(HELD)
    int awaited() {
        return (int) all.stream().filter(Login::isAwaited).count();
    }

    /** Whether one of those has the room that is kept for the control connection. */
    @GuardedBy(HELD)
    boolean fillOwnRoom() {
        return all.stream().anyMatch(login -> login.isAwaited() && login.room == null);
    }

    /** How long a login may take before that says anything of the node. */
    @GuardedBy(HELD)
    long usualTime() {
        return Math.min(LONGEST_USUAL, lastTook + lastTook / 2);
    }

    /** When one more may start beside so many calls that have no answer, of which the newest began at {@code since}. */
    @GuardedBy(HELD)
    long furtherAt(int unanswered, long since) {
        long gap = anyTaken ? Math.max(Math.min(PATIENCE, GAP * unanswered), usualTime()) : PATIENCE;
        return all.size() >= MOST ? Scheduler.NEVER : since + gap;
    }

    /** When the next one is overdue. */
    @GuardedBy(HELD)
    long due() {
        return all.stream()
                .filter(login -> login.isAwaited() && !login.call.isDone())
                .mapToLong(login -> login.startedAt + login.timeout)
                .min()
                .orElse(Scheduler.NEVER);
    }

    /** Gives each login that has failed or is overdue once. An overdue one runs on, and may yet be taken. */
    @GuardedBy(HELD)
    @Nullable
    Login nextFailure(long now) {
        for (Login login : all) {
            if (login.isAwaited()
                    && (login.call.isDone() ? login.call.result() == null : now - login.startedAt >= login.timeout)) {
                login.failed = true;
                return login;
            }
        }
        return null;
    }

    /** One that has succeeded. */
    @GuardedBy(HELD)
    @Nullable
    Login ready() {
        return all.stream()
                .filter(login -> login.wanted && login.call.result() != null)
                .findFirst()
                .orElse(null);
    }

    /** Its connection and its room are the caller's from now on. Later logins are as slow as it was, and need room too. */
    @GuardedBy(HELD)
    void take(Login taken, long now) {
        all.remove(taken);
        giveUp();
        anyTaken = true;
        lastTook = now - taken.startedAt;
        for (Login other : all) {
            other.lost = other.lost || other.startedAt < taken.startedAt;
            if (other.lost) {
                other.freeRoom();
            } else if (other.room == null) {
                other.room = reservations.occupy(other.needsPermits);
            }
        }
    }

    @GuardedBy(HELD)
    void giveUp() {
        for (Login login : all) {
            login.wanted = false;
        }
    }

    /** Connections to a silent node must not keep another node from having theirs. */
    @GuardedBy(HELD)
    void writeOff() {
        all.forEach(Login::freeRoom);
    }

    /** Closes what has come too late, and forgets what is over. */
    @GuardedBy(HELD)
    void tidy() {
        for (int i = all.size() - 1; i >= 0; i--) {
            Login login = all.get(i);
            if (!login.call.isDone()) {
                continue;
            }
            ControlLine.Opened opened = login.call.result();
            if (opened == null ? !login.isAwaited() : login.closing != null && login.closing.isDone()) {
                login.freeRoom();
                all.remove(i);
            } else if (opened != null && !login.wanted && login.closing == null) {
                login.closing = ConnectorCall.run(pool, opened.control()::close);
            }
        }
    }

    /** Whether none is opening or closing, as far as any server knows. */
    @GuardedBy(HELD)
    boolean isIdle() {
        return all.stream().allMatch(login -> login.lost && !login.call.isDone());
    }
}
