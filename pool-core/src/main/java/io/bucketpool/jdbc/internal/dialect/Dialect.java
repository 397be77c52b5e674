package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.mask.SqlMask;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the pool must know of a driver beyond JDBC. This class has what is usual, and each subclass what differs. */
public abstract class Dialect {
    /** Shutdown by an administrator, a crash, and a server that is starting or stopping. */
    private static final Set<String> SHUTDOWN_STATES = Set.of("57P01", "57P02", "57P03");

    public final Syntax syntax;
    public final Protocol protocol;
    public final TransactionRules transactions;
    final Marks marks;
    private final String idQuery;

    /** A bit for each, since every return asks for several. */
    private final long quirks;

    /**
     * How a driver is recognised.
     *
     * @param driverName how its metadata's name begins
     * @param scheme what follows "jdbc:" in its URLs
     * @param connectionType what its connections can be unwrapped to
     */
    record Marks(String driverName, String scheme, String connectionType) {
        static final Marks NONE = new Marks("", "", "");
    }

    Dialect(
            Marks marks,
            String idQuery,
            Syntax syntax,
            Protocol protocol,
            TransactionRules transactions,
            Quirk... quirks) {
        this.syntax = syntax;
        this.protocol = protocol;
        this.transactions = transactions;
        this.marks = marks;
        this.idQuery = idQuery;
        this.quirks = Arrays.stream(quirks).mapToLong(Quirk::bit).reduce(0, (bits, bit) -> bits | bit);
    }

    public final boolean has(Quirk quirk) {
        return (quirks & quirk.bit()) != 0;
    }

    /**
     * The driver's own connection, behind any wrapping drivers, or else the one given. A wrapper that fails over, or splits reads
     * from writes, has another from time to time.
     */
    public final Connection own(Connection connection) {
        return DriverMethods.unwrap(connection, marks.connectionType()).orElse(connection);
    }

    // Connecting

    /** The driver's properties that make it give up on a host that has been silent for this long. */
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        return Map.of();
    }

    /** Whether the error of a connect says that the password is wrong or the account locked. */
    public boolean isLoginRefusal(SQLException error) {
        return Errors.state(error).startsWith("28");
    }

    /** Whether its URLs end in properties of the form {@code ?a=1&b=2}. */
    public final boolean hasQueryInUrl() {
        return protocol == Protocol.POSTGRESQL || protocol.isMySqlFamily();
    }

    /** The properties that give a URL to the driver's XA data source. */
    public Map<String, String> dataSourceProperties(String url) {
        return Map.of("url", url);
    }

    /** The properties that turn the driver's statement cache on. None if it needs none, or if they are not known. */
    public Map<String, String> statementCache(int size) {
        return Map.of();
    }

    /** The database's id for the connection, or an empty string. */
    public final String remoteId(Connection connection) throws SQLException {
        try {
            return idQuery.isEmpty() ? "" : Objects.toString(Queries.query(connection, idQuery), "");
        } catch (SQLException e) {
            throwIfFatal(e);
            // Other databases speak these drivers' protocols without having the function.
            return "";
        }
    }

    /** Whether a primary can be told from a replica. */
    public final boolean knowsRoles() {
        return protocol == Protocol.POSTGRESQL || protocol.isMySqlFamily();
    }

    /** The id that the other end gave the session at the login, or an empty string. A proxy makes up its own. */
    public String idAtLogin(Connection connection) {
        return "";
    }

    // Errors

    /** Whether this one error, without its causes, says that the connection is lost. */
    public boolean isFatal(SQLException error) {
        return hasFatalState(error)
                || error instanceof SQLNonTransientConnectionException
                || error instanceof SQLTransientConnectionException
                || error instanceof SQLRecoverableException;
    }

    /** For the error of something that the pool can do without, unless the connection is lost. */
    public final void throwIfFatal(SQLException error) throws SQLException {
        if (Errors.anyMatch(error, this::isFatal)) {
            throw error;
        }
    }

    public boolean isReadOnlyRefusal(SQLException error) {
        return Errors.state(error).equals("25006");
    }

    // Statements and values

    public final SqlMask mask() {
        return switch (syntax) {
            case MYSQL, UNKNOWN -> SqlMask.MYSQL;
            case SQL_SERVER -> SqlMask.SQL_SERVER;
            default -> SqlMask.STANDARD;
        };
    }

    /** Runs on each statement that a borrower has left open, before any of them is closed. */
    public void discardUnreadRows(Statement statement) throws SQLException {}

    // Resetting

    /** Rolls back any work, even if SQL began it under autocommit. May leave autocommit off. */
    public void rollBack(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            connection.setAutoCommit(false);
        }
        connection.rollback();
    }

    /** Whether {@code setTransactionIsolation} would now commit some work. */
    public boolean wouldCommitOnIsolation(Connection connection) throws SQLException {
        return false;
    }

    /** Whether something begun on the driver's own objects, and left unfinished, would hold up the next call. */
    public boolean isBlocked(Connection connection, Duration limit) {
        return false;
    }

    /** Runs before a connection with a prepared XA branch is closed, so that the branch outlives it. */
    public void leavePrepared(Connection connection) throws SQLException {}

    // The session's properties

    /** Applies the {@code schema} setting. */
    public void chooseSchema(Connection connection, String schema) throws SQLException {
        connection.setSchema(schema);
    }

    /** Whether {@link #chooseSchema} has taken effect. JDBC lets a driver ignore it in silence. */
    public boolean isInSchema(Connection connection, String schema) throws SQLException {
        return schema.replace("\"", "").equalsIgnoreCase(connection.getSchema());
    }

    public @Nullable String readSchema(Connection connection) throws SQLException {
        return connection.getSchema();
    }

    public void writeSchema(Connection connection, @Nullable String schema) throws SQLException {
        connection.setSchema(schema);
    }

    public void writeClientInfo(Connection connection, Properties info) throws SQLException {
        connection.setClientInfo(info);
    }

    static boolean hasFatalState(SQLException error) {
        return Errors.state(error).startsWith("08") || SHUTDOWN_STATES.contains(Errors.state(error));
    }
}
