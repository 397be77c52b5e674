package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Properties;

/** Tells the sessions that may keep one borrower's autocommit, read-only and isolation until another needs others. */
public final class Deferral {
    private Deferral() {}

    /** Runs under autocommit. A wrapping driver may choose its host at a setter, and a proxy may hand the session on. */
    @SuppressWarnings("ReferenceEquality") // A wrapper may equal what it wraps.
    public static boolean isSafe(DriverConnection link, Session session) throws SQLException {
        Connection connection = link.connection();
        Protocol protocol = link.dialect().protocol;
        if (!session.isSurelyOwn() || link.dialect().own(connection) != connection) {
            return false;
        }
        if (protocol == Protocol.POSTGRESQL) {
            return DriverMethods.unwrap(connection, DriverMethods.POSTGRESQL_CONNECTION)
                    .isPresent();
        }
        try {
            return protocol.isMySqlFamily()
                    && link.serverSession() != null
                    && MySqlDriver.of(connection).isPresent()
                    && aCommitEndsAll(connection, protocol);
        } catch (ReflectiveOperationException | RuntimeException anotherDriver) {
            return false;
        } catch (SQLException e) {
            // Other databases speak these drivers' protocols without having the variable.
            link.dialect().throwIfFatal(e);
            return false;
        }
    }

    /**
     * Switching autocommit on also ends what a commit may leave. One is the next transaction, which a server can be told to
     * begin at once. The other is the lock on a table without transactions, where the driver sends no commit because the
     * server has reported none open. Only a recent MariaDB lets go of such a lock by itself.
     */
    private static boolean aCommitEndsAll(Connection connection, Protocol protocol)
            throws SQLException, ReflectiveOperationException {
        if (!"NO_CHAIN".equals(Queries.query(connection, "SELECT @@session.completion_type"))) {
            return false;
        }
        if (protocol == Protocol.MYSQL) {
            Properties options = (Properties) DriverMethods.get(connection, "getMultiHostSafeProxy", "getProperties");
            return options.getProperty("useLocalTransactionState", "false").matches("(?i)false|no");
        }
        DatabaseMetaData server = connection.getMetaData();
        return Queries.isMariaDb(connection)
                && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 10_06;
    }
}
