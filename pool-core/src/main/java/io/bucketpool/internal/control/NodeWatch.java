package io.bucketpool.internal.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectGate;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.capacity.ConnectionLimit;
import io.bucketpool.internal.capacity.Reservations;
import io.bucketpool.internal.control.ControlLogins.Login;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a control connection to one node, and asks the node what it is and what it grants.
 *
 * <p>One <i>visit</i> runs at a time, on a worker, and puts the question. Logins run beside it, and the next visit takes over
 * what one has opened. A lost connection alone does not make a node down, since it can be lost for reasons of its own.
 */
public final class NodeWatch implements Guarded {
    private static final long PATIENCE = Control.PATIENCE.toNanos();

    /** The least time between visits, and between logins, however many doubts there are. */
    private static final long LEAST_GAP = MILLISECONDS.toNanos(20);

    /** How much longer than a control connection's a borrower's login may take, for the settings that it makes. */
    private static final long GRACE = MILLISECONDS.toNanos(1_000);

    private final PoolContext<?> pool;
    private final Node node;
    private final ConnectGate gate;
    private final Reservations reservations;
    private final ControlLine line;
    private final ControlLogins logins;
    private final Renewal renewal;
    private final LifeSigns signs;

    @GuardedBy(HELD)
    private @Nullable Visit visit;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<?> closing;

    /** The latest connection. */
    @GuardedBy(HELD)
    private @Nullable Control control;

    /** Whether that was open at the end of the last visit. */
    @GuardedBy(HELD)
    private boolean connected;

    /** The present visit is being ended, since a later login has overtaken it. */
    @GuardedBy(HELD)
    private boolean cut;

    @GuardedBy(HELD)
    private long visitedAt = -PATIENCE;

    @GuardedBy(HELD)
    private long answeredLateAt = -PATIENCE;

    /** When the login began that ended the last silence or outage, and when a connect from before it should have ended too. */
    @GuardedBy(HELD)
    private long backFrom = Long.MIN_VALUE;

    @GuardedBy(HELD)
    private long othersBackBy;

    /** What the last visit or login to end has shown. */
    @GuardedBy(HELD)
    private Health found = Health.UNHEARD;

    /** Why a login has failed since the last answer, or an empty string. */
    @GuardedBy(HELD)
    private String failure = "";

    @GuardedBy(HELD)
    private Node.Doubts answered = new Node.Doubts(0, 0);

    /** The last answer, when the question for it was put, and when it came. */
    @GuardedBy(HELD)
    public NodeReport report = NodeReport.NO_ROLE;

    @GuardedBy(HELD)
    public long askedAt;

    @GuardedBy(HELD)
    public long answeredAt;

    /** What the present connection holds of a shared limit. */
    @GuardedBy(HELD)
    public @Nullable Grant grant;

    /** What the latest visit asked for. */
    @GuardedBy(HELD)
    public @Nullable Need asked;

    /** @param login the one whose connection it takes over */
    private record Visit(@Nullable Login login, ConnectorCall<ControlLine.Answer> call) {}

    public NodeWatch(PoolContext<?> pool, Node node, ConnectGate gate, Reservations reservations) {
        this.pool = pool;
        this.node = node;
        this.gate = gate;
        this.reservations = reservations;
        this.line = new ControlLine(pool, node);
        this.logins = new ControlLogins(pool, line, gate, reservations);
        this.renewal = new Renewal(pool, node, logins, gate, reservations);
        this.signs = new LifeSigns(pool, node);
    }

    /** A node is unheard for as long as its first login may take. */
    @GuardedBy(HELD)
    public Health health(long now) {
        return found == Health.WELL ? signs.health(now) : found;
    }

    /** Whether its answer is late though its address answers, as that of a full proxy does. */
    @GuardedBy(HELD)
    public boolean isBusy(long now) {
        return health(now) == Health.SILENT && signs.isBusy(now);
    }

    /** What is wrong with the control connection, or an empty string if it is only slow. */
    @GuardedBy(HELD)
    public String trouble(long now) {
        return failure.isEmpty() && isSilent(now) ? "it has had no answer" : failure;
    }

    /** Whether even new connects have met only silence, and for this long. */
    @GuardedBy(HELD)
    public boolean isUnreachableFor(long time, long now) {
        return health(now) == Health.DOWN && signs.isUnreachableFor(Math.max(time, 2 * PATIENCE), now);
    }

    /** Whether a connect that began then must be lost, since a later login has found the node back a while ago. */
    @GuardedBy(HELD)
    public boolean hasOvertaken(long startedAt, long now) {
        return startedAt < backFrom && now >= othersBackBy;
    }

    /** Whether it has answered promptly for a while. An overloaded node is not to come and go with every answer. */
    @GuardedBy(HELD)
    public boolean isSteady(long now) {
        return now - answeredLateAt >= PATIENCE;
    }

    /** Whether the watch has no connection, and none that is opening or closing. */
    @GuardedBy(HELD)
    public boolean isStopped() {
        return !isCalling() && !connected && logins.isIdle();
    }

    /** Takes in the results of the calls that have ended. True if a server that was once a primary has just said that it is none. */
    @GuardedBy(HELD)
    public boolean collect(long now) {
        signs.collect(now);
        Visit ended = visit;
        ControlLine.Answer answer = null;
        if (ended != null && ended.call().isDone()) {
            answer = ended.call().result();
            end(ended, now);
        }
        for (Login failed = logins.nextFailure(now); failed != null; failed = logins.nextFailure(now)) {
            loginFailed(failed, failed.fault(), now);
        }
        logins.tidy();
        return answer != null && answer.steppedDown();
    }

    /** Lets the node lend again, as far as it has answered for itself. Its buckets must have been seen to first. */
    @GuardedBy(HELD)
    public void vouch() {
        node.vouchFor(answered);
    }

    /** Starts the visit and the login that are due, and returns when to look again. */
    @GuardedBy(HELD)
    public long visitIfDue(WatchPlan plan, ConnectionLimit limit, long now) {
        long due = askIfDue(plan, now);
        if (isSilent(now)) {
            logins.writeOff();
        }
        if (logins.ready() == null && (visit == null || visit.login() == null)) {
            due = Math.min(due, logInIfDue(plan, limit, now));
        }
        if (control != null && (visit != null || logins.awaited() > 0)) {
            due = Math.min(due, signs.probe(control, now));
        }
        return Math.min(due, logins.due());
    }

    /** Has the connection replaced, since the credentials have changed, or the node's name may lead elsewhere. */
    @GuardedBy(HELD)
    public void renew() {
        renewal.demand();
    }

    /** Closes the connection, once no visit is using it. The next visit starts afresh. */
    @GuardedBy(HELD)
    public void stop() {
        if (!isCalling() && connected) {
            closing = ConnectorCall.run(pool, line::hangUp);
            connected = false;
        }
        renewal.cancel();
        logins.giveUp();
        logins.tidy();
        signs.clear();
        grant = null;
        found = Health.UNHEARD;
        failure = "";
    }

    /** A question that a later login has overtaken is lost. One that holds permits is left, since cutting it would free them. */
    @GuardedBy(HELD)
    private void cutIfOvertaken(@Nullable Login fresh, long now) {
        if (fresh != null && visit != null && !cut && asked == null && isLate(now) && visitedAt < fresh.startedAt) {
            Control stuck = requireNonNull(control);
            ConnectorCall.run(pool, stuck::cut);
            cut = true;
        }
    }

    @GuardedBy(HELD)
    private long askIfDue(WatchPlan plan, long now) {
        Login fresh = logins.ready();
        if (isCalling()) {
            cutIfOvertaken(fresh, now);
            return Scheduler.NEVER;
        }
        long due = !connected
                ? Scheduler.NEVER
                : visitedAt + (node.isInDoubt() ? LEAST_GAP : Math.max(LEAST_GAP, plan.period()));
        if (fresh == null && now < due) {
            return due;
        }
        ControlLine.Opened opened = fresh == null ? null : fresh.call.result();
        visit = new Visit(fresh, ConnectorCall.call(pool, () -> line.ask(opened, plan)));
        asked = plan.need();
        visitedAt = now;
        signs.asked(now);
        if (fresh != null) {
            control = requireNonNull(opened).control();
            logins.take(fresh, now);
            if (isLate(now)) {
                backFrom = fresh.startedAt;
                othersBackBy = now + GRACE + logins.usualTime();
            }
        }
        return Scheduler.NEVER;
    }

    /** A question that holds permits is given all its time, since the session that would follow must end its own. */
    @GuardedBy(HELD)
    private long logInIfDue(WatchPlan plan, ConnectionLimit limit, long now) {
        if (connected && !isLate(now)) {
            return renewal.startIfDue(plan, limit, now);
        }
        renewal.cancel();
        return connected && asked != null ? Scheduler.NEVER : reconnectIfDue(plan, limit, now);
    }

    /** For a node that has no connection, or one whose question is late. */
    @GuardedBy(HELD)
    private long reconnectIfDue(WatchPlan plan, ConnectionLimit limit, long now) {
        int unanswered = logins.awaited() + (connected ? 1 : 0);
        long due = unanswered == 0
                ? logins.lastStartedAt + LEAST_GAP
                : logins.furtherAt(unanswered, Math.max(logins.lastStartedAt, visitedAt));
        if (now < due) {
            return due;
        }
        boolean needsRoom = (connected || logins.fillOwnRoom()) && found == Health.WELL && !isSilent(now);
        if (gate.atOnce(plan.othersServe(), now) == 0 || (needsRoom && limit.room(now) <= 0)) {
            return gate.due(now);
        }
        logins.start(false, plan.needsPermits(), needsRoom ? reservations.occupy(plan.needsPermits()) : null, now);
        signs.dialled(now);
        return logins.furtherAt(unanswered + 1, now);
    }

    @GuardedBy(HELD)
    private void end(Visit ended, long now) {
        ControlLine.Answer answer = ended.call().result();
        Login login = ended.login();
        if (answer != null) {
            hear(answer, login, now);
        } else if (login != null && !connected) {
            connectFailed(ended.call().fault(), visitedAt, now);
        } else {
            lose(ended.call().fault(), now);
        }
        if (login != null) {
            login.freeRoom();
        }
        grant = answer == null ? null : answer.grant();
        connected = answer != null;
        cut = false;
        visit = null;
    }

    @GuardedBy(HELD)
    private void hear(ControlLine.Answer answer, @Nullable Login login, long now) {
        if (found == Health.WELL && isLate(now)) {
            answeredLateAt = now;
        }
        found = Health.WELL;
        failure = "";
        signs.clear();
        report = answer.reading().report();
        askedAt = answer.reading().askedAt();
        answeredAt = now;
        answered = answer.reading().doubts();
        if (login != null) {
            renewal.connected(login.startedAt);
            gate.succeeded();
        }
    }

    /** A question that has given up its place in a queue says nothing against the other connections. */
    @GuardedBy(HELD)
    private void lose(Fault fault, long now) {
        if (cut || !isBusy(now)) {
            node.suspect();
        }
        signs.lost(fault, logins.usualTime(), now);
        pool.events.log(
                Level.INFO,
                cut
                        ? "A control connection is aborted, since it has no answer and a new one has"
                        : "A control connection was lost, and is opened again: " + fault);
    }

    @GuardedBy(HELD)
    private void loginFailed(Login login, Fault fault, long now) {
        if (!connected) {
            connectFailed(fault, login.startedAt, now);
            return;
        }
        if (fault.refusal()) {
            gate.failed(fault, gate.isFailing(), now);
        }
        if (login.renews) {
            renewal.failed(fault, now);
        }
    }

    /**
     * A login that has run out of time in a queue counts only as a question with no answer. Its time also counts toward the
     * pause before the next.
     */
    @GuardedBy(HELD)
    private void connectFailed(Fault fault, long startedAt, long now) {
        boolean waited = !fault.refusal() && now - startedAt >= PATIENCE;
        if (waited && signs.isBusy(now)) {
            signs.asked(startedAt);
        } else {
            found = Health.DOWN;
        }
        if (!waited && !fault.silence()) {
            signs.clear();
        }
        failure = fault.text();
        gate.failed(fault, gate.isFailing(), waited ? startedAt : now);
    }

    @GuardedBy(HELD)
    private boolean isLate(long now) {
        return health(now) != Health.WELL;
    }

    /** Whether it is late or down, with no sign of life. */
    @GuardedBy(HELD)
    private boolean isSilent(long now) {
        return found != Health.UNHEARD && isLate(now) && !signs.isBusy(now);
    }

    @GuardedBy(HELD)
    private boolean isCalling() {
        return visit != null || (closing != null && !closing.isDone());
    }
}
