package io.bucketpool.jdbc.internal;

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
enum ConnectionProperty {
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

    /** Puts a property back as it was. */
    interface Original {
        void restore() throws SQLException;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    int bit() {
        return 1 << ordinal();
    }

    /** Remembers the present value; throws if the driver cannot tell it. */
    Original capture(Connection connection, Dialect dialect) throws SQLException {
        return switch (this) {
            case NETWORK_TIMEOUT ->
                remember(connection::getNetworkTimeout, millis -> connection.setNetworkTimeout(Runnable::run, millis));
            case READ_ONLY -> remember(connection::isReadOnly, connection::setReadOnly);
            case ISOLATION -> remember(connection::getTransactionIsolation, connection::setTransactionIsolation);
            case CATALOG -> remember(connection::getCatalog, connection::setCatalog);
            case SCHEMA ->
                remember(
                        () -> Optional.ofNullable(dialect.readSchema(connection)),
                        schema -> dialect.writeSchema(connection, schema.orElse(null)));
            case HOLDABILITY -> remember(connection::getHoldability, connection::setHoldability);
            case TYPE_MAP -> remember(() -> copy(connection.getTypeMap()), map -> connection.setTypeMap(copy(map)));
            case CLIENT_INFO ->
                remember(
                        () -> copy(connection.getClientInfo()),
                        info -> dialect.writeClientInfo(connection, copy(info)));
            case QUERY_TIMEOUT ->
                dialect.sharesQueryTimeout()
                        ? remember(() -> queryTimeout(connection), seconds -> setQueryTimeout(connection, seconds))
                        : () -> {};
            case SHARDING_KEY -> throw new SQLFeatureNotSupportedException("JDBC cannot read a sharding key");
        };
    }

    static Map<String, Class<?>> copy(@Nullable Map<String, Class<?>> map) {
        return map == null ? new HashMap<>() : new HashMap<>(map);
    }

    static Properties copy(@Nullable Properties properties) {
        Properties copy = new Properties();
        if (properties != null) {
            properties.stringPropertyNames().forEach(name -> copy.setProperty(name, properties.getProperty(name)));
        }
        return copy;
    }

    private <T> Original remember(Getter<T> getter, Setter<T> setter) throws SQLException {
        T original = getter.get();
        return () -> {
            if (Objects.equals(getter.get(), original)) {
                return;
            }
            setter.set(original);
            // Drivers ignore some requests in silence, such as going back to no catalog or dropping client info.
            if (!Objects.equals(getter.get(), original)) {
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

    private interface Getter<T> {
        T get() throws SQLException;
    }

    private interface Setter<T> {
        void set(T value) throws SQLException;
    }
}
