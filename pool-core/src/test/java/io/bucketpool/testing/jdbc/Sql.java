package io.bucketpool.testing.jdbc;

import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** One-line SQL for tests. */
public final class Sql {
    private Sql() {}

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public static String query(Connection connection, String sql) throws SQLException {
        return Queries.query(connection, sql);
    }

    public static int items(Connection connection) throws SQLException {
        return Integer.parseInt(query(connection, "SELECT COUNT(*) FROM item"));
    }
}
