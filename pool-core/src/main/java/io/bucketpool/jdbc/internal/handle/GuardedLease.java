package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Fields;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.sql.Reading;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lease, as its handles see it: a {@link PlainHandle} or a {@link SharedLease}.
 *
 * <p>Every call to the driver passes a gate: it counts itself as in flight, and then reads the bits that bar new calls. A
 * close sets its bit and then reads the counts, so either the call is refused or the close sees it. The connection is returned
 * only when no call is in flight, which is why none can reach a connection that has gone to the next borrower.
 *
 * <p>Nearly all calls come from the <i>owner</i>, the thread that borrowed. It has a count of its own, which needs no
 * atomic step.
 */
public abstract class GuardedLease extends SlotLease<PhysicalConnection> {
    private static final int CLOSED = 1 << 30;
    private static final int FENCED = 1 << 29;
    private static final int CALLS = FENCED - 1;
    private static final VarHandle GATE = Fields.handle(MethodHandles.lookup(), "gate", int.class);

    private static final VarHandle OWNERS_CALLS = Fields.handle(MethodHandles.lookup(), "ownersCalls", int.class);
    private static final VarHandle LONE = Fields.handle(MethodHandles.lookup(), "lone", Resource.class);
    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    /** How long a call may outlast the close of its connection, before that is aborted. */
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(5);

    private final PhysicalConnection physical;
    /** The bits, and the calls in flight of all threads but the owner. */
    private volatile int gate;

    private final Thread owner = Thread.currentThread();

    /** Only the owner writes it. */
    private volatile int ownersCalls;

    /** Most borrowers have one statement open at a time. Only the owner puts one here, so that needs no lock. */
    private volatile @Nullable Resource lone;

    GuardedLease(BucketPool<PhysicalConnection> pool) throws BorrowException, InterruptedException, SQLException {
        super(Internals.engine(pool).lender);
        try {
            this.physical = connection();
        } catch (IllegalStateException alreadyOver) {
            throw aborted();
        }
    }

    public final PhysicalConnection physical() {
        return physical;
    }

    /** False once closed or aborted. */
    @Override
    public final boolean isOpen() {
        return (gate & CLOSED) == 0 && super.isOpen();
    }

    /**
     * Refuses all further calls. The connection is returned now, or once the calls in flight have ended. Their statements
     * are cancelled, since a watchdog that closes a connection means its work to stop.
     */
    @Override
    public final void close() {
        if (((int) GATE.getAndBitwiseOr(this, CLOSED) & CLOSED) != 0) {
            return;
        }
        if (callsInFlight() == 0) {
            super.close();
        } else {
            returnAfterCalls();
        }
    }

    /** Learns from a driver's error whether the connection may be lent again, and returns the error to throw. */
    public final SQLException failed(SQLException error) {
        if (physical.isSilent()) {
            judge(error);
            return new SQLNonTransientConnectionException(
                    "The call was ended, since the database was out of reach for silenceTimeoutMillis."
                            + " If it was to commit anything, the outcome is unknown",
                    "08007",
                    physical.secrets().scrub(error));
        }
        // Any other error is the application's own business, and keeps the driver's class and words.
        return judge(error) ? physical.secrets().scrub(error) : error;
    }

    /** Marks the connection as any kind of error demands, and returns whether the error was fatal. */
    final boolean judge(Throwable error) {
        boolean fatal = physical.isFatal(error);
        physical.recorder().callFailed();
        physical.statements().afterError(this, error, fatal);
        if (fatal) {
            markBroken();
            return true;
        }
        if (!physical.readOnly().isMeant() && Errors.anyMatch(error, physical.dialect()::isReadOnlyRefusal)) {
            physical.refusedWrite();
            spoil("the database refused a write as read-only");
        }
        return false;
    }

    /** Has the connection replaced on return, and tells operators why if that keeps happening. */
    final void spoil(String reason) {
        if (super.isOpen()) {
            physical.spoil(reason);
            retire();
        }
    }

    /** Commits or rolls back. If no other call runs beside this one or follows it, the reset has nothing to roll back. */
    final void settle(int ownCalls, Action<Connection, SQLException> end) throws SQLException {
        WorkRecorder recorder = physical.recorder();
        recorder.setSettled(true);
        boolean sure = callsInFlight() == ownCalls;
        boolean ended = false;
        try {
            end.on(driver());
            recorder.transactionEnded();
            ended = true;
        } finally {
            if (!sure || !ended) {
                recorder.setSettled(false);
            }
        }
    }

    /** For a caller that has entered, and must {@link #exitStatement}. */
    final void beginStatement(Reading statement, boolean batch, LiveSettings settings) throws SQLException {
        physical.statements().before(this, statement, batch, settings);
        beforeStatement();
    }

    final void afterStatement() {
        physical.statements().after();
    }

    final void refuseIfEnlisted(String call) throws SQLException {
        if (isEnlisted()) {
            throw new SQLException(
                    call + " is refused: the connection is enlisted in a transaction that the server controls",
                    "2D000");
        }
    }

    final void exitStatement() {
        try {
            physical.recorder().statementEnds();
        } finally {
            exit();
        }
    }

    final Thread owner() {
        return owner;
    }

    final boolean isOwners() {
        return Thread.currentThread() == owner;
    }

    final @Nullable Resource lone() {
        return lone;
    }

    /** False if the resource must be kept elsewhere. */
    final boolean keepLone(Resource resource) {
        boolean room = isOwners() && lone == null;
        if (room) {
            LONE.setRelease(this, resource);
        }
        return room;
    }

    final boolean dropLone(Resource resource) {
        if (lone == resource && isOwners()) {
            LONE.setRelease(this, (Resource) null);
            return true;
        }
        return LONE.compareAndSet(this, resource, (Resource) null);
    }

    boolean isEnlisted() {
        return false;
    }

    // Only a lease that a server controls has to tell it of the application's own transactions.

    void beforeStatement() throws SQLException {}

    /** The application has committed or rolled back, if it had anything to. */
    void endOwnTransaction(boolean committed) {}

    /** The driver's connection, for a caller that has entered. */
    final Connection driver() {
        return physical.driver();
    }

    /** Begins a call, which must {@link #exit}. */
    final void enter() throws SQLException {
        if (!tryEnter()) {
            throw refusal();
        }
        if (physical.recorder().callBegins()) {
            beginRequest();
        }
    }

    final boolean tryEnter() {
        if (isOwners()) {
            int before = ownersCalls;
            OWNERS_CALLS.setVolatile(this, before + 1);
            if (gate <= CALLS && super.isOpen()) {
                return true;
            }
            OWNERS_CALLS.setRelease(this, before);
            return false;
        }
        int seen;
        do {
            seen = gate;
            if (seen > CALLS || !super.isOpen()) {
                return false;
            }
        } while (!GATE.weakCompareAndSet(this, seen, seen + 1));
        return true;
    }

    final void exit() {
        physical.recorder().callEnds();
        if (isOwners()) {
            OWNERS_CALLS.setRelease(this, ownersCalls - 1);
        } else {
            leave();
        }
    }

    /** Ends a fence, or a call that is neither the borrower's nor on the owner's thread. */
    final void leave() {
        GATE.getAndAdd(this, -1);
    }

    /** Bars new calls and enters, as one step, for a caller that must {@link #leave}. False if the lease is closed. */
    final boolean enterAndFence() {
        int seen;
        do {
            seen = gate;
            if ((seen & CLOSED) != 0) {
                return false;
            }
        } while (!GATE.weakCompareAndSet(this, seen, (seen | FENCED) + 1));
        return true;
    }

    /** An unordered read, so only a close on this thread is sure to be seen. */
    final boolean looksClosed() {
        return (int) GATE.get(this) > CALLS;
    }

    final void clearFence() {
        GATE.getAndBitwiseAnd(this, ~FENCED);
    }

    final int callsInFlight() {
        return (gate & CALLS) + ownersCalls;
    }

    /**
     * For a caller that has barred new calls, and is {@code ownCalls} of those in flight. It cancels again and again, because a call that has passed the
     * gate may not have reached the database yet.
     */
    final boolean cancelOtherCalls(int ownCalls, long deadline) {
        boolean interrupted = false;
        boolean cancelled = true;
        long pause = FIRST_PAUSE_NANOS;
        boolean quiet = callsInFlight() == ownCalls;
        while (cancelled && !quiet && deadline - System.nanoTime() > 0) {
            cancelled = physical.cancelStatements(until(deadline));
            LockSupport.parkNanos(this, pause);
            pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            interrupted |= Thread.interrupted();
            quiet = callsInFlight() == ownCalls;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        // A cancel that is still on its way would hit whatever the connection is doing by then.
        return cancelled && quiet;
    }

    static Duration until(long deadline) {
        return Duration.ofNanos(deadline - System.nanoTime());
    }

    /** Why the gate did not open. */
    SQLException refusal() {
        return (gate & CLOSED) == 0 ? aborted() : closed();
    }

    /** A handle's text. It is not the driver's, which may hold the URL and a password in it. */
    static String describe(@Nullable GuardedLease lease) {
        return lease == null || !lease.isOpen()
                ? "Bucketpool connection, closed"
                : "Bucketpool connection " + lease.connectionId();
    }

    static SQLException closed() {
        return new SQLNonTransientConnectionException("The connection is closed", "08003");
    }

    private static SQLException aborted() {
        return new SQLNonTransientConnectionException(
                "The connection was aborted: by an operator, at leakAbortMillis, or because its pool closed", "08003");
    }

    private void returnAfterCalls() {
        try {
            TimedCall.start(this::cancelAndReturn);
        } catch (OutOfMemoryError noThread) {
            abort();
        }
    }

    private void cancelAndReturn() {
        try {
            if (cancelOtherCalls(0, System.nanoTime() + CANCEL_WAIT.toNanos())) {
                super.close();
            }
        } finally {
            // This does nothing once the connection is returned.
            abort();
        }
    }

    private void beginRequest() throws SQLException {
        boolean begun = false;
        try {
            physical.recorder().firstCall(this);
            physical.use();
            begun = true;
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            if (!begun) {
                exit();
            }
        }
    }
}
