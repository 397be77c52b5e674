package io.bucketpool.jdbc.internal;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where values cross between the driver and the application. Whatever could lead back to the driver's
 * connection, or talk over it, is wrapped on the way out and unwrapped on the way in. The generated code
 * picks among these overloads by a method's declared type.
 */
final class Boundary {
    private Boundary() {}

    static Connection wrap(Guarded from, Session session, @Nullable Connection value) {
        return from.handle();
    }

    static @Nullable Statement wrap(Guarded from, Session session, @Nullable Statement value) throws SQLException {
        return value == null ? null : track(new StatementHandle(from.handle(), session, value));
    }

    static @Nullable PreparedStatement wrap(Guarded from, Session session, @Nullable PreparedStatement value)
            throws SQLException {
        return value == null ? null : track(new PreparedStatementDelegate(from.handle(), session, value));
    }

    static @Nullable CallableStatement wrap(Guarded from, Session session, @Nullable CallableStatement value)
            throws SQLException {
        return value == null ? null : track(new CallableStatementDelegate(from.handle(), session, value));
    }

    static @Nullable ResultSet wrap(Guarded from, Session session, @Nullable ResultSet value) throws SQLException {
        if (value == null) {
            return null;
        }
        return from instanceof StatementHandle owner ? owner.wrapResults(value) : wrapOwnerless(from, session, value);
    }

    static @Nullable DatabaseMetaData wrap(Guarded from, Session session, @Nullable DatabaseMetaData value) {
        return value == null ? null : new DatabaseMetaDataDelegate(from.handle(), session, value);
    }

    static @Nullable ResultSetMetaData wrap(Guarded from, Session session, @Nullable ResultSetMetaData value) {
        return value == null ? null : new ResultSetMetaDataDelegate(from.handle(), session, value);
    }

    static @Nullable ParameterMetaData wrap(Guarded from, Session session, @Nullable ParameterMetaData value) {
        return value == null ? null : new ParameterMetaDataDelegate(from.handle(), session, value);
    }

    static @Nullable Savepoint wrap(Guarded from, Session session, @Nullable Savepoint value) {
        return value == null ? null : new SavepointDelegate(from.handle(), session, value);
    }

    static @Nullable Array wrap(Guarded from, Session session, @Nullable Array value) {
        return value == null ? null : new ArrayDelegate(from.handle(), session, value);
    }

    static @Nullable Blob wrap(Guarded from, Session session, @Nullable Blob value) {
        return value == null ? null : new BlobDelegate(from.handle(), session, value);
    }

    static @Nullable NClob wrap(Guarded from, Session session, @Nullable NClob value) {
        return value == null ? null : new NClobDelegate(from.handle(), session, value);
    }

    static @Nullable Clob wrap(Guarded from, Session session, @Nullable Clob value) {
        return value == null ? null : new ClobDelegate(from.handle(), session, value);
    }

    static @Nullable SQLXML wrap(Guarded from, Session session, @Nullable SQLXML value) {
        return value == null ? null : new SQLXMLDelegate(from.handle(), session, value);
    }

    static @Nullable Ref wrap(Guarded from, Session session, @Nullable Ref value) {
        return value == null ? null : new RefDelegate(from.handle(), session, value);
    }

    static @Nullable Struct wrap(Guarded from, Session session, @Nullable Struct value) {
        return value == null ? null : new StructDelegate(from.handle(), session, value);
    }

    static @Nullable InputStream wrap(Guarded from, Session session, @Nullable InputStream value) {
        return value == null ? null : new Streams.Input(new Dependent(from.handle(), session, value), value);
    }

    static @Nullable OutputStream wrap(Guarded from, Session session, @Nullable OutputStream value) {
        return value == null ? null : new Streams.Output(new Dependent(from.handle(), session, value), value);
    }

    static @Nullable Reader wrap(Guarded from, Session session, @Nullable Reader value) {
        return value == null ? null : new Streams.CharacterInput(new Dependent(from.handle(), session, value), value);
    }

    static @Nullable Writer wrap(Guarded from, Session session, @Nullable Writer value) {
        return value == null ? null : new Streams.CharacterOutput(new Dependent(from.handle(), session, value), value);
    }

    static @Nullable Object wrap(Guarded from, Session session, @Nullable Object value) throws SQLException {
        // The commonest values leave first, since a failed test for an interface is slow.
        if (value == null || value instanceof String || value instanceof Number) {
            return value;
        }
        if (value instanceof Object[] values) {
            return wrap(from, session, values);
        }
        if (value instanceof ResultSet cursor) {
            return wrapOwnerless(from, session, cursor);
        }
        if (value instanceof Array array) {
            return wrap(from, session, array);
        }
        if (value instanceof Struct struct) {
            return wrap(from, session, struct);
        }
        if (value instanceof Ref ref) {
            return wrap(from, session, ref);
        }
        return wrapIfLarge(from, session, value);
    }

    static Object @Nullable [] wrap(Guarded from, Session session, Object @Nullable [] values) throws SQLException {
        return values == null ? null : convertEach(values, value -> wrap(from, session, value));
    }

    /** For {@code getObject(column, type)}. To ask for one of the driver's own classes is to unwrap. */
    static <T> @Nullable T wrap(Guarded from, Session session, @Nullable T value, Class<T> type) throws SQLException {
        // One class may be both kinds of large object, as in MariaDB's driver.
        Object wrapped = type == Blob.class ? wrap(from, session, (Blob) value) : wrap(from, session, (Object) value);
        if (type.isInstance(wrapped)) {
            return type.cast(wrapped);
        }
        if (wrapped != value) {
            session.physical().exposed();
        }
        return value;
    }

    /** Gives the driver its own object back. One from another connection keeps its wrapper, and so its guard. */
    @SuppressWarnings("unchecked") // A wrapper and its target share the JDBC interface that T stands for.
    static <T> @Nullable T unwrap(Session session, @Nullable T value) throws SQLException {
        if (value instanceof Object[] values) {
            return (T) convertEach(values, element -> unwrap(session, element));
        }
        if (!(value instanceof Dependent dependent)) {
            return value;
        }
        if (!dependent.isReachable()) {
            throw new SQLException("An argument came from a connection that is now closed");
        }
        if (dependent.session == session) {
            return (T) dependent.target(session);
        }
        if (value instanceof Savepoint) {
            throw new SQLException("The savepoint belongs to another connection", "3B001");
        }
        return value;
    }

    private static @Nullable Object wrapIfLarge(Guarded from, Session session, Object value) {
        if (value instanceof NClob text) {
            return wrap(from, session, text);
        }
        if (value instanceof Clob text) {
            return wrap(from, session, text);
        }
        if (value instanceof Blob bytes) {
            return wrap(from, session, bytes);
        }
        if (value instanceof SQLXML xml) {
            return wrap(from, session, xml);
        }
        if (value instanceof InputStream bytes) {
            return wrap(from, session, bytes);
        }
        return value instanceof Reader text ? wrap(from, session, text) : value;
    }

    private static ResultSet wrapOwnerless(Guarded from, Session session, ResultSet value) throws SQLException {
        return track(new ResultSetHandle(from.handle(), session, value, null));
    }

    private static <R extends Resource> R track(R resource) throws SQLException {
        return resource.session.physical().resources().add(resource);
    }

    /** Copies the array only if an element changes, and keeps its type if that can hold the new elements. */
    private static Object[] convertEach(Object[] values, Conversion conversion) throws SQLException {
        Object[] result = values;
        for (int i = 0; i < values.length; i++) {
            Object converted = conversion.apply(values[i]);
            if (converted != values[i]) {
                if (!result.getClass().getComponentType().isInstance(converted)) {
                    result = Arrays.copyOf(result, result.length, Object[].class);
                } else if (result == values) {
                    result = values.clone();
                }
                result[i] = converted;
            }
        }
        return result;
    }

    private interface Conversion {
        @Nullable
        Object apply(@Nullable Object value) throws SQLException;
    }
}
