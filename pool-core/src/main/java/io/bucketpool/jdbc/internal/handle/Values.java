package io.bucketpool.jdbc.internal.handle;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import org.jspecify.annotations.Nullable;

/** Wraps a value that is declared only as an object, if it could lead back to the driver's connection or talk over it. */
final class Values {
    private Values() {}

    static @Nullable Object wrap(Handle handle, GuardedLease lease, Object value) throws SQLException {
        // Arrays hold these most often, and a failed test for an interface is slow.
        if (value instanceof String || value instanceof Number) {
            return value;
        } else if (value instanceof Object[] values) {
            return Arguments.convertEach(values, element -> requireNonNull(wrap(handle, lease, element)));
        } else if (value instanceof ResultSet cursor) {
            return ResultSetHandle.ownerless(handle, lease, cursor);
        } else if (value instanceof Array array) {
            return ArrayHandle.wrap(handle, lease, array);
        } else if (value instanceof Struct struct) {
            return StructDelegate.wrap(handle, lease, struct);
        }
        return value instanceof Ref ref ? RefDelegate.wrap(handle, lease, ref) : wrapIfLarge(handle, lease, value);
    }

    private static @Nullable Object wrapIfLarge(Handle handle, GuardedLease lease, Object value) {
        if (value instanceof NClob text) {
            return NClobDelegate.wrap(handle, lease, text);
        } else if (value instanceof Clob text) {
            return ClobDelegate.wrap(handle, lease, text);
        } else if (value instanceof Blob bytes) {
            return BlobDelegate.wrap(handle, lease, bytes);
        } else if (value instanceof SQLXML xml) {
            return SQLXMLDelegate.wrap(handle, lease, xml);
        } else if (value instanceof InputStream bytes) {
            return Streams.wrap(handle, lease, bytes);
        }
        return value instanceof Reader text ? Streams.wrap(handle, lease, text) : value;
    }
}
