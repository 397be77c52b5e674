package io.bucketpool.jdbc.internal;

import io.bucketpool.internal.function.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state in which every borrower finds one connection. All SQL that sets it up or restores it runs
 * under autocommit, so that it opens no transaction and no later rollback undoes it.
 */
final class Baseline {
    private final Connection connection;
    private final Dialect dialect;
    private final Map<Trait, Trait.Original> originals = new EnumMap<>(Trait.class);
    private final @Nullable String returnSql;
    private final boolean autoCommit;
    private final boolean readOnly;
    private final String remoteId;

    /** The network timeout for the pool's own calls, or 0 if the driver has none to set. */
    private final int silenceMillis;

    /** The traits that settings chose. A returnSql such as DISCARD ALL would undo them. */
    private final int configured;

    /** Applies the settings to a new connection, and remembers the outcome. */
    Baseline(Connection connection, Dialect dialect, JdbcSettings.Defaults defaults, Duration patience)
            throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        returnSql = defaults.returnSql();
        // The pool cannot abort a connection that it has not been given yet.
        silenceMillis = tryToLimitSilence(patience);
        autoCommit = defaults.autoCommit() == null ? connection.getAutoCommit() : defaults.autoCommit();
        setAutoCommit(true);
        configured = apply(defaults);
        for (Trait trait : EnumSet.complementOf(EnumSet.of(Trait.NETWORK_TIMEOUT))) {
            capture(trait);
        }
        readOnly = Boolean.TRUE.equals(defaults.readOnly()) || (canRestore(Trait.READ_ONLY) && connection.isReadOnly());
        remoteId = dialect.remoteId(connection);
        setAutoCommit(autoCommit);
        connection.clearWarnings();
        restoreNetworkTimeout();
    }

    boolean isReadOnly() {
        return readOnly;
    }

    String remoteId() {
        return remoteId;
    }

    boolean canRestore(Trait trait) {
        return originals.containsKey(trait);
    }

    /** Closes what is open, rolls back, and then restores the traits whose bits are set. */
    void restore(OpenResources open, int changed) throws SQLException {
        boolean limited = limitSilenceIfAbortCanHang();
        open.close(resource -> true);
        // Before any setter: switching autocommit on commits, and so do other setters in some drivers.
        dialect.rollBack(connection);
        restoreTraits(limited ? changed & ~Trait.NETWORK_TIMEOUT.bit() : changed);
        if (returnSql != null) {
            execute(returnSql);
            restoreTraits(configured);
        }
        setAutoCommit(autoCommit);
        connection.clearWarnings();
        if (limited) {
            restoreNetworkTimeout();
        }
    }

    /** The last step before a close, on which some drivers commit. */
    void rollBackForGood() throws SQLException {
        limitSilenceIfAbortCanHang();
        dialect.rollBack(connection);
    }

    /** A timeout that the user has configured stands. Returns the timeout in force. */
    private int tryToLimitSilence(Duration patience) throws SQLException {
        capture(Trait.NETWORK_TIMEOUT);
        if (!canRestore(Trait.NETWORK_TIMEOUT)) {
            return 0;
        }
        int own = connection.getNetworkTimeout();
        int millis = own > 0 ? own : (int) Math.min(patience.toMillis(), Integer.MAX_VALUE);
        return isSupported(() -> connection.setNetworkTimeout(Runnable::run, millis)) ? millis : 0;
    }

    private boolean limitSilenceIfAbortCanHang() throws SQLException {
        if (!dialect.abortCanHang() || silenceMillis == 0) {
            return false;
        }
        connection.setNetworkTimeout(Runnable::run, silenceMillis);
        return true;
    }

    private void restoreNetworkTimeout() throws SQLException {
        Trait.Original original = originals.get(Trait.NETWORK_TIMEOUT);
        if (original != null) {
            original.restore();
        }
    }

    private int apply(JdbcSettings.Defaults defaults) throws SQLException {
        int applied = 0;
        if (defaults.schema() != null) {
            dialect.chooseSchema(connection, defaults.schema());
            applied |= Trait.SCHEMA.bit() | Trait.CATALOG.bit();
        }
        if (defaults.isolation() != null) {
            connection.setTransactionIsolation(defaults.isolation());
            applied |= Trait.ISOLATION.bit();
        }
        if (defaults.connectSql() != null) {
            execute(defaults.connectSql());
        }
        if (defaults.readOnly() != null) {
            connection.setReadOnly(defaults.readOnly());
            applied |= Trait.READ_ONLY.bit();
        }
        return applied;
    }

    /** A trait that the driver cannot tell is left out, and changing it retires the connection. */
    private void capture(Trait trait) throws SQLException {
        isSupported(() -> originals.put(trait, trait.capture(connection, dialect)));
    }

    private boolean isSupported(Step<SQLException> optional) throws SQLException {
        try {
            optional.run();
            return true;
        } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
            if (Errors.anyMatch(e, dialect::isFatal)) {
                throw e;
            }
            return false;
        }
    }

    private void restoreTraits(int bits) throws SQLException {
        if (bits == 0) {
            return;
        }
        setAutoCommit(true);
        for (Map.Entry<Trait, Trait.Original> entry : originals.entrySet()) {
            if ((bits & entry.getKey().bit()) != 0) {
                entry.getValue().restore();
            }
        }
    }

    private void execute(String sql) throws SQLException {
        setAutoCommit(true);
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
        // The SQL itself may have begun a transaction.
        dialect.rollBack(connection);
        setAutoCommit(true);
    }

    private void setAutoCommit(boolean wanted) throws SQLException {
        if (connection.getAutoCommit() != wanted) {
            connection.setAutoCommit(wanted);
        }
    }
}
