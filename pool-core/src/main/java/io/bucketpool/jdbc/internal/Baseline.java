package io.bucketpool.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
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

    /** The traits that settings chose. A returnSql such as DISCARD ALL would undo them. */
    private final int configured;

    /** Applies the settings to a new connection, and remembers the outcome. */
    Baseline(Connection connection, Dialect dialect, JdbcSettings.Defaults defaults) throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        returnSql = defaults.returnSql();
        autoCommit = defaults.autoCommit() == null ? connection.getAutoCommit() : defaults.autoCommit();
        setAutoCommit(true);
        configured = apply(defaults);
        for (Trait trait : Trait.values()) {
            capture(trait);
        }
        readOnly = Boolean.TRUE.equals(defaults.readOnly()) || (canRestore(Trait.READ_ONLY) && connection.isReadOnly());
        remoteId = dialect.remoteId(connection);
        setAutoCommit(autoCommit);
        connection.clearWarnings();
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

    /** Rolls back, then restores the traits whose bits are set. */
    void restore(int changed) throws SQLException {
        // Before all else: switching autocommit on commits, and so do other setters in some drivers.
        dialect.rollBack(connection);
        restoreTraits(changed);
        if (returnSql != null) {
            execute(returnSql);
            restoreTraits(configured);
        }
        setAutoCommit(autoCommit);
        connection.clearWarnings();
    }

    private int apply(JdbcSettings.Defaults defaults) throws SQLException {
        int applied = 0;
        if (defaults.schema() != null) {
            connection.setSchema(defaults.schema());
            applied |= Trait.SCHEMA.bit();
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
        try {
            originals.put(trait, trait.capture(connection, dialect));
        } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
            if (Errors.anyMatch(e, dialect::isFatal)) {
                throw e;
            }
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
