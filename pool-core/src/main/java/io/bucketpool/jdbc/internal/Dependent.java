package io.bucketpool.jdbc.internal;

import java.sql.SQLException;

/** Something got from a handle. It works only while that handle is open and on the session that it came from. */
class Dependent implements Guarded {
    final Session session;
    private final Handle handle;
    private final Object target;

    Dependent(Handle handle, Session session, Object target) {
        this.handle = handle;
        this.session = session;
        this.target = target;
    }

    @Override
    public final Session beginCall() throws SQLException {
        if (hasItsHandle()) {
            handle.beforeCall();
        }
        // Asked again, because the hook may have moved the handle.
        if (!hasItsHandle()) {
            throw Session.closed();
        }
        session.enter();
        return session;
    }

    @Override
    public final Handle handle() {
        return handle;
    }

    @Override
    public final Object target(Session session) {
        return target;
    }

    final boolean isReachable() {
        return hasItsHandle() && session.isOpen();
    }

    /** As {@link #beginCall}, for calls that do nothing rather than fail. */
    final boolean tryEnter() {
        return hasItsHandle() && session.tryEnter();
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

    private boolean hasItsHandle() {
        return handle.session() == session;
    }

    interface Release {
        void run() throws SQLException;
    }
}
