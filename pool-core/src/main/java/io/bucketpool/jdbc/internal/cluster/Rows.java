package io.bucketpool.jdbc.internal.cluster;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Reads small results as text. A null reads as an empty string, and names are in lower case. */
final class Rows {
    private Rows() {}

    /** Each row by the names of its columns. */
    static List<Map<String, String>> of(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<Map<String, String>> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, String> row = new TreeMap<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.put(
                            result.getMetaData().getColumnLabel(column).toLowerCase(Locale.ROOT),
                            Objects.toString(result.getString(column), ""));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    /** Those of these MariaDB or MySQL {@code VARIABLES} or {@code STATUS} figures that the server has. */
    static Map<String, String> globals(Connection connection, String kind, String names) throws SQLException {
        Map<String, String> values = new TreeMap<>();
        String list = "'" + names.strip().replaceAll("\\s+", "','") + "'";
        for (Map<String, String> row :
                of(connection, "SHOW GLOBAL " + kind + " WHERE Variable_name IN (" + list + ")")) {
            values.put(text(row, "variable_name").toLowerCase(Locale.ROOT), text(row, "value"));
        }
        return values;
    }

    static String text(Map<String, String> row, String name) {
        return row.getOrDefault(name, "");
    }

    /** 0 if there is none. */
    static long number(Map<String, String> row, String name) {
        String text = text(row, name);
        return text.isEmpty() ? 0 : Long.parseUnsignedLong(text);
    }
}
