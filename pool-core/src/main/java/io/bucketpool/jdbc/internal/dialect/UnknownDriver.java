package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.SQLException;

/** A driver of which the pool knows only what JDBC promises. */
final class UnknownDriver extends Dialect {
    UnknownDriver() {
        super(Marks.NONE, "", Syntax.UNKNOWN, Protocol.UNKNOWN, TransactionRules.STANDARD, Quirk.PAYS_FOR_ROLLBACK);
    }

    /**
     * To turn autocommit off may begin a transaction, for which SQLite can wait for the write lock. Under autocommit only SQL
     * can have begun one, so SQL ends it.
     */
    @Override
    public void rollBack(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.rollback();
            return;
        }
        try {
            Queries.execute(connection, "ROLLBACK");
        } catch (SQLException noTransaction) {
            throwIfFatal(noTransaction);
        }
    }
}
