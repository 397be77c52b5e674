package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** H2, embedded or over TCP. */
final class H2 extends Dialect {
    /** File corrupted, connection broken, database closed, out of memory, shutting down, exclusive mode. */
    private static final Set<Integer> FATAL = Set.of(90030, 90067, 90098, 90108, 90121, 90135);

    H2() {
        super(
                new Marks("H2", "h2", "org.h2.jdbc.JdbcConnection"),
                "SELECT SESSION_ID()",
                Syntax.H2,
                Protocol.H2,
                TransactionRules.H2,
                Quirk.NEVER_LOCKS_ACCOUNTS,
                Quirk.SHARES_QUERY_TIMEOUT,
                Quirk.ARRAYS_IN_MEMORY);
    }

    /** The class says nothing: a mistyped SET is an SQLNonTransientConnectionException too. */
    @Override
    public boolean isFatal(SQLException error) {
        return hasFatalState(error) || FATAL.contains(error.getErrorCode());
    }

    @Override
    public boolean isReadOnlyRefusal(SQLException error) {
        return error.getErrorCode() == 90097;
    }

    /** A BEGIN in SQL shows as autocommit being off. */
    @Override
    public void rollBack(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.rollback();
        }
    }

    /** It commits whatever the level. A transaction has an id once it has changed something. */
    @Override
    public boolean wouldCommitOnIsolation(Connection connection) throws SQLException {
        return Queries.query(connection, "SELECT TRANSACTION_ID()") != null;
    }

    /** Closing the XA connection would roll the branch back. Ending the session first leaves it in doubt. */
    @Override
    public void leavePrepared(Connection connection) throws SQLException {
        Queries.query(connection, "SELECT ABORT_SESSION(SESSION_ID())");
    }
}
