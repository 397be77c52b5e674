package io.bucketpool.jdbc.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the pool must know of a driver beyond JDBC. The defaults hold for any driver. */
public enum Dialect {
    /** The default rollback suits it: switching autocommit, and rolling back nothing, cost no round trip. */
    POSTGRESQL("PostgreSQL", "SELECT pg_backend_pid()", TransactionRules.POSTGRESQL) {
        /** The database was dropped, or the session outlasted one of the server's timeouts. */
        @Override
        boolean isFatalHere(SQLException error) {
            return Set.of("57P04", "57P05", "25P03", "25P04").contains(state(error));
        }

        /**
         * While a COPY is unfinished, every other call waits for it, and not even an abort ends that wait. Only an
         * interrupt does, so this asks on a thread that is interrupted already. A platform thread's socket ignores
         * that.
         */
        @Override
        public boolean isBlocked(Connection connection, Duration limit) {
            return !TimedCall.succeeds(limit, () -> {
                Thread.currentThread().interrupt();
                return connection.isValid(0);
            });
        }

        /** {@code setSchema} replaces the whole search path, of which {@code getSchema} shows one entry. */
        @Override
        @Nullable
        public String readSchema(Connection connection) throws SQLException {
            return query(connection, "SHOW search_path");
        }

        @Override
        public void writeSchema(Connection connection, @Nullable String path) throws SQLException {
            try (PreparedStatement set = connection.prepareStatement("SELECT set_config('search_path', ?, false)")) {
                set.setString(1, path);
                set.execute();
            }
        }
    },

    MARIADB("MariaDB", "SELECT CONNECTION_ID()", TransactionRules.INNODB) {
        /** Killed. The class says nothing: every unfamiliar state becomes an SQLTransientConnectionException. */
        @Override
        boolean isFatalHere(SQLException error) {
            return error.getErrorCode() == 1927;
        }

        /** Code 1290 stands for any server option that forbids a statement, and the message names the option. */
        @Override
        public boolean isReadOnlyRefusal(SQLException error) {
            return super.isReadOnlyRefusal(error)
                    || error.getErrorCode() == 1836
                    || (error.getErrorCode() == 1290
                            && String.valueOf(error.getMessage()).contains("read-only"));
        }

        /** Allowed under autocommit, and sent only if the server has reported an open transaction. */
        @Override
        public void rollBack(Connection connection) throws SQLException {
            connection.rollback();
        }

        /** It reads the socket before closing it, and so queues behind the thread that it should release. */
        @Override
        public boolean abortCanHang() {
            return true;
        }

        /** Each cancel logs in anew and sends KILL QUERY, whether or not that statement is the one running. */
        @Override
        public boolean oneCancelsAll() {
            return true;
        }

        /**
         * MariaDB's schemas are its databases. The driver calls them one or the other, and ignores the other setter.
         */
        @Override
        public void chooseSchema(Connection connection, String schema) throws SQLException {
            connection.setSchema(schema);
            connection.setCatalog(schema);
        }

        /** The setter only adds. The getter gives out the driver's own map. */
        @Override
        public void writeClientInfo(Connection connection, Properties info) throws SQLException {
            connection.getClientInfo().clear();
            connection.setClientInfo(info);
        }
    },

    H2("H2", "SELECT SESSION_ID()", TransactionRules.STANDARD) {
        /**
         * File corrupted, connection broken, database closed, out of memory, shutting down, exclusive mode. The
         * class says nothing: a mistyped SET is an SQLNonTransientConnectionException too.
         */
        @Override
        boolean isFatalHere(SQLException error) {
            return Set.of(90030, 90067, 90098, 90108, 90121, 90135).contains(error.getErrorCode());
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

        @Override
        public boolean sharesQueryTimeout() {
            return true;
        }

        /** It commits whatever the level. A transaction has an id once it has changed something. */
        @Override
        public boolean wouldCommitOnIsolation(Connection connection) throws SQLException {
            return query(connection, "SELECT TRANSACTION_ID()") != null;
        }

        /** Closing the XA connection would roll the branch back. Ending the session first leaves it in doubt. */
        @Override
        public void leavePrepared(Connection connection) throws SQLException {
            query(connection, "SELECT ABORT_SESSION(SESSION_ID())");
        }
    },

    MYSQL("MySQL", "SELECT CONNECTION_ID()", TransactionRules.INNODB),

    SQL_SERVER("Microsoft JDBC Driver", "", TransactionRules.SQL_SERVER),

    OTHER("", "", TransactionRules.STANDARD);

    /** Shutdown by an administrator, a crash, and a server that is starting or stopping. */
    private static final Set<String> SHUTDOWN_STATES = Set.of("57P01", "57P02", "57P03");

    private final String driverName;
    private final String idQuery;

    public final TransactionRules transactions;

    Dialect(String driverName, String idQuery, TransactionRules transactions) {
        this.transactions = transactions;
        this.driverName = driverName;
        this.idQuery = idQuery;
    }

    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        String name = metadata == null ? "" : String.valueOf(metadata.getDriverName());
        for (Dialect dialect : values()) {
            if (name.startsWith(dialect.driverName + " ")) {
                return dialect;
            }
        }
        return OTHER;
    }

    /** Whether this one error, without its causes, says that the connection is lost. */
    public final boolean isFatal(SQLException error) {
        return state(error).startsWith("08") || SHUTDOWN_STATES.contains(state(error)) || isFatalHere(error);
    }

    boolean isFatalHere(SQLException error) {
        return error instanceof SQLNonTransientConnectionException
                || error instanceof SQLTransientConnectionException
                || error instanceof SQLRecoverableException;
    }

    public boolean isReadOnlyRefusal(SQLException error) {
        return state(error).equals("25006");
    }

    /** Rolls back any work, even if SQL began it under autocommit. May leave autocommit off. */
    public void rollBack(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            connection.setAutoCommit(false);
        }
        connection.rollback();
    }

    /** Whether one statement's query timeout stays on the connection for all later ones. */
    public boolean sharesQueryTimeout() {
        return false;
    }

    /** Whether {@code setTransactionIsolation} would now commit some work. */
    public boolean wouldCommitOnIsolation(Connection connection) throws SQLException {
        return false;
    }

    /** Whether something begun on the driver's own objects, and left unfinished, would hold up the next call. */
    public boolean isBlocked(Connection connection, Duration limit) {
        return false;
    }

    /** Whether {@code abort} may fail to release a thread that waits on a silent network. */
    public boolean abortCanHang() {
        return false;
    }

    /** Whether cancelling any one statement stops whichever is running. */
    public boolean oneCancelsAll() {
        return false;
    }

    /** Runs before a connection with a prepared XA branch is closed, so that the branch outlives it. */
    public void leavePrepared(Connection connection) throws SQLException {}

    /** Applies the {@code schema} setting. */
    public void chooseSchema(Connection connection, String schema) throws SQLException {
        connection.setSchema(schema);
    }

    public void writeClientInfo(Connection connection, Properties info) throws SQLException {
        connection.setClientInfo(info);
    }

    @Nullable
    public String readSchema(Connection connection) throws SQLException {
        return connection.getSchema();
    }

    public void writeSchema(Connection connection, @Nullable String schema) throws SQLException {
        connection.setSchema(schema);
    }

    /** The database's id for the connection, or an empty string. */
    public final String remoteId(Connection connection) throws SQLException {
        try {
            return idQuery.isEmpty() ? "" : Objects.toString(query(connection, idQuery), "");
        } catch (SQLException e) {
            if (Errors.anyMatch(e, this::isFatal)) {
                throw e;
            }
            // Other databases speak these drivers' protocols without having the function.
            return "";
        }
    }

    static String state(SQLException error) {
        return Objects.toString(error.getSQLState(), "");
    }

    public static @Nullable String query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            return row.next() ? row.getString(1) : null;
        }
    }
}
