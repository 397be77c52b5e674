package io.bucketpool.jdbc.internal.physical;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.lang.System.Logger.Level;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the borrower of one connection is doing. Every statement passes here, so recording is a few plain writes, and SQL
 * is masked only when it is read. Parameters are never seen.
 *
 * <p>The fields are written inside a call, so the gate orders them for the reset. An operator reads them after the
 * gate, as hints that may be a moment old.
 */
public final class WorkRecorder {
    private static final long NOT_RUNNING = -1;
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(5);

    /** Longer SQL is not kept in an idle connection. */
    private static final int LONGEST_KEPT = 4_096;

    private final PoolView pool;
    private final Scheduler clock;
    private final SlowQueries slowQueries;
    private final Dialect dialect;
    private final boolean usualAutoCommit;
    private final boolean plainTransactions;

    /** Null until the borrower's first call. */
    private @Nullable CallGate<?> lease;

    // It outlasts the borrow: the next often runs the same string, and storing a reference costs a GC barrier.
    private String sql = "";

    /** The thread of the latest statement or else of the first call, unless that is the lease's owner. */
    private @Nullable Thread otherThread;

    private boolean hasSql;
    private long startedAt = NOT_RUNNING;
    private long slowFrom;
    private long lastCallAt;
    private boolean autoCommit;
    private boolean inTransaction;
    private boolean mayHaveOpenedTransaction;
    private boolean mayHaveSwitchedAutoCommit;

    /** Nothing has reached the driver since the borrow began, or since a commit or a rollback with no call beside it. */
    private boolean endedLast = true;

    WorkRecorder(PoolView pool, SlowQueries slowQueries, Dialect dialect, boolean usualAutoCommit) {
        this.pool = pool;
        this.clock = pool.scheduler();
        this.slowQueries = slowQueries;
        this.dialect = dialect;
        this.usualAutoCommit = usualAutoCommit;
        this.autoCommit = usualAutoCommit;
        this.plainTransactions = dialect.has(Quirk.PLAIN_TRANSACTIONS);
    }

    /** @param unseen whether the borrower has one of the driver's own objects */
    Work read(boolean unseen) {
        CallGate<?> current = lease;
        if (current == null) {
            return new Work(Activity.IDLE, 0, "", null, false);
        }
        boolean running = current.callsInFlight() > 0;
        long started = startedAt;
        String shown = hasSql ? dialect.mask().apply(sql) : "";
        if (running) {
            return new Work(
                    Activity.RUNNING,
                    started == NOT_RUNNING ? lastCallAt : started,
                    shown,
                    Objects.requireNonNullElse(otherThread, current.owner()),
                    false);
        }
        return new Work(inTransaction ? Activity.IN_TRANSACTION : Activity.IDLE, lastCallAt, shown, null, unseen);
    }

    /** The id of the thread that ran the last statement, or else made the first call. */
    public long user() {
        CallGate<?> current = lease;
        return current == null
                ? DatabaseConnector.UNUSED
                : Objects.requireNonNullElse(otherThread, current.owner()).getId();
    }

    public long lastCall() {
        CallGate<?> current = lease;
        return current != null && current.callsInFlight() > 0 ? Long.MAX_VALUE : lastCallAt;
    }

    /** Returns whether the call has ended. Drivers ignore a cancel during some calls, such as a commit or a fetch. */
    boolean cancel(BooleanSupplier isSameBorrow, Runnable cancelStatements) {
        CallGate<?> current = lease;
        long before = lastCallAt;
        long deadline = System.nanoTime() + CANCEL_WAIT.toNanos();
        // Asked after the lease was read, so that cannot be a later borrow's.
        return current != null
                && isSameBorrow.getAsBoolean()
                && TimedCall.succeeds(CANCEL_WAIT, () -> {
                    sendCancel(current, cancelStatements);
                    while (current.callsInFlight() > 0 && lastCallAt == before) {
                        if (deadline - System.nanoTime() < 0) {
                            return false;
                        }
                        Thread.sleep(1);
                    }
                    return true;
                });
    }

    /** It enters like any call, so however late it arrives, the connection has not been lent again. */
    private static void sendCancel(CallGate<?> current, Runnable cancelStatements) {
        if (current.tryEnter()) {
            try {
                cancelStatements.run();
            } finally {
                current.leave();
            }
        }
    }

    public LiveSettings settings() {
        return pool.settings();
    }

    public void firstCall(CallGate<?> first) {
        otherThread = first.isOwners() ? null : Thread.currentThread();
        lease = first;
    }

    @Nullable
    CallGate<?> lease() {
        return lease;
    }

    /** For a call that reaches the driver. Returns whether it is the borrower's first. */
    public boolean callBegins() {
        endedLast = false;
        return lease == null;
    }

    public boolean hasHadCall() {
        return lease != null;
    }

    /** Whatever goes to the driver may open a transaction. */
    public void driverReached() {
        endedLast = false;
    }

    public void callEnds() {
        lastCallAt = clock.coarseNanos();
    }

    /** Autocommit commits only what succeeds, so a batch that fails halfway may leave its first rows open. */
    public void callFailed() {
        endedLast = false;
        mayHaveOpenedTransaction |= !plainTransactions;
    }

    /** Notes SQL that is about to run, or has been added to a batch. */
    @SuppressWarnings("ReferenceEquality") // Only to save the store.
    void note(String next, Traits traits) {
        if (next != sql) {
            sql = next;
        }
        hasSql = true;
        mayHaveOpenedTransaction |= traits.has(Trait.MAY_BEGIN);
        mayHaveSwitchedAutoCommit |= traits.has(Trait.MAY_SWITCH_AUTOCOMMIT);
    }

    public void statementBegins(
            Traits statement, LiveSettings settings, boolean enlisted, @Nullable Thread notTheOwner) {
        otherThread = notTheOwner;
        if (statement.has(Trait.TURNS_AUTOCOMMIT_OFF) || statement.has(Trait.TURNS_AUTOCOMMIT_ON)) {
            autoCommit = statement.has(Trait.TURNS_AUTOCOMMIT_ON);
        }
        inTransaction = statement.has(Trait.BEGINS)
                || (statement.endsTransaction()
                        ? !autoCommit && statement.has(Trait.WORKS)
                        : inTransaction || enlisted || !autoCommit);
        slowFrom = settings.slowQuery;
        startedAt = slowFrom == 0 ? clock.coarseNanos() : clock.nanos();
        VarHandle.releaseFence();
    }

    public void statementEnds() {
        long started = startedAt;
        startedAt = NOT_RUNNING;
        if (slowFrom != 0 && started != NOT_RUNNING) {
            reportIfSlow(clock.nanos() - started);
        }
    }

    public void setAutoCommit(boolean on) {
        // Oracle's driver can be told not to commit at this.
        mayHaveOpenedTransaction |= on && inTransaction && !plainTransactions;
        inTransaction &= autoCommit || !on;
        autoCommit = on;
    }

    public boolean isInTransaction() {
        return inTransaction;
    }

    public void transactionEnded() {
        inTransaction = false;
    }

    public void setEndedLast(boolean value) {
        endedLast = value;
        VarHandle.fullFence();
    }

    /** Whether the borrower's calls could have left work to roll back. */
    boolean mayHaveLeftWork(boolean underAutoCommit) {
        return endedLast
                ? mayHaveOpenedTransaction && !plainTransactions
                : mayHaveOpenedTransaction || !underAutoCommit;
    }

    boolean mayHaveSwitchedAutoCommit() {
        return mayHaveSwitchedAutoCommit;
    }

    void clear() {
        if (sql.length() > LONGEST_KEPT) {
            sql = "";
        }
        lease = null;
        otherThread = null;
        hasSql = false;
        autoCommit = usualAutoCommit;
        inTransaction = false;
        mayHaveOpenedTransaction = false;
        mayHaveSwitchedAutoCommit = false;
        endedLast = true;
    }

    /** The borrower is told nothing of a failure here, since its statement has had its effect. */
    private void reportIfSlow(long took) {
        if (took < slowFrom) {
            return;
        }
        long millis = NANOSECONDS.toMillis(took);
        try {
            String shown = dialect.mask().apply(sql);
            slowQueries.add(shown, millis);
            pool.events()
                    .log(
                            Level.WARNING,
                            "A statement took " + Times.words(millis) + " on thread "
                                    + SafeText.value(Thread.currentThread().getName()) + ": " + shown);
        } catch (RuntimeException | OutOfMemoryError unreported) {
            // The log has failed, or the heap is full.
        }
    }
}
