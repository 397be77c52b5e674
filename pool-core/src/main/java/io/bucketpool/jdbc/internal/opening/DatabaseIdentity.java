package io.bucketpool.jdbc.internal.opening;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Which database a connect reached, and as whom. */
public record DatabaseIdentity(String product, String version, String user) {
    /** Sends nothing: drivers know the product from the login. A user that is only in the URL shows as empty. */
    public static DatabaseIdentity of(Connection connection, @Nullable String user) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        try {
            return new DatabaseIdentity(
                    database.getDatabaseProductName(),
                    database.getDatabaseProductVersion(),
                    requireNonNullElse(user, ""));
        } catch (SQLException | RuntimeException unsupported) {
            return new DatabaseIdentity("", "", requireNonNullElse(user, ""));
        }
    }
}
