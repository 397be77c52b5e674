package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.SessionReset;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.session.Deferral;
import io.bucketpool.jdbc.internal.session.ReadOnlyGuard;
import io.bucketpool.jdbc.internal.session.Session;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.TraitCache;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The state in which every borrower finds one connection. All SQL that sets it up or restores it runs
 * under autocommit, so that it opens no transaction and no later rollback undoes it.
 */
final class Baseline {
    /** The bits of all properties, for a borrower that has had one of the driver's own objects. */
    static final int EVERY_PROPERTY = -1;

    private final Connection connection;
    private final Dialect dialect;
    private final Map<ConnectionProperty, Step<SQLException>> originals = new EnumMap<>(ConnectionProperty.class);
    private final JdbcSettings.Defaults defaults;
    private final boolean autoCommit;
    private final String remoteId;
    private final Map<String, Object> description;

    /** The network timeout for the pool's own calls, or 0 if the driver has none to set. */
    private final int silenceMillis;

    /** False for a driver that has no transactions and throws at a rollback, as Hive's does. */
    private final boolean canRollBack;

    private final TraitCache traitCache;
    private final Session session;
    private final ReadOnlyGuard readOnlyGuard;
    private final Modes modes;

    /** Whether returnSql may undo a part of the set-up. */
    private final boolean returnSqlChanges;

    /** Applies the settings to a new connection, and remembers the outcome. */
    Baseline(
            DriverConnection link,
            JdbcSettings.Defaults defaults,
            Duration silenceLimit,
            Session session,
            ReadOnlyGuard readOnlyGuard,
            TraitCache traitCache,
            Descriptions descriptions)
            throws SQLException {
        this.connection = link.connection();
        this.dialect = link.dialect();
        this.defaults = defaults;
        this.session = session;
        this.traitCache = traitCache;
        this.readOnlyGuard = readOnlyGuard;
        modes = new Modes(connection, readOnlyGuard);
        returnSqlChanges = defaults.returnSql() != null
                && (!dialect.syntax.knowsHarmlessSql()
                        || traitCache.of(defaults.returnSql()).has(Trait.MAY_CHANGE_SESSION));
        // The pool cannot abort a connection that it has not been given yet.
        silenceMillis = tryToLimitSilence(silenceLimit);
        autoCommit = defaults.autoCommit() == null ? connection.getAutoCommit() : defaults.autoCommit();
        setAutoCommit(true);
        canRollBack = claimsTransactions() || isSupported(this::rollBackNothing);
        setAutoCommit(true);
        session.findOwner();
        description = descriptions.of(link);
        applySettings();
        session.remember(defaults.connectSql() != null
                && traitCache.of(defaults.connectSql()).has(Trait.MAKES_TEMPORARY));
        finishSetUp();
        if (defaults.validationSql() != null) {
            execute("validationSql", defaults.validationSql());
        }
        for (ConnectionProperty property : EnumSet.complementOf(EnumSet.of(ConnectionProperty.NETWORK_TIMEOUT))) {
            capture(property);
        }
        readOnlyGuard.setUsual(canRestore(ConnectionProperty.READ_ONLY) && connection.isReadOnly());
        remoteId = link.remoteId();
        session.noteSetUp();
        if (mayDefer() && Deferral.isSafe(link, session)) {
            modes.startDeferring(autoCommit, dialect.has(Quirk.ISOLATION_FOLLOWS_SERVER));
        }
        setAutoCommit(autoCommit);
        connection.clearWarnings();
        restoreNetworkTimeout();
    }

    boolean isAutoCommit() {
        return autoCommit;
    }

    Modes modes() {
        return modes;
    }

    String remoteId() {
        return remoteId;
    }

    Map<String, Object> description() {
        return description;
    }

    boolean canRestore(ConnectionProperty property) {
        return originals.containsKey(property);
    }

    /** Closes what is open, rolls back, restores the properties whose bits are set, and then resets the session. */
    void restore(OpenResources open, int changed, WorkRecorder work) throws SQLException, NotReusable {
        boolean limited = limitSilenceIfAbortCanHang();
        open.close(resource -> true);
        catchUpWithSql(work.mayHaveSwitchedAutoCommit());
        // Before any setter: switching autocommit on commits, and so do other setters in some drivers.
        if (needsRollBack(changed, work)) {
            rollBack();
        }
        boolean deferred = modes.isSure();
        int left = modes.forgetBorrower(changed) & ~leftToReset(changed);
        restoreProperties(limited ? left & ~ConnectionProperty.NETWORK_TIMEOUT.bit() : left);
        if (!deferred) {
            readOnlyGuard.forgetBorrower();
        }
        if (defaults.returnSql() != null) {
            execute("returnSql", defaults.returnSql());
        }
        if (returnSqlChanges) {
            session.noteReturnSql();
        }
        if (session.needsReset()) {
            beginOwnWork();
            session.reset();
            modes.noteReset();
            allowWrites();
            finishSetUp();
        } else if (returnSqlChanges) {
            setUpAgain();
        }
        finishOwnWork(limited);
    }

    /** Checks an idle connection. A check that hangs is ended by the pool's abort. */
    boolean validate(int seconds) throws SQLException {
        if (defaults.validationSql() == null) {
            return connection.isValid(seconds);
        }
        boolean limited = limitSilenceIfAbortCanHang();
        execute("validationSql", defaults.validationSql());
        finishOwnWork(limited);
        return true;
    }

    /** Nothing is gained where every return needs a reset. */
    private boolean mayDefer() {
        return defaults.sessionReset() != SessionReset.ALWAYS
                && !returnSqlChanges
                && canRestore(ConnectionProperty.READ_ONLY)
                && canRestore(ConnectionProperty.ISOLATION);
    }

    private boolean needsRollBack(int changed, WorkRecorder work) throws SQLException {
        if (!dialect.has(Quirk.PAYS_FOR_ROLLBACK)) {
            return true;
        }
        boolean underAutoCommit = connection.getAutoCommit();
        // Under autocommit nothing on the way to the reset can commit, apart from returnSql.
        return (changed == EVERY_PROPERTY || work.mayHaveLeftWork(underAutoCommit))
                && !(underAutoCommit && defaults.returnSql() == null && session.willRollBack());
    }

    /** The bits of the properties that the session's reset will restore. returnSql must find them restored already. */
    private int leftToReset(int changed) {
        if (defaults.returnSql() != null || !session.willRestoreSettings()) {
            return 0;
        }
        return ConnectionProperty.ISOLATION.bit() | (changed == EVERY_PROPERTY ? ConnectionProperty.SCHEMA.bit() : 0);
    }

    private void beginOwnWork() throws SQLException {
        setAutoCommit(true);
        modes.sendAllButAutoCommit();
    }

    private void finishOwnWork(boolean limited) throws SQLException {
        if (dialect.has(Quirk.AUTOCOMMIT_IS_LOCAL) || !modes.goesOnDeferring()) {
            setAutoCommit(autoCommit);
        }
        modes.lendAgain();
        connection.clearWarnings();
        if (limited) {
            restoreNetworkTimeout();
        }
    }

    /** The last step before a close, on which some drivers commit. */
    void rollBackForGood() throws SQLException {
        limitSilenceIfAbortCanHang();
        rollBack();
    }

    private void rollBack() throws SQLException {
        if (canRollBack) {
            dialect.rollBack(connection);
        }
    }

    /** A driver that believes autocommit to be on would send nothing to turn it on again. */
    private void catchUpWithSql(boolean mayHaveSwitchedAutoCommit) throws SQLException {
        if (mayHaveSwitchedAutoCommit && canRollBack) {
            setAutoCommit(false);
            connection.rollback();
            setAutoCommit(true);
        }
    }

    private void rollBackNothing() throws SQLException {
        setAutoCommit(false);
        connection.rollback();
    }

    private boolean claimsTransactions() throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        return metadata == null || !isRefuted(metadata::supportsTransactions);
    }

    /** As on a new connection, connectSql runs before readOnly applies. */
    private void allowWrites() throws SQLException {
        if (Boolean.TRUE.equals(defaults.readOnly()) && defaults.connectSql() != null) {
            connection.setReadOnly(false);
            readOnlyGuard.setSession(false);
        }
    }

    private void setUpAgain() throws SQLException {
        allowWrites();
        applySettings();
        finishSetUp();
        restoreProperties(ConnectionProperty.CLIENT_INFO.bit());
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
        if (!dialect.has(Quirk.ABORT_CAN_HANG) || silenceMillis == 0) {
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

    /** JDBC lets a driver ignore some of these in silence, so they are read back. */
    private void applySettings() throws SQLException {
        String schema = defaults.schema();
        if (schema != null) {
            dialect.chooseSchema(connection, schema);
            refuseUnless(() -> dialect.isInSchema(connection, schema), "schema=" + SafeText.value(schema));
        }
        Integer isolation = defaults.isolation();
        if (isolation != null) {
            connection.setTransactionIsolation(isolation);
            // A driver may give a stricter level than was asked for, and a proxy may ask another session.
            refuseUnless(
                    () -> !session.isSurelyOwn() || connection.getTransactionIsolation() >= isolation,
                    "transactionIsolation");
        }
    }

    /** The part of the set-up that a reset undoes. */
    private void finishSetUp() throws SQLException {
        if (defaults.connectSql() != null) {
            execute("connectSql", defaults.connectSql());
        }
        if (defaults.readOnly() != null) {
            connection.setReadOnly(defaults.readOnly());
            readOnlyGuard.setSession(true);
        }
    }

    private void refuseUnless(Question tookEffect, String setting) throws SQLException {
        if (isRefuted(tookEffect)) {
            throw new SQLFeatureNotSupportedException(setting + " is refused: the driver ignores it");
        }
    }

    /** False also if the driver cannot tell. */
    private boolean isRefuted(Question question) throws SQLException {
        AtomicBoolean answer = new AtomicBoolean();
        return isSupported(() -> answer.set(question.ask())) && !answer.get();
    }

    /** A property that the driver cannot tell is left out, and changing it retires the connection. */
    private void capture(ConnectionProperty property) throws SQLException {
        isSupported(() -> originals.put(property, property.capture(connection, dialect, session.isSurelyOwn())));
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
        beginOwnWork();
        for (Map.Entry<ConnectionProperty, Step<SQLException>> entry : originals.entrySet()) {
            if ((bits & entry.getKey().bit()) != 0) {
                entry.getValue().run();
            }
        }
    }

    private void execute(String setting, String sql) throws SQLException {
        beginOwnWork();
        Traits traits = traitCache.of(sql);
        try (Statement statement = connection.createStatement()) {
            if (dialect.has(Quirk.ASKS_BEFORE_WRITING) && traits.has(Trait.WRITES) && !traits.has(Trait.MAY_BEGIN)) {
                statement.executeUpdate(sql);
            } else {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new SQLException(setting + " failed: " + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
        }
        catchUpWithSql(traits.has(Trait.MAY_SWITCH_AUTOCOMMIT));
        if (!dialect.has(Quirk.PAYS_FOR_ROLLBACK) || traits.has(Trait.MAY_BEGIN)) {
            rollBack();
            setAutoCommit(true);
        }
    }

    private void setAutoCommit(boolean wanted) throws SQLException {
        if (connection.getAutoCommit() != wanted) {
            connection.setAutoCommit(wanted);
        }
    }

    private interface Question {
        boolean ask() throws SQLException;
    }
}
