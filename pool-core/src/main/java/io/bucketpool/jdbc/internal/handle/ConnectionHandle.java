package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Action;
import io.bucketpool.jdbc.internal.physical.ConnectionProperty;
import io.bucketpool.jdbc.internal.physical.Mode;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a connection does beyond delegating. */
public interface ConnectionHandle extends ConnectionDelegate {

    /** A broken connection is not closed, or callers that ask before closing would leak it. */
    @Override
    default boolean isClosed() {
        GuardedLease current = lease();
        return current == null || !current.isOpen();
    }

    @Override
    default void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null) {
            throw new SQLException("abort needs an executor");
        }
        GuardedLease current = lease();
        if (current != null && current.isOpen()) {
            current.abort();
        }
        close();
    }

    @Override
    default boolean isValid(int seconds) throws SQLException {
        if (seconds < 0) {
            throw new SQLException("The timeout must not be negative, but is " + seconds);
        }
        try {
            // The timeout would not cover the sending of a switch.
            return callUnsettled(entered -> {
                if (!entered.physical().modes.isSure()) {
                    // Some drivers check with a query, which may open a transaction.
                    entered.physical().recorder.driverReached();
                }
                boolean valid = entered.driver().isValid(seconds);
                if (!valid) {
                    entered.markBroken();
                }
                return valid;
            });
        } catch (SQLException refused) {
            return false;
        }
    }

    /** Does nothing: the pool tells the driver where requests begin and end. */
    @Override
    default void beginRequest() {}

    /** Does nothing, like {@link #beginRequest}. */
    @Override
    default void endRequest() {}

    @Override
    default void commit() throws SQLException {
        run(entered -> {
            entered.refuseIfEnlisted("commit()");
            entered.beforeOwnEnd(true);
            entered.endTransaction(1, entered.driver()::commit);
            entered.endOwnTransaction(true);
        });
    }

    @Override
    default void rollback() throws SQLException {
        run(entered -> {
            entered.refuseIfEnlisted("rollback()");
            entered.beforeOwnEnd(false);
            entered.endTransaction(1, entered.driver()::rollback);
            entered.endOwnTransaction(false);
        });
    }

    @Override
    default boolean getAutoCommit() throws SQLException {
        return callUnsettled(entered -> entered.mode(Mode.AUTO_COMMIT) != 0);
    }

    @Override
    default void setAutoCommit(boolean autoCommit) throws SQLException {
        runUnsettled(entered -> {
            if (autoCommit) {
                entered.refuseIfEnlisted("setAutoCommit(true)");
            }
            if (entered.defer(Mode.AUTO_COMMIT, Mode.value(autoCommit), 1)) {
                noteAutoCommit(entered, autoCommit);
            } else {
                sendAutoCommit(entered, autoCommit);
            }
            if (autoCommit) {
                entered.endOwnTransaction(true);
            }
        });
    }

    @Override
    default boolean isReadOnly() throws SQLException {
        return callUnsettled(entered -> entered.mode(Mode.READ_ONLY) != 0);
    }

    @Override
    default void setReadOnly(boolean readOnly) throws SQLException {
        switchMode(
                Mode.READ_ONLY,
                Mode.value(readOnly),
                ConnectionProperty.READ_ONLY,
                entered -> entered.physical().modes.set(Mode.READ_ONLY, Mode.value(readOnly)));
    }

    @Override
    default int getTransactionIsolation() throws SQLException {
        return callUnsettled(entered -> entered.mode(Mode.ISOLATION));
    }

    @Override
    default void setTransactionIsolation(int level) throws SQLException {
        switchMode(Mode.ISOLATION, level, ConnectionProperty.ISOLATION, entered -> {
            if (!entered.isEnlisted() || !entered.physical().dialect().wouldCommitOnIsolation(entered.driver())) {
                entered.physical().modes.set(Mode.ISOLATION, level);
            } else if (level != entered.driver().getTransactionIsolation()) {
                entered.refuseIfEnlisted("setTransactionIsolation, which would commit the work so far,");
            }
        });
    }

    // Hibernate calls these two between its last switch and its close.

    @Override
    default @Nullable SQLWarning getWarnings() throws SQLException {
        return callUnsettled(entered -> Optional.ofNullable(entered.driver().getWarnings()))
                .orElse(null);
    }

    @Override
    default void clearWarnings() throws SQLException {
        runUnsettled(entered -> entered.driver().clearWarnings());
    }

    @Override
    default void setNetworkTimeout(Executor executor, int millis) throws SQLException {
        // The driver gets a direct executor: on the caller's, the change could land after the reset.
        Executor direct = executor == null ? null : Runnable::run;
        runUnsettled(outer -> change(
                outer,
                ConnectionProperty.NETWORK_TIMEOUT,
                entered -> entered.driver().setNetworkTimeout(direct, millis)));
    }

    @Override
    default int getNetworkTimeout() throws SQLException {
        return callUnsettled(entered -> entered.driver().getNetworkTimeout());
    }

    // Drivers keep and hand out these maps as they are, so only copies cross in either direction.

    @Override
    default Map<String, Class<?>> getTypeMap() throws SQLException {
        return call(entered -> ConnectionProperty.copy(entered.driver().getTypeMap()));
    }

    @Override
    default void setTypeMap(Map<String, Class<?>> map) throws SQLException {
        change(
                ConnectionProperty.TYPE_MAP,
                entered -> entered.driver().setTypeMap(map == null ? null : ConnectionProperty.copy(map)));
    }

    @Override
    default Properties getClientInfo() throws SQLException {
        return call(entered -> ConnectionProperty.copy(entered.driver().getClientInfo()));
    }

    @Override
    default void setClientInfo(Properties properties) throws SQLClientInfoException {
        changeClientInfo(entered -> entered.driver().setClientInfo(ConnectionProperty.copy(properties)));
    }

    @Override
    default void setClientInfo(String name, String value) throws SQLClientInfoException {
        changeClientInfo(entered -> entered.driver().setClientInfo(name, value));
    }

    @Override
    default @Nullable Object wrapValue(GuardedLease entered, Object value) throws SQLException {
        return Values.wrap(this, entered, value);
    }

    @Override
    default @Nullable Statement wrapStatement(GuardedLease entered, @Nullable Statement statement) throws SQLException {
        return StatementHandle.wrap(this, entered, statement);
    }

    private static void sendAutoCommit(GuardedLease entered, boolean on) throws SQLException {
        if (on && !entered.driver().getAutoCommit()) {
            try {
                entered.beforeOwnEnd(true);
            } catch (SQLTransactionRollbackException rolledBack) {
                // Cleanup code may swallow this, and what it writes next must not wait for a commit.
                entered.physical().modes.set(Mode.AUTO_COMMIT, Mode.value(true));
                noteAutoCommit(entered, true);
                throw rolledBack;
            }
        }
        entered.physical().modes.set(Mode.AUTO_COMMIT, Mode.value(on));
        noteAutoCommit(entered, on);
    }

    private static void noteAutoCommit(GuardedLease entered, boolean on) {
        if (!entered.isEnlisted()) {
            entered.physical().recorder.setAutoCommit(on);
        }
    }

    private void runUnsettled(Action<GuardedLease, SQLException> action) throws SQLException {
        callUnsettled(entered -> {
            action.on(entered);
            return true;
        });
    }

    private void switchMode(
            Mode mode, int value, ConnectionProperty property, Action<GuardedLease, SQLException> setter)
            throws SQLException {
        runUnsettled(entered -> {
            if (!entered.defer(mode, value, 1)) {
                change(entered, property, setter);
            }
        });
    }

    private void change(ConnectionProperty property, Action<GuardedLease, SQLException> setter) throws SQLException {
        run(entered -> change(entered, property, setter));
    }

    private static void change(
            GuardedLease entered, ConnectionProperty property, Action<GuardedLease, SQLException> setter)
            throws SQLException {
        entered.beforeChange(property);
        setter.on(entered);
        entered.afterChange(property);
    }

    private void changeClientInfo(Action<GuardedLease, SQLException> setter) throws SQLClientInfoException {
        try {
            change(ConnectionProperty.CLIENT_INFO, setter);
        } catch (SQLClientInfoException e) {
            throw e;
        } catch (SQLException e) {
            throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), e.getErrorCode(), Map.of(), e);
        }
    }
}
