package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.sql.Reading;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.sql.Trait;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Makes {@code readOnly=true} refuse writes, which most drivers do not, or not under autocommit. Where the session is the
 * pool's and can be made read-only, it is. Elsewhere the pool refuses the SQL that plainly writes.
 */
public final class ReadOnlyGuard {
    private final Connection connection;
    private final Syntax syntax;
    private final boolean configured;
    private final Session session;

    /** Whether each borrower finds the connection read-only, and whether the present one wants it so. */
    private boolean usual;

    private volatile boolean meant;

    /** The borrower has called {@code setReadOnly(false)} and then run a statement. */
    private volatile boolean lifted;

    private volatile boolean staysLifted;

    public ReadOnlyGuard(Connection connection, Dialect dialect, boolean configured, Session session) {
        this.connection = connection;
        this.syntax = dialect.syntax();
        this.configured = configured;
        this.session = session;
    }

    /** For a new connection, which the driver may have made read-only by a property of its own. */
    public void setUsual(boolean byDriver) {
        usual = configured || byDriver;
        meant = usual;
    }

    public boolean isMeant() {
        return meant;
    }

    public void setMeant(boolean readOnly) {
        meant = readOnly;
    }

    public void forgetBorrower() {
        if (meant != usual) {
            meant = usual;
        }
    }

    /** The last step of a set-up. */
    public void lock() throws SQLException {
        if (locksSession()) {
            Dialect.execute(connection, setting("ONLY"));
            lifted = false;
            staysLifted = false;
        }
    }

    public boolean isLifted() {
        return lifted;
    }

    /**
     * For a statement outside a transaction, or the first of one. Frameworks call {@code setReadOnly(false)} after each
     * read-only transaction, so the session follows only when a statement does.
     */
    public void follow(boolean enlisted) throws SQLException {
        if (configured && !meant) {
            lift(enlisted || !connection.getAutoCommit());
        }
    }

    public void lift(boolean inTransaction) throws SQLException {
        if (locksSession() && !staysLifted) {
            // On PostgreSQL, a switch inside a transaction comes too late for it, and a rollback undoes it.
            boolean undoable = syntax == Syntax.POSTGRESQL && inTransaction;
            lifted = true;
            Dialect.execute(connection, setting("WRITE") + (undoable ? "; SET TRANSACTION READ WRITE" : ""));
            staysLifted = !undoable;
        }
    }

    /** Refuses a write that the database would let through. */
    public void check(Reading statement) throws SQLException {
        if (meant && statement.has(Trait.WRITES) && (configured ? !locksSession() || lifted : isHintDropped())) {
            throw new SQLException("The statement is refused: it writes, and the connection is read-only", "25006");
        }
    }

    private boolean locksSession() {
        return configured && session.isSurelyOwn() && (syntax == Syntax.POSTGRESQL || syntax == Syntax.MYSQL);
    }

    /** PostgreSQL's driver makes transactions read-only unless it is told not to, and forgets autocommit. */
    private boolean isHintDropped() throws SQLException {
        return syntax == Syntax.POSTGRESQL
                && connection.getAutoCommit()
                && !Dialect.ask(connection, "hintReadOnly").equals("false");
    }

    private String setting(String access) {
        return (syntax == Syntax.POSTGRESQL ? "SET SESSION CHARACTERISTICS AS" : "SET SESSION") + " TRANSACTION READ "
                + access;
    }
}
