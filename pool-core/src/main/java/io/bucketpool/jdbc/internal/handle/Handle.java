package io.bucketpool.jdbc.internal.handle;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The connection that an application holds, as all that is got from it sees it. This is an interface so that a {@code
 * PlainHandle} can be its own lease, while a {@code MovableHandle} moves between shared ones.
 */
public interface Handle extends Connection, GuardedWrapper {

    /** The lease that this handle points at; null once it was closed on a shared one. */
    @Nullable
    GuardedLease lease();

    /** Runs before each call through this handle or anything got from it. It may refuse, or move the handle. */
    void beforeCall() throws SQLException;

    // A result gives arrays and statements, which give results again. A wrapper reaches those above it through these
    // two.

    @Nullable
    Object wrapValue(GuardedLease entered, Object value) throws SQLException;

    @Nullable
    Statement wrapStatement(GuardedLease entered, @Nullable Statement statement) throws SQLException;

    @Override
    void close();

    @Override
    default GuardedLease beginCall() throws SQLException {
        beforeCall();
        GuardedLease current = lease();
        if (current == null) {
            throw GuardedLease.closed();
        }
        current.enter();
        return current;
    }

    @Override
    default Object target(GuardedLease entered) {
        return entered.driver();
    }
}
