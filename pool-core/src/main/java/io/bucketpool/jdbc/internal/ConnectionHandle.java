package io.bucketpool.jdbc.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The handle in a server, which may move it from one {@link SharedSession} to another. */
public final class ConnectionHandle implements Handle {
    private static final VarHandle SESSION;

    static {
        try {
            SESSION = MethodHandles.lookup().findVarHandle(ConnectionHandle.class, "session", SharedSession.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    @SuppressWarnings("UnusedVariable") // Reached through SESSION, which spares each borrow a volatile write.
    private @Nullable SharedSession session;

    ConnectionHandle(SharedSession session) {
        this.session = session;
    }

    @Override
    public @Nullable SharedSession session() {
        return (SharedSession) SESSION.getAcquire(this);
    }

    @Override
    public void beforeCall() throws SQLException {
        requireSession().beforeCall(this);
    }

    @Override
    public void close() {
        SharedSession left = (SharedSession) SESSION.getAndSet(this, (SharedSession) null);
        if (left != null) {
            left.closeHandle(this);
        }
    }

    @Override
    public String toString() {
        return Session.describe(session());
    }

    /** Returns the session that this handle left. */
    SharedSession moveTo(SharedSession next) throws SQLException {
        SharedSession previous;
        do {
            previous = requireSession();
        } while (!SESSION.compareAndSet(this, previous, next));
        return previous;
    }

    private SharedSession requireSession() throws SQLException {
        SharedSession current = session();
        if (current == null) {
            throw Session.closed();
        }
        return current;
    }
}
