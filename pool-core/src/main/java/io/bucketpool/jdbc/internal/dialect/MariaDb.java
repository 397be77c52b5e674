package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;

/** MariaDB Connector/J. */
final class MariaDb extends MySqlFamily {
    /**
     * Each cancel logs in anew and sends KILL QUERY, whether or not that statement is the one running. An abort reads the
     * socket before closing it, and so queues behind the thread that it should release.
     */
    MariaDb() {
        super(
                new Marks("MariaDB", "mariadb", "org.mariadb.jdbc.Connection"),
                Protocol.MARIADB,
                Quirk.PLAIN_TRANSACTIONS,
                Quirk.ROWS_IN_MEMORY,
                Quirk.PAYS_FOR_ROLLBACK,
                Quirk.HEARS_OF_TRANSACTION_LATE,
                Quirk.ONE_CANCELS_ALL,
                Quirk.ABORT_CAN_HANG);
    }

    /** None for its XA data source, which is unsafe to change while it connects, and gives up after 30 seconds. */
    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        return xa ? Map.of() : Map.of("connectTimeout", Integer.toString(seconds * 1_000));
    }

    /** The class says nothing: every unfamiliar state becomes an SQLTransientConnectionException. */
    @Override
    public boolean isFatal(SQLException error) {
        return hasFatalState(error) || error.getErrorCode() == KILLED;
    }

    /** Closing a streamed result skips its rows. Anything else, even closing its statement, loads them into the heap. */
    @Override
    public void discardUnreadRows(Statement statement) throws SQLException {
        ResultSet rows = statement.isClosed() ? null : statement.getResultSet();
        if (rows != null) {
            rows.close();
        }
    }

    /** Allowed under autocommit, and sent only if the server has reported an open transaction, or an error. */
    @Override
    public void rollBack(Connection connection) throws SQLException {
        connection.rollback();
    }

    /** The setter only adds. The getter gives out the driver's own map. */
    @Override
    public void writeClientInfo(Connection connection, Properties info) throws SQLException {
        connection.getClientInfo().clear();
        connection.setClientInfo(info);
    }

    @Override
    public String idAtLogin(Connection connection) {
        return DriverMethods.text(own(connection), "getThreadId");
    }
}
