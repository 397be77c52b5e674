package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Call;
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
        GuardedLease current = leaseForCall();
        current.enter();
        return current;
    }

    /** As {@link #call}, but what the borrower has switched may still be waiting to be sent. */
    default <T> T callUnsettled(Call<GuardedLease, T, SQLException> call) throws SQLException {
        GuardedLease current = leaseForCall();
        current.enterUnsettled();
        return current.finish(call);
    }

    private GuardedLease leaseForCall() throws SQLException {
        beforeCall();
        GuardedLease current = lease();
        if (current == null) {
            throw GuardedLease.closed();
        }
        return current;
    }

    @Override
    default Object target(GuardedLease entered) {
        return entered.driver();
    }
}
