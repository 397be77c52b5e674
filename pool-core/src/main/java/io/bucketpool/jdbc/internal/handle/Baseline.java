package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Errors;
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
    private final Map<ConnectionProperty, Step<SQLException>> originals = new EnumMap<>(ConnectionProperty.class);
    private final @Nullable String returnSql;
    private final boolean autoCommit;
    private final boolean readOnly;
    private final String remoteId;

    /** The network timeout for the pool's own calls, or 0 if the driver has none to set. */
    private final int silenceMillis;

    /** The properties that settings chose. A returnSql such as DISCARD ALL would undo them. */
    private final int configured;

    /** Applies the settings to a new connection, and remembers the outcome. */
    Baseline(Connection connection, Dialect dialect, JdbcSettings.Defaults defaults, Duration silenceLimit)
            throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        returnSql = defaults.returnSql();
        // The pool cannot abort a connection that it has not been given yet.
        silenceMillis = tryToLimitSilence(silenceLimit);
        autoCommit = defaults.autoCommit() == null ? connection.getAutoCommit() : defaults.autoCommit();
        setAutoCommit(true);
        configured = apply(defaults);
        for (ConnectionProperty property : EnumSet.complementOf(EnumSet.of(ConnectionProperty.NETWORK_TIMEOUT))) {
            capture(property);
        }
        readOnly = Boolean.TRUE.equals(defaults.readOnly())
                || (canRestore(ConnectionProperty.READ_ONLY) && connection.isReadOnly());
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

    boolean canRestore(ConnectionProperty property) {
        return originals.containsKey(property);
    }

    /** Closes what is open, rolls back, and then restores the properties whose bits are set. */
    void restore(OpenResources open, int changed) throws SQLException {
        boolean limited = limitSilenceIfAbortCanHang();
        open.close(resource -> true);
        // Before any setter: switching autocommit on commits, and so do other setters in some drivers.
        dialect.rollBack(connection);
        restoreProperties(limited ? changed & ~ConnectionProperty.NETWORK_TIMEOUT.bit() : changed);
        if (returnSql != null) {
            execute(returnSql);
            restoreProperties(configured);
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
    private int tryToLimitSilence(Duration silenceLimit) throws SQLException {
        capture(ConnectionProperty.NETWORK_TIMEOUT);
        if (!canRestore(ConnectionProperty.NETWORK_TIMEOUT)) {
            return 0;
        }
        int own = connection.getNetworkTimeout();
        int millis = own > 0 ? own : (int) Math.min(silenceLimit.toMillis(), Integer.MAX_VALUE);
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
        Step<SQLException> original = originals.get(ConnectionProperty.NETWORK_TIMEOUT);
        if (original != null) {
            original.run();
        }
    }

    private int apply(JdbcSettings.Defaults defaults) throws SQLException {
        int applied = 0;
        if (defaults.schema() != null) {
            dialect.chooseSchema(connection, defaults.schema());
            applied |= ConnectionProperty.SCHEMA.bit() | ConnectionProperty.CATALOG.bit();
        }
        if (defaults.isolation() != null) {
            connection.setTransactionIsolation(defaults.isolation());
            applied |= ConnectionProperty.ISOLATION.bit();
        }
        if (defaults.connectSql() != null) {
            execute(defaults.connectSql());
        }
        if (defaults.readOnly() != null) {
            connection.setReadOnly(defaults.readOnly());
            applied |= ConnectionProperty.READ_ONLY.bit();
        }
        return applied;
    }

    /** A property that the driver cannot tell is left out, and changing it retires the connection. */
    private void capture(ConnectionProperty property) throws SQLException {
        isSupported(() -> originals.put(property, property.capture(connection, dialect)));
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

    private void restoreProperties(int bits) throws SQLException {
        if (bits == 0) {
            return;
        }
        setAutoCommit(true);
        for (Map.Entry<ConnectionProperty, Step<SQLException>> entry : originals.entrySet()) {
            if ((bits & entry.getKey().bit()) != 0) {
                entry.getValue().run();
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
