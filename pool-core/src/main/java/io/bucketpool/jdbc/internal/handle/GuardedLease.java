package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.Lease;
import io.bucketpool.internal.function.Fields;
import io.bucketpool.jdbc.internal.dialect.Errors;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import org.jspecify.annotations.Nullable;

/**
 * A lease, as its handles see it: a {@link PlainHandle} or a {@link SharedLease}.
 *
 * <p>Every call to the driver enters and exits one word, the gate: a count of calls in flight, and
 * bits that bar new ones. No call enters once the gate is closed, so exactly one thread sees it
 * closed and empty. That thread returns the connection, which is why closing never waits and why no
 * call can reach a connection that has gone to the next borrower.
 */
public abstract class GuardedLease extends Lease<PhysicalConnection> {
    private static final int CLOSED = 1 << 30;
    private static final int FENCED = 1 << 29;
    private static final int CALLS = FENCED - 1;
    private static final VarHandle GATE = Fields.handle(MethodHandles.lookup(), "gate", int.class);

    private final PhysicalConnection physical;
    private volatile int gate;

    GuardedLease(BucketPool<PhysicalConnection> pool) throws BorrowException, InterruptedException, SQLException {
        super(pool);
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

    /** Refuses all further calls. The connection is returned now, or by the last call in flight. */
    @Override
    public final void close() {
        int before = (int) GATE.getAndBitwiseOr(this, CLOSED);
        if ((before & ~FENCED) == 0) {
            super.close();
        }
    }

    /** Learns from a driver's error whether the connection may be lent again, and returns the error to throw. */
    public final SQLException failed(SQLException error) {
        // Any other error is the application's own business, and keeps the driver's class and words.
        return judge(error) ? physical.secrets().scrub(error) : error;
    }

    /** Marks the connection as any kind of error demands, and returns whether the error was fatal. */
    final boolean judge(Throwable error) {
        boolean fatal = physical.isFatal(error);
        afterError(error, fatal);
        if (fatal) {
            markBroken();
            return true;
        }
        if (!physical.isMeantReadOnly() && Errors.anyMatch(error, physical.dialect()::isReadOnlyRefusal)) {
            retire();
        }
        return false;
    }

    boolean isEnlisted() {
        return false;
    }

    // What happens to transactions. Only a lease that a server controls has to follow it.

    void beforeStatement(boolean batch) throws SQLException {}

    void afterStatement() {}

    void afterError(Throwable error, boolean fatal) {}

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
        if (!physical.isUsed()) {
            beginRequest();
        }
    }

    final boolean tryEnter() {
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
        int before = (int) GATE.getAndAdd(this, -1);
        if ((before & ~FENCED) == (CLOSED | 1)) {
            super.close();
        }
    }

    /** Bars new calls and enters, as one step. False if the lease is closed and its connection returned. */
    final boolean enterAndFence() {
        int seen;
        do {
            seen = gate;
            if ((seen & ~FENCED) == CLOSED) {
                return false;
            }
            // This may join a closed gate, but never an empty one, so still only one thread sees it empty.
        } while (!GATE.weakCompareAndSet(this, seen, (seen | FENCED) + 1));
        return true;
    }

    final void clearFence() {
        GATE.getAndBitwiseAnd(this, ~FENCED);
    }

    final int callsInFlight() {
        return gate & CALLS;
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
                "The connection was aborted, by an operator or because its pool closed", "08003");
    }

    private void beginRequest() throws SQLException {
        boolean begun = false;
        try {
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
