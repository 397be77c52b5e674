package io.bucketpool.it.app;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The application's SQL. Every database has a table of notes. */
public final class Notes {
    public static final String INSERT = "INSERT INTO note VALUES (?)";

    private Notes() {}

    public static void add(DataSource source, String text) throws SQLException {
        try (Connection connection = source.getConnection()) {
            add(connection, text);
        }
    }

    public static void add(Connection connection, String text) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
            insert.setString(1, text);
            insert.executeUpdate();
        }
    }

    public static int count(DataSource source, String text) throws SQLException {
        return Integer.parseInt(query(source, "SELECT count(*) FROM note WHERE text = ?", text));
    }

    /** How many clients a database has, as PostgreSQL sees it. */
    public static int sessions(DataSource witness, String database) throws SQLException {
        return Integer.parseInt(query(
                witness,
                "SELECT count(*) FROM pg_stat_activity WHERE datname = ? AND backend_type = 'client backend'",
                database));
    }

    /** Names the physical connection and the transaction that it is in. */
    public static String transaction(Connection connection) throws SQLException {
        return query(connection, "SELECT pg_backend_pid() || '/' || txid_current()");
    }

    public static String query(DataSource source, String sql, String... parameters) throws SQLException {
        try (Connection connection = source.getConnection()) {
            return query(connection, sql, parameters);
        }
    }

    public static String query(Connection connection, String sql, String... parameters) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                query.setString(i + 1, parameters[i]);
            }
            try (ResultSet row = query.executeQuery()) {
                row.next();
                return row.getString(1);
            }
        }
    }
}
