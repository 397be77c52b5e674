package io.bucketpool.jdbc.internal;

import java.sql.SQLException;

/** Something got from a handle. It works only while that handle is open and on the session that it came from. */
class Dependent extends Guarded {
    final Session session;
    private final ConnectionHandle handle;
    private final Object target;

    Dependent(ConnectionHandle handle, Session session, Object target) {
        this.handle = handle;
        this.session = session;
        this.target = target;
    }

    @Override
    final Session enter() throws SQLException {
        if (handle.isOn(session)) {
            session.beforeCall(handle);
        }
        // Asked again, because the hook may have moved the handle.
        if (!handle.isOn(session)) {
            throw Session.closed();
        }
        session.enter();
        return session;
    }

    @Override
    final ConnectionHandle handle() {
        return handle;
    }

    @Override
    final Object target(Session session) {
        return target;
    }

    final boolean isReachable() {
        return handle.isOn(session) && session.isOpen();
    }

    /** As {@link #enter}, for calls that do nothing rather than fail. */
    final boolean tryEnter() {
        return handle.isOn(session) && session.tryEnter();
    }

    /** Closes or frees the driver's object. Once the handle is closed that is the reset's job, and this does nothing. */
    final void release(Release release) throws SQLException {
        if (tryEnter()) {
            try {
                release.run();
            } catch (SQLException e) {
                throw session.failed(e);
            } finally {
                session.exit();
            }
        }
    }

    /** The driver's text: people log statements by it, and PostgreSQL's driver binds a foreign array by it. */
    @Override
    public final String toString() {
        if (!tryEnter()) {
            return "closed " + target.getClass().getSimpleName();
        }
        try {
            return target.toString();
        } finally {
            session.exit();
        }
    }

    interface Release {
        void run() throws SQLException;
    }
}
