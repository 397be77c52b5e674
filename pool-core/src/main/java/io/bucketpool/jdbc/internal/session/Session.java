package io.bucketpool.jdbc.internal.session;

import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.connect.SessionReset;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.lang.reflect.InaccessibleObjectException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's session in the database: what its borrower may have left there, and the undoing of that. */
public final class Session {
    private final Connection connection;
    private final Dialect dialect;

    /** The driver's own connection at the login, which is the one that a reset knows. */
    private final Connection own;

    private final SessionReset mode;
    private final ResetLog log;
    private final Supplier<Owner> findOwner;
    private Owner owner = Owner.UNKNOWN;
    private Reset reset = Reset.IMPOSSIBLE;
    private String whyNoReset = "";
    private boolean hasOwnTables;

    /** Null while the borrower has changed nothing. A borrower's threads may run statements side by side. */
    private volatile @Nullable Changes changes;

    /** Whose session a connection reaches. */
    enum Owner {
        POOL,
        /** A proxy lends it to its clients a transaction at a time. */
        PROXY,
        /** A proxy is there, and would not take the second connection that tells. */
        UNKNOWN
    }

    /** What one borrow has done. A statement is kept as it was given, and masked only if it is shown. */
    private static final class Changes {
        final String cause;
        final boolean isSql;

        /** The first statement could have taken a lock without showing it. */
        boolean mayLock;

        boolean outdatesCache;
        boolean unseen;

        /** Something was done while a wrapping driver was on another of its sessions. */
        boolean elsewhere;

        @Nullable
        String lockSql;

        @Nullable
        String tableLockSql;

        @Nullable
        String lastingSql;

        Changes(String cause, boolean isSql) {
            this.cause = cause;
            this.isSql = isSql;
        }
    }

    Session(DriverConnection link, SessionReset mode, ResetLog log, Supplier<Owner> findOwner) {
        this.connection = link.connection();
        this.dialect = link.dialect();
        this.own = dialect.own(connection);
        this.mode = mode;
        this.log = log;
        this.findOwner = findOwner;
    }

    /** The first step, which runs under autocommit. */
    public void findOwner() {
        owner = findOwner.get();
    }

    /**
     * Takes the session's present state for the one that each reset returns to.
     *
     * @param hasOwnTables whether the set-up that follows makes temporary tables, in which any write may leave rows
     */
    public void remember(boolean hasOwnTables) throws SQLException {
        this.hasOwnTables = hasOwnTables;
        // A session that may be a proxy's is never reset in place.
        if (!isResettable() || !isSurelyOwn()) {
            return;
        }
        try {
            reset = switch (dialect.syntax) {
                case POSTGRESQL -> new PostgresReset(connection);
                case MYSQL -> MySqlReset.of(connection, own);
                case H2 -> new H2Reset(connection);
                default -> Reset.IMPOSSIBLE;
            };
        } catch (SQLException | ReflectiveOperationException | InaccessibleObjectException e) {
            if (Errors.anyMatch(e, dialect::isFatal)) {
                throw e instanceof SQLException sql ? sql : new SQLException(e);
            }
            // Another database speaks this protocol, or the driver is not as we know it. Changed sessions are replaced.
            whyNoReset = ", since the pool could not prepare a reset: " + e;
        }
    }

    /** The last step, once the session is as each borrower will find it. */
    public void noteSetUp() throws SQLException {
        reset.noteSetUp();
    }

    /** For each statement that a borrower runs. */
    public void note(String sql, Traits traits) {
        if (!traits.has(Trait.MAY_CHANGE_SESSION) && !(hasOwnTables && traits.has(Trait.WRITES))) {
            if (mode == SessionReset.ALWAYS && isResettable() && hasMoved()) {
                record(sql, traits);
            }
            return;
        }
        if (isResettable()) {
            record(sql, traits);
        } else if (mode != SessionReset.NEVER
                && (traits.has(Trait.SETS) || traits.has(Trait.MAKES_TEMPORARY) || traits.has(Trait.LOCKS))
                && !log.hasProblem()) {
            log.setBehindProxy(mask(sql));
        }
    }

    /** For a borrower that has one of the driver's own objects. That counts where any unknown statement would. */
    public synchronized void noteUnwrap() {
        if (isResettable() && dialect.syntax.knowsHarmlessSql()) {
            Changes known = noteOther("(unwrap)");
            known.unseen = true;
            known.elsewhere |= hasMoved();
        }
    }

    /** Has the session reset after a returnSql that may change it, if that can be done in place. */
    public synchronized void noteReturnSql() {
        if (!reset.equals(Reset.IMPOSSIBLE)) {
            noteOther("(returnSql)");
        }
    }

    /** For a connection that has been used. */
    public boolean needsReset() {
        return changes != null || (mode == SessionReset.ALWAYS && isResettable());
    }

    /** Whether a reset is due that rolls back by itself. */
    public boolean willRollBack() {
        return needsReset() && reset.rollsBack();
    }

    /** Whether a reset is due that restores the isolation, and after an unwrap the schema. A wrapping driver would miss that. */
    @SuppressWarnings("ReferenceEquality") // A wrapper may equal what it wraps.
    public boolean willRestoreSettings() {
        return needsReset() && reset.restoresSettings() && own == connection;
    }

    /** Runs under autocommit, once no call is in flight. */
    public void reset() throws SQLException, NotReusable {
        Changes done = changes;
        changes = null;
        if (done == null) {
            done = new Changes("(sessionReset=always)", false);
        }
        String cause = done.isSql ? mask(done.cause) : done.cause;
        long times = log.add(cause);
        if (done.elsewhere || hasMoved()) {
            throw new NotReusable("the wrapping driver has changed sessions, so only a new connection undoes " + cause);
        }
        if (done.tableLockSql != null) {
            log.lockEnded(mask(done.tableLockSql));
        }
        if (done.lockSql != null) {
            reportIfLocked(mask(done.lockSql));
        } else if (done.mayLock && Long.bitCount(times) == 1) {
            // The question costs a round trip, so a function is asked about ever more rarely.
            reportIfLocked(cause);
        }
        if (done.lastingSql != null
                || !(done.unseen ? reset.runAfterUnwrap(done.outdatesCache) : reset.run(done.outdatesCache))) {
            throw new NotReusable("only a new connection gives a new session after "
                    + (done.lastingSql == null ? cause : mask(done.lastingSql)) + whyNoReset);
        }
    }

    /** Whether no other client can come to have it. */
    public boolean isSurelyOwn() {
        return owner == Owner.POOL;
    }

    @SuppressWarnings("ReferenceEquality") // A wrapper may equal what it wraps.
    private boolean hasMoved() {
        return own != connection && own != dialect.own(connection);
    }

    private Changes noteOther(String cause) {
        Changes known = Objects.requireNonNullElseGet(changes, () -> new Changes(cause, false));
        changes = known;
        return known;
    }

    private synchronized void record(String sql, Traits traits) {
        Changes known = changes;
        if (known == null) {
            known = new Changes(sql, true);
            known.mayLock = !traits.has(Trait.SETS) && !traits.has(Trait.WRITES);
        }
        known.elsewhere |= hasMoved();
        known.outdatesCache |= traits.has(Trait.OUTDATES_CACHE) || traits.has(Trait.MAKES_TEMPORARY);
        if (traits.has(Trait.LOCKS)) {
            known.lockSql = sql;
        }
        if (traits.has(Trait.LOCKS_TABLES) || traits.has(Trait.UNLOCKS_TABLES)) {
            known.tableLockSql = traits.has(Trait.UNLOCKS_TABLES) ? null : sql;
        }
        if (traits.has(Trait.LASTS)) {
            known.lastingSql = sql;
        }
        changes = known;
    }

    private void reportIfLocked(String shownSql) throws SQLException {
        if (log.wouldReportLock(shownSql) && reset.holdsLock()) {
            log.lockEnded(shownSql);
        }
    }

    private boolean isResettable() {
        return mode != SessionReset.NEVER && owner != Owner.PROXY;
    }

    private String mask(String sql) {
        return dialect.mask().apply(sql);
    }
}
