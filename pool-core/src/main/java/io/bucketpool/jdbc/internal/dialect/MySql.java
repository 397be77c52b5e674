package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL Connector/J. */
final class MySql extends MySqlFamily {
    private static final Pattern ONE_HOST = Pattern.compile("(?s)[^/]*:mysql://[^,/?]*(?:[/?].*)?");

    MySql() {
        super(
                new Marks("MySQL", "mysql", "com.mysql.cj.jdbc.JdbcConnection"),
                Protocol.MYSQL,
                Quirk.PLAIN_TRANSACTIONS,
                Quirk.ROWS_IN_MEMORY,
                Quirk.PAYS_FOR_ROLLBACK,
                Quirk.ASKS_BEFORE_WRITING);
    }

    /**
     * The connect timeout covers only the socket's opening. With several hosts, the driver opens further sockets behind the
     * one connection, on which a socket timeout could not be lifted.
     */
    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        String millis = Integer.toString(seconds * 1_000);
        return ONE_HOST.matcher(url).matches()
                ? Map.of("socketTimeout", millis, "connectTimeout", millis)
                : Map.of("connectTimeout", millis);
    }

    /** By default it would cache no statement of over 256 characters. */
    @Override
    public Map<String, String> statementCache(int size) {
        return Map.of(
                "cachePrepStmts", "true", "prepStmtCacheSize", Integer.toString(size), "prepStmtCacheSqlLimit", "2048");
    }

    /** It also gives 08003 for a rollback under autocommit. If it has closed the connection, it says so. */
    @Override
    public boolean isFatal(SQLException error) {
        return (super.isFatal(error) && !Errors.state(error).equals("08003")) || error.getErrorCode() == KILLED;
    }

    /** The driver does not notice a USE, so the server is asked. */
    @Override
    public @Nullable String readSchema(Connection connection) throws SQLException {
        return Queries.query(connection, "SELECT DATABASE()");
    }

    @Override
    public void writeSchema(Connection connection, @Nullable String schema) throws SQLException {
        if (schema != null) {
            chooseSchema(connection, schema);
        }
    }

    @Override
    public String idAtLogin(Connection connection) {
        return DriverMethods.text(own(connection), "getId");
    }
}
