package io.bucketpool.jdbc.internal;

import java.sql.SQLException;
import java.sql.Wrapper;

/** Stands between the application and one of the driver's objects. */
public interface Guarded extends Wrapper {

    /** Begins a call, or refuses it. The caller must exit the session that this returns. */
    Session beginCall() throws SQLException;

    Handle handle();

    /** The driver's object. */
    Object target(Session session);

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return call(session -> {
            if (type.isInstance(this)) {
                return type.cast(this);
            }
            Object target = target(session);
            session.physical().exposed();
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
        return call(session -> {
            Object target = target(session);
            return type.isInstance(this)
                    || type.isInstance(target)
                    || (target instanceof Wrapper wrapper && wrapper.isWrapperFor(type));
        });
    }

    /** The guard and the error check of a generated method, for a hand-written one. */
    default <T> T call(Call<T> call) throws SQLException {
        Session session = beginCall();
        try {
            return call.on(session);
        } catch (SQLException e) {
            throw session.failed(e);
        } finally {
            session.exit();
        }
    }

    default void run(Action action) throws SQLException {
        call(session -> {
            action.on(session);
            return true;
        });
    }

    interface Call<T> {
        T on(Session session) throws SQLException;
    }

    interface Action {
        void on(Session session) throws SQLException;
    }
}
