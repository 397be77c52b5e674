package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.jdbc.internal.dialect.Quirk;
import java.sql.Array;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An array that can still be read after its connection is closed, as frameworks expect. The driver's own may need its
 * connection to decode itself, and by then that is another borrower's, so this keeps a copy.
 */
final class ArrayHandle extends ArrayDelegate {
    private final String text;

    /** Null if the driver cannot decode the array, and once it is freed. */
    private @Nullable Copy copy;

    private record Copy(
            int baseType, String baseTypeName, List<@Nullable Object> elements, Class<? extends Object[]> type) {
        Object[] slice(int from, int to) {
            return Arrays.copyOf(elements.subList(from, to).toArray(), to - from, type);
        }
    }

    private ArrayHandle(Handle handle, GuardedLease lease, Array array) {
        super(handle, lease, array);
        text = array.toString();
        try {
            if (wrapAny(array.getArray()) instanceof Object[] elements) {
                copy = new Copy(
                        array.getBaseType(), array.getBaseTypeName(), Arrays.asList(elements), elements.getClass());
            }
        } catch (SQLException | RuntimeException undecodable) {
            // The application may want only its text or its rows. If not, it gets this error when it asks.
        }
    }

    /** For a caller that has entered. An array is copied only where that costs no round trip. */
    static @Nullable Array wrap(Handle handle, GuardedLease lease, @Nullable Array array) {
        if (array == null) {
            return null;
        }
        return lease.physical().dialect().has(Quirk.ARRAYS_IN_MEMORY)
                ? new ArrayHandle(handle, lease, array)
                : new ArrayDelegate(handle, lease, array);
    }

    @Override
    boolean outlastsHandle() {
        return copy != null;
    }

    @Override
    public int getBaseType() throws SQLException {
        return copy == null ? super.getBaseType() : copy.baseType();
    }

    @Override
    public String getBaseTypeName() throws SQLException {
        return copy == null ? super.getBaseTypeName() : copy.baseTypeName();
    }

    @Override
    public Object getArray() throws SQLException {
        return copy == null ? super.getArray() : copy.slice(0, copy.elements().size());
    }

    @Override
    public Object getArray(long index, int count) throws SQLException {
        if (copy == null || isReachable()) {
            return super.getArray(index, count);
        }
        if (index < 1 || count < 0 || index - 1 > copy.elements().size() - count) {
            throw new SQLException(
                    "The array has " + copy.elements().size() + " elements, and not " + count + " from index " + index,
                    "2202E");
        }
        return copy.slice((int) index - 1, (int) index - 1 + count);
    }

    @Override
    public Object getArray(@Nullable Map<String, Class<?>> types) throws SQLException {
        return types == null || types.isEmpty() ? getArray() : super.getArray(types);
    }

    @Override
    public Object getArray(long index, int count, @Nullable Map<String, Class<?>> types) throws SQLException {
        return types == null || types.isEmpty() ? getArray(index, count) : super.getArray(index, count, types);
    }

    @Override
    public void free() throws SQLException {
        copy = null;
        super.free();
    }

    @Override
    public String toString() {
        return text;
    }
}
