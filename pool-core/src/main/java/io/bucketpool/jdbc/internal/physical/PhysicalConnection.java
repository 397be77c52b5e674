package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.session.ReadOnlyGuard;
import io.bucketpool.jdbc.internal.session.Session;
import io.bucketpool.jdbc.internal.session.Sessions;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.TraitCache;
import io.bucketpool.jdbc.internal.sql.Traits;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import io.bucketpool.jdbc.internal.transaction.TransactionWatch;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A driver's connection in the pool, and what its present borrower has done to it. */
public final class PhysicalConnection {
    /** How long an abort waits for its cancel, which on a silent network takes the driver 10 to 30 seconds. */
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(2);

    // Every call reads these two. Until the optimising compiler has had its turn, even a getter has a price.
    public final WorkRecorder recorder;
    public final Modes modes;

    private final DriverConnection link;
    private final PoolView pool;
    private final String node;
    private final Connection connection;
    private final Secrets secrets;
    private final Dialect dialect;
    private final Session session;
    private final ReadOnlyGuard readOnly;
    private final Baseline baseline;
    private final TransactionWatch transaction;
    private final TraitCache traitCache;
    private final OpenResources resources;
    private final UncountedReads uncountedReads;
    private final AtomicInteger changed = new AtomicInteger();

    /** How long the database may be silent in a call of the pool's own. */
    private final Duration silenceLimit;

    /** The gate and the slot order it between a borrower's calls and their reset. An abort does not rely on it. */
    private boolean used;

    private volatile boolean prepared;
    private volatile boolean silent;

    /** Why the connection will not be lent again, though it works. */
    private volatile @Nullable String retiredBecause;

    /**
     * What all connections of a pool have in common.
     *
     * @param handsOver see {@link UncountedReads}
     */
    public record Shared(
            PoolView pool,
            boolean embedded,
            SlowQueries slowQueries,
            AtomicBoolean handsOver,
            Sessions sessions,
            Descriptions descriptions) {
        public Shared(PoolView pool, boolean embedded) {
            this(
                    pool,
                    embedded,
                    new SlowQueries(),
                    new AtomicBoolean(),
                    new Sessions(pool.events()),
                    new Descriptions());
        }
    }

    /** @param another opens a second connection to the same node, to learn what a proxy does with sessions */
    public PhysicalConnection(
            DriverConnection link,
            String node,
            JdbcSettings.Defaults defaults,
            Secrets secrets,
            Duration silenceLimit,
            Shared shared,
            Callable<DriverConnection> another)
            throws SQLException {
        this.link = link;
        this.pool = shared.pool();
        this.node = node;
        this.silenceLimit = silenceLimit;
        this.secrets = secrets;
        connection = link.connection();
        dialect = link.dialect();
        Sessions sessions = shared.sessions();
        traitCache = sessions.traitCache(dialect);
        session = sessions.of(link, node, defaults.sessionReset(), another);
        readOnly = new ReadOnlyGuard(connection, dialect, Boolean.TRUE.equals(defaults.readOnly()), session);
        baseline = new Baseline(link, defaults, silenceLimit, session, readOnly, traitCache, shared.descriptions());
        modes = baseline.modes();
        transaction = new TransactionWatch(connection, dialect.transactions);
        recorder = new WorkRecorder(shared.pool(), shared.slowQueries(), dialect, baseline.isAutoCommit());
        resources = new OpenResources(link, recorder);
        uncountedReads = new UncountedReads(shared.embedded() || dialect.has(Quirk.ROWS_IN_MEMORY), shared.handsOver());
    }

    /** The driver's connection, past every guard, for transaction control. It is rolled back and reset on return. */
    public Connection connection() throws SQLException {
        reachDriver();
        modes.doubt();
        return connection;
    }

    /** The driver's XA resource; an error unless {@code xaDataSourceClass} is set. To start a branch, first {@link #reachDriver}. */
    public XAResource xaResource() throws SQLException {
        use();
        modes.settle();
        return link.xaResource();
    }

    /** For a call that passes no handle, and may open a transaction. */
    public void reachDriver() throws SQLException {
        use();
        recorder.driverReached();
        modes.settle();
    }

    /**
     * A mode as the borrower has it, or {@link Modes#UNKNOWN} if the driver must be asked. A transaction can have an isolation of
     * its own, and a driver that has closed must be left to say so.
     */
    public int knownMode(Mode mode) throws SQLException {
        int known = modes.get(mode);
        return known == Modes.UNKNOWN || connection.isClosed() || (mode == Mode.ISOLATION && mayHaveWork())
                ? Modes.UNKNOWN
                : known;
    }

    /** Returns whether a switch can wait, and has been noted. The caller is {@code ownCalls} of the lease's calls in flight. */
    public boolean deferMode(Mode mode, int value, CallGate<?> lease, int ownCalls) {
        return modes.defer(mode, value, () -> lease.callsInFlight() == ownCalls && isQuiet());
    }

    /**
     * Set this before an XA prepare, and clear it once the branch is committed or rolled back. While it is set
     * the pool rolls nothing back: on return it closes the connection and leaves the branch to recovery.
     */
    public void setPrepared(boolean prepared) {
        this.prepared = prepared;
    }

    /** What the connect produced. It does not count as a use. */
    public DriverConnection link() {
        return link;
    }

    /** Call this before ending the connection because the database is out of reach, so that its borrower is told why. */
    public void markSilent() {
        silent = true;
    }

    public boolean isSilent() {
        return silent;
    }

    public TransactionRules transactionRules() {
        return dialect.transactions;
    }

    /** Whether the error of a prepare or a one-phase commit proves that the database rolled the work back. */
    public boolean wasRolledBackAtCommit(Throwable error) {
        try {
            return !isFatal(error) && dialect.transactions.wasRolledBackAtCommit(error, connection);
        } catch (SQLException noAnswer) {
            return false;
        }
    }

    /**
     * Refuses a transaction that the database has given up. An application may have caught that error and gone on, and
     * drivers then report a commit or a prepare as a success though the work is lost.
     */
    public void requireCommittable() throws SQLException {
        abortIfBlocked();
        transaction.requireWhole(isExposed());
    }

    public boolean isInTransaction() throws SQLException {
        return isUsed() && (!modes.isSure() || mayHaveWork()) && dialect.transactions.isOpen(connection);
    }

    /** Whether the driver may take a commit or a rollback for needless, and send none, though a transaction is open. */
    public boolean mayMissTransaction() {
        return dialect.has(Quirk.HEARS_OF_TRANSACTION_LATE) && resources.size() > 0;
    }

    public UncountedReads uncountedReads() {
        return uncountedReads;
    }

    public void retireBecause(String reason) {
        retiredBecause = reason;
    }

    /** Its node may have stepped down, in which case all connections to it must go. */
    public void refusedWrite() {
        pool.refusedWrite(node);
    }

    public TransactionWatch transaction() {
        return transaction;
    }

    /** Whether an error means that the connection is lost. */
    public boolean isFatal(Throwable error) {
        return Errors.anyMatch(error, dialect::isFatal) || isClosedByDriver();
    }

    public Connection driver() {
        return connection;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Secrets secrets() {
        return secrets;
    }

    public OpenResources resources() {
        return resources;
    }

    /** The name of the node that it leads to, which is empty in a pool without nodes. */
    public String node() {
        return node;
    }

    /** The database's id for the session, or an empty string. */
    public String remoteId() {
        return baseline.remoteId();
    }

    /** What a method of the database's metadata answered at a login, or null. It needs no lease. */
    public @Nullable Object described(String method) {
        return baseline.description().get(method);
    }

    /** Whether the borrower has reached the driver. If not, there is nothing to reset. */
    public boolean isUsed() {
        return used;
    }

    public void use() throws SQLException {
        if (!isUsed()) {
            used = true;
            connection.beginRequest();
        }
    }

    public void changed(ConnectionProperty property) {
        changed.accumulateAndGet(property.bit(), (bits, bit) -> bits | bit);
    }

    /** The borrower holds one of the driver's objects, and could change anything unseen. */
    public void exposed() {
        changed.set(Baseline.EVERY_PROPERTY);
        modes.noteUnknownSql();
        session.noteUnwrap();
    }

    public boolean isExposed() {
        return changed.get() == Baseline.EVERY_PROPERTY;
    }

    public boolean canRestore(ConnectionProperty property) {
        return baseline.canRestore(property);
    }

    public ReadOnlyGuard readOnly() {
        return readOnly;
    }

    /** For SQL that is about to run, or to be added to a batch. It refuses a write that read-only forbids. */
    public Traits note(String sql) throws SQLException {
        Traits statement = traitCache.of(sql);
        recorder.note(sql, statement);
        readOnly.check(statement);
        if (statement.has(Trait.MAY_CHANGE_SESSION)) {
            modes.noteUnknownSql();
        }
        session.note(sql, statement);
        return statement;
    }

    /** What the borrower is doing. */
    public Work work() {
        Work work = recorder.read(isExposed());
        DriverConnection.DirectCall direct = link.directCall();
        return direct == null ? work : new Work(Activity.RUNNING, direct.since(), work.sql(), direct.thread(), false);
    }

    /** Cancels the borrower's call, and returns whether that has ended. */
    public boolean cancel(BooleanSupplier isSameBorrow) {
        return recorder.cancel(isSameBorrow, resources::cancelStatements);
    }

    public boolean isAlive(Duration timeout) throws SQLException {
        return baseline.validate(Math.max(1, Times.seconds(timeout)));
    }

    private boolean mayHaveWork() throws SQLException {
        return recorder.mayHaveLeftWork(connection.getAutoCommit());
    }

    /** Drivers refuse their setters beside an open result, and once they have closed. */
    private boolean isQuiet() {
        try {
            return resources.size() == 0 && !connection.isClosed() && !mayHaveWork();
        } catch (SQLException closed) {
            return false;
        }
    }

    /** Drivers close a connection that they have lost, whatever SQL state they then report. */
    private boolean isClosedByDriver() {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }

    /** Whether the borrower has left the driver in the middle of something, so that any call would wait for ever. */
    public boolean isBlocked(Duration limit) {
        return isExposed() && dialect.isBlocked(connection, limit);
    }

    /** False if the driver has not finished in time. A cancel needs the network, and may need a login. */
    public boolean cancelStatements(Duration limit) {
        return resources.size() == 0
                || TimedCall.succeeds(limit, () -> {
                    resources.cancelStatements();
                    return true;
                });
    }

    public void reset() throws SQLException, NotReusable {
        if (prepared) {
            throw new SQLException("The connection was returned with a prepared XA branch, which is left to recovery");
        }
        if (!uncountedReads.haveEnded()) {
            throw new NotReusable("another thread closed it while its borrower could still be reading a row");
        }
        abortIfBlocked();
        int properties = changed.get();
        baseline.restore(resources, properties, recorder);
        connection.endRequest();
        if (properties != 0) {
            changed.set(0);
        }
        recorder.clear();
        transaction.clear();
        uncountedReads.clear();
        used = false;
        String reason = retiredBecause;
        if (reason != null) {
            throw new NotReusable(reason);
        }
    }

    /** Rolls back first, because some drivers commit on close. */
    public void close() throws SQLException {
        close(isUsed());
    }

    private void close(boolean mayHaveWork) throws SQLException {
        try (link) {
            if (!mayHaveWork || connection.isClosed()) {
                return;
            }
            if (prepared) {
                dialect.leavePrepared(connection);
            } else {
                baseline.rollBackForGood();
            }
        }
    }

    public void abort() throws SQLException {
        try {
            // A database that merely loses its client runs the statement to its end, and holds its locks until then.
            if (!silent) {
                cancelStatements(CANCEL_WAIT);
            }
            link.abort(silent);
        } finally {
            // H2's abort does nothing, and other drivers have none.
            close(true);
        }
    }

    private void abortIfBlocked() throws SQLException {
        if (isBlocked(silenceLimit)) {
            String reason = "it does not answer, or a COPY on it was left unfinished";
            pool.events()
                    .log(Level.WARNING, "The connection of session " + remoteId() + " is aborted, since " + reason);
            connection.abort(Runnable::run);
            throw new SQLNonTransientConnectionException("The connection was aborted: " + reason, "08006");
        }
    }
}
