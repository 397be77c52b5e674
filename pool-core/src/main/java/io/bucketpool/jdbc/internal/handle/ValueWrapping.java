package io.bucketpool.jdbc.internal.handle;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Wraps whatever the driver gives out that could lead back to its connection, or talk over it. The generated code picks among
 * these overloads by a method's declared type.
 */
final class ValueWrapping {

    private ValueWrapping() {}

    static @Nullable Statement wrap(Handle handle, GuardedLease lease, @Nullable Statement value) throws SQLException {
        return value == null ? null : track(new StatementHandle(handle, lease, value));
    }

    static @Nullable ResultSet wrap(ChildWrapper from, GuardedLease lease, @Nullable ResultSet value)
            throws SQLException {
        if (value == null) {
            return null;
        }
        if (from instanceof ArrayDelegate) {
            // The database holds nothing for these rows, and callers free the array without closing them.
            return new ResultSetHandle(from.handle, lease, value, null);
        }
        return from instanceof StatementHandle owner
                ? owner.wrapResults(value)
                : wrapOwnerless(from.handle, lease, value);
    }

    static @Nullable ResultSetMetaData wrap(Handle handle, GuardedLease lease, @Nullable ResultSetMetaData value) {
        return value == null ? null : new ResultSetMetaDataDelegate(handle, lease, value);
    }

    static @Nullable ParameterMetaData wrap(Handle handle, GuardedLease lease, @Nullable ParameterMetaData value) {
        return value == null ? null : new ParameterMetaDataDelegate(handle, lease, value);
    }

    static @Nullable Savepoint wrap(Handle handle, GuardedLease lease, @Nullable Savepoint value) {
        return value == null ? null : new SavepointDelegate(handle, lease, value);
    }

    static @Nullable Array wrap(Handle handle, GuardedLease lease, @Nullable Array value) {
        if (value == null) {
            return null;
        }
        return lease.physical().dialect().hasArraysInMemory()
                ? new ArrayHandle(handle, lease, value)
                : new ArrayDelegate(handle, lease, value);
    }

    static @Nullable Blob wrap(Handle handle, GuardedLease lease, @Nullable Blob value) {
        return value == null || Streams.isSelfContained(value) ? value : new BlobDelegate(handle, lease, value);
    }

    static @Nullable NClob wrap(Handle handle, GuardedLease lease, @Nullable NClob value) {
        return value == null || Streams.isSelfContained(value) ? value : new NClobDelegate(handle, lease, value);
    }

    static @Nullable Clob wrap(Handle handle, GuardedLease lease, @Nullable Clob value) {
        return value == null || Streams.isSelfContained(value) ? value : new ClobDelegate(handle, lease, value);
    }

    static @Nullable SQLXML wrap(Handle handle, GuardedLease lease, @Nullable SQLXML value) {
        return value == null || Streams.isSelfContained(value) ? value : new SQLXMLDelegate(handle, lease, value);
    }

    static @Nullable Ref wrap(Handle handle, GuardedLease lease, @Nullable Ref value) {
        return value == null ? null : new RefDelegate(handle, lease, value);
    }

    static @Nullable Struct wrap(Handle handle, GuardedLease lease, @Nullable Struct value) {
        return value == null ? null : new StructDelegate(handle, lease, value);
    }

    static @Nullable Object wrap(Handle handle, GuardedLease lease, @Nullable Object value) throws SQLException {
        // The commonest values leave first, since a failed test for an interface is slow.
        if (value == null || value instanceof String || value instanceof Number) {
            return value;
        }
        if (value instanceof Object[] values) {
            return wrap(handle, lease, values);
        }
        if (value instanceof ResultSet cursor) {
            return wrapOwnerless(handle, lease, cursor);
        }
        if (value instanceof Array array) {
            return wrap(handle, lease, array);
        }
        if (value instanceof Struct struct) {
            return wrap(handle, lease, struct);
        }
        if (value instanceof Ref ref) {
            return wrap(handle, lease, ref);
        }
        return wrapIfLarge(handle, lease, value);
    }

    static Object @Nullable [] wrap(Handle handle, GuardedLease lease, Object @Nullable [] values) throws SQLException {
        return values == null
                ? null
                : Arguments.convertEach(values, value -> requireNonNull(wrap(handle, lease, value)));
    }

    /** For {@code getObject(column, type)}. To ask for one of the driver's own classes is to unwrap. */
    static <T> @Nullable T wrap(Handle handle, GuardedLease lease, @Nullable T value, Class<T> type)
            throws SQLException {
        Object wrapped = wrap(handle, lease, (Object) value);
        if (type.isInstance(wrapped)) {
            return type.cast(wrapped);
        }
        if (wrapped != value) {
            lease.physical().exposed();
        }
        return value;
    }

    private static @Nullable Object wrapIfLarge(Handle handle, GuardedLease lease, Object value) {
        if (value instanceof NClob text) {
            return wrap(handle, lease, text);
        }
        if (value instanceof Clob text) {
            return wrap(handle, lease, text);
        }
        if (value instanceof Blob bytes) {
            return wrap(handle, lease, bytes);
        }
        if (value instanceof SQLXML xml) {
            return wrap(handle, lease, xml);
        }
        if (value instanceof InputStream bytes) {
            return Streams.wrap(handle, lease, bytes);
        }
        return value instanceof Reader text ? Streams.wrap(handle, lease, text) : value;
    }

    private static ResultSet wrapOwnerless(Handle handle, GuardedLease lease, ResultSet value) throws SQLException {
        return track(new ResultSetHandle(handle, lease, value, null));
    }

    static <R extends Resource> R track(R resource) throws SQLException {
        resource.lease.physical().resources().add(resource.lease, resource);
        return resource;
    }
}
