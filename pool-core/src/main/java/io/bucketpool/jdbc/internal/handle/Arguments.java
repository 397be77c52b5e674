package io.bucketpool.jdbc.internal.handle;

import static java.util.Objects.requireNonNull;

import io.bucketpool.internal.function.Call;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Unwraps what an application passes to the driver. */
final class Arguments {
    private Arguments() {}

    /** Gives the driver its own object back. One from another connection keeps its wrapper, and so its guard. */
    @SuppressWarnings("unchecked") // A wrapper and its target share the JDBC interface that T stands for.
    static <T> @Nullable T unwrap(GuardedLease lease, @Nullable T value) throws SQLException {
        if (value instanceof Object[] values) {
            return (T) convertEach(values, element -> requireNonNull(unwrap(lease, element)));
        }
        if (!(value instanceof ChildWrapper child)) {
            return value;
        }
        if (!child.isReachable()) {
            if (child.outlastsHandle()) {
                return value;
            }
            throw child instanceof LargeObject
                    ? LargeObject.outlived(null)
                    : new SQLException("An argument came from a connection that is now closed");
        }
        if (child.lease == lease) {
            return (T) child.target(lease);
        }
        if (value instanceof Savepoint) {
            throw new SQLException("The savepoint belongs to another connection", "3B001");
        }
        return value;
    }

    /** Copies the array only if an element changes, and keeps its type if that can hold the new elements. */
    static Object[] convertEach(Object[] values, Call<Object, Object, SQLException> conversion) throws SQLException {
        Object[] result = values;
        for (int i = 0; i < values.length; i++) {
            Object converted = values[i] == null ? null : conversion.on(values[i]);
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
}
