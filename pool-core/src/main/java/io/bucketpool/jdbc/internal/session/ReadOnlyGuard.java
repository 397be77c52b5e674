package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.sql.Traits;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Makes {@code readOnly=true} refuse writes, which most drivers do not, or not under autocommit. Where the session is the
 * pool's and can be made read-only, it is. Elsewhere the pool refuses the SQL that plainly writes.
 */
public final class ReadOnlyGuard {
    private final Connection connection;
    private final Dialect dialect;
    private final Syntax syntax;
    private final boolean configured;
    private final Session session;

    /** Whether each borrower finds the connection read-only. */
    private boolean usual;

    /** Whether the present borrower wants it so. */
    private volatile boolean meant;

    public ReadOnlyGuard(Connection connection, Dialect dialect, boolean configured, Session session) {
        this.connection = connection;
        this.dialect = dialect;
        this.syntax = dialect.syntax;
        this.configured = configured;
        this.session = session;
        meant = configured;
    }

    /** For a new connection, which the driver may have made read-only by a property of its own. */
    public void setUsual(boolean byDriver) {
        usual = configured || byDriver;
        meant = usual;
    }

    public boolean isMeant() {
        return meant;
    }

    /** For a borrower's {@code setReadOnly}, once the driver has accepted it. */
    public void setMeant(boolean readOnly) throws SQLException {
        if (meant != readOnly) {
            setSession(readOnly);
            meant = readOnly;
        }
    }

    public void forgetBorrower() throws SQLException {
        setMeant(usual);
    }

    /** Does nothing unless the pool keeps this session read-only. */
    public void setSession(boolean readOnly) throws SQLException {
        if (!holdsSession()) {
            return;
        }
        String access = readOnly ? "ONLY" : "WRITE";
        if (syntax == Syntax.MYSQL) {
            Queries.execute(connection, "SET SESSION TRANSACTION READ " + access);
            return;
        }
        // A rollback would undo it. No transaction is open, or the driver would have refused setReadOnly.
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        Queries.execute(connection, "SET SESSION CHARACTERISTICS AS TRANSACTION READ " + access);
        connection.setAutoCommit(autoCommit);
    }

    /** Refuses a write that the database would let through. */
    public void check(Traits statement) throws SQLException {
        if (meant && statement.has(Trait.WRITES) && (configured ? !holdsSession() : isHintDropped())) {
            throw new SQLException("The statement is refused: it writes, and the connection is read-only", "25006");
        }
    }

    private boolean holdsSession() {
        return configured && session.isSurelyOwn() && (syntax == Syntax.POSTGRESQL || syntax == Syntax.MYSQL);
    }

    /** PostgreSQL's driver makes transactions read-only unless it is told not to, and forgets autocommit. */
    private boolean isHintDropped() throws SQLException {
        return syntax == Syntax.POSTGRESQL
                && connection.getAutoCommit()
                && !DriverMethods.text(dialect.own(connection), "hintReadOnly").equals("false");
    }
}
