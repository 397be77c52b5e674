package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Call;
import java.sql.SQLException;
import java.sql.Wrapper;

/** Stands between the application and one of the driver's objects. */
public interface GuardedWrapper extends Wrapper {

    /** Begins a call, or refuses it. The caller must exit the lease that this returns. */
    GuardedLease beginCall() throws SQLException;

    /** The driver's object. */
    Object target(GuardedLease lease);

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return call(lease -> {
            if (type.isInstance(this)) {
                return type.cast(this);
            }
            Object target = target(lease);
            lease.physical().exposed();
            if (type.isInstance(target)) {
                return type.cast(target);
            }
            if (target instanceof Wrapper wrapper) {
                return wrapper.unwrap(type);
            }
            throw new SQLException(target.getClass().getName() + " is no " + type.getName());
        });
    }

    @Override
    default boolean isWrapperFor(Class<?> type) throws SQLException {
        return call(lease -> {
            Object target = target(lease);
            return type.isInstance(this)
                    || type.isInstance(target)
                    || (target instanceof Wrapper wrapper && wrapper.isWrapperFor(type));
        });
    }

    /** The guard and the error check of a generated method, for a hand-written one. */
    default <T> T call(Call<GuardedLease, T, SQLException> call) throws SQLException {
        return beginCall().finish(call);
    }

    default void run(Action<GuardedLease, SQLException> action) throws SQLException {
        call(lease -> {
            action.on(lease);
            return true;
        });
    }
}
