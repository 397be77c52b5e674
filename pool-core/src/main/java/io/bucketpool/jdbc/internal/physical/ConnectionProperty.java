package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Something that a borrower can change on a connection, apart from autocommit. Restored in this order. */
public enum ConnectionProperty {
    /** First, so that a borrower's short timeout does not break the rest of the reset. */
    NETWORK_TIMEOUT,
    READ_ONLY,
    ISOLATION,
    CATALOG,
    SCHEMA,
    HOLDABILITY,
    TYPE_MAP,
    CLIENT_INFO,
    QUERY_TIMEOUT,
    SHARDING_KEY;

    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    int bit() {
        return 1 << ordinal();
    }

    /**
     * Returns the step that puts the present value back; throws if the driver cannot tell it.
     *
     * @param oneSession false behind a proxy that may send each statement to another session, where what the server keeps
     *     cannot be read back
     */
    Step<SQLException> capture(Connection connection, Dialect dialect, boolean oneSession) throws SQLException {
        return switch (this) {
            case NETWORK_TIMEOUT ->
                remember(
                        connection,
                        Connection::getNetworkTimeout,
                        millis -> connection.setNetworkTimeout(Runnable::run, millis));
            case READ_ONLY -> remember(connection, Connection::isReadOnly, connection::setReadOnly);
            case ISOLATION ->
                remember(
                        connection,
                        Connection::getTransactionIsolation,
                        connection::setTransactionIsolation,
                        oneSession);
            case CATALOG -> remember(connection, Connection::getCatalog, connection::setCatalog);
            case SCHEMA ->
                remember(
                        connection,
                        read -> Optional.ofNullable(dialect.readSchema(read)),
                        schema -> dialect.writeSchema(connection, schema.orElse(null)),
                        oneSession);
            case HOLDABILITY -> remember(connection, Connection::getHoldability, connection::setHoldability);
            case TYPE_MAP ->
                remember(connection, read -> copy(read.getTypeMap()), map -> connection.setTypeMap(copy(map)));
            case CLIENT_INFO ->
                remember(
                        connection,
                        read -> copy(read.getClientInfo()),
                        info -> dialect.writeClientInfo(connection, copy(info)));
            case QUERY_TIMEOUT ->
                dialect.has(Quirk.SHARES_QUERY_TIMEOUT)
                        ? remember(
                                connection,
                                ConnectionProperty::queryTimeout,
                                seconds -> setQueryTimeout(connection, seconds))
                        : () -> {};
            case SHARDING_KEY -> throw new SQLFeatureNotSupportedException("JDBC cannot read a sharding key");
        };
    }

    public static Map<String, Class<?>> copy(@Nullable Map<String, Class<?>> map) {
        return map == null ? new HashMap<>() : new HashMap<>(map);
    }

    public static Properties copy(@Nullable Properties properties) {
        Properties copy = new Properties();
        if (properties != null) {
            properties.stringPropertyNames().forEach(name -> copy.setProperty(name, properties.getProperty(name)));
        }
        return copy;
    }

    private <T> Step<SQLException> remember(
            Connection connection, Call<Connection, T, SQLException> getter, Action<T, SQLException> setter)
            throws SQLException {
        return remember(connection, getter, setter, true);
    }

    private <T> Step<SQLException> remember(
            Connection connection,
            Call<Connection, T, SQLException> getter,
            Action<T, SQLException> setter,
            boolean readsBack)
            throws SQLException {
        T original = getter.on(connection);
        return () -> {
            if (Objects.equals(getter.on(connection), original)) {
                return;
            }
            setter.on(original);
            // Drivers ignore some requests in silence, such as going back to no catalog or dropping client info.
            if (readsBack && !Objects.equals(getter.on(connection), original)) {
                throw new SQLException("The driver could not restore the connection's " + this);
            }
        };
    }

    private static int queryTimeout(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.getQueryTimeout();
        }
    }

    private static void setQueryTimeout(Connection connection, int seconds) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(seconds);
        }
    }
}
