package io.bucketpool.jdbc.internal.calls;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Calls the drivers' own methods, which the pool is not compiled against. */
public final class DriverMethods {
    public static final String POSTGRESQL_CONNECTION = "org.postgresql.core.BaseConnection";

    private DriverMethods() {}

    public static Class<?> type(Connection connection, String name) throws ClassNotFoundException {
        return Class.forName(name, true, connection.getClass().getClassLoader());
    }

    /** The connection of this type that a connection is, or wraps. */
    public static Optional<Connection> unwrap(Connection connection, String typeName) {
        try {
            Class<?> type = Class.forName(typeName, false, connection.getClass().getClassLoader());
            if (type.isInstance(connection)) {
                return Optional.of(connection);
            }
            return connection.isWrapperFor(type) && connection.unwrap(type) instanceof Connection own
                    ? Optional.of(own)
                    : Optional.empty();
        } catch (ClassNotFoundException | SQLException | RuntimeException | LinkageError notThisDriver) {
            return Optional.empty();
        }
    }

    /** Follows a chain of getters. */
    public static Object get(Object start, String... getters) throws ReflectiveOperationException {
        Object reached = start;
        for (String getter : getters) {
            reached = reached.getClass().getMethod(getter).invoke(reached);
        }
        return reached;
    }

    /** Reads a field that is not public, of the object's class or one above it. */
    public static @Nullable Object field(Object target, String name) throws ReflectiveOperationException {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name) && field.trySetAccessible()) {
                    return field.get(target);
                }
            }
        }
        throw new NoSuchFieldException(name);
    }

    /** What a getter gives, or an empty string if this driver has none such. */
    public static String text(Connection connection, String getter) {
        try {
            return String.valueOf(get(connection, getter));
        } catch (ReflectiveOperationException notThisDriver) {
            return "";
        }
    }

    /** Throws what the method threw, as an SQLException. */
    public static Object call(Method method, Object target, @Nullable Object... arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException own ? own : new SQLException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new SQLException(e);
        }
    }
}
