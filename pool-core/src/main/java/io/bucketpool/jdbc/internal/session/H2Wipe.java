package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * H2 has no reset, but it lists a session's state as the commands that would rebuild it. A local temporary table is left
 * to the end of the session, since DROP TABLE would take a permanent one of the same name first. Global ones are not listed.
 */
final class H2Wipe implements Wipe {
    /** The session's own among those that H2 lists with the database's. */
    private static final Set<String> SETTINGS =
            Set.of("QUERY_TIMEOUT", "NON_KEYWORDS", "VARIABLE_BINARY", "TRUNCATE_LARGE_LENGTH");

    private final Connection connection;
    private final Map<String, String> original;
    private final int isolation;

    H2Wipe(Connection connection) throws SQLException {
        this.connection = connection;
        original = state();
        isolation = connection.getTransactionIsolation();
    }

    @Override
    public boolean run(boolean cacheIsOutdated) throws SQLException {
        Map<String, String> now = state();
        Set<String> keys = new TreeSet<>(original.keySet());
        keys.addAll(now.keySet());
        keys.removeIf(key -> Objects.equals(now.get(key), original.get(key)));
        if (keys.stream().anyMatch(key -> undo(key).isEmpty())) {
            return false;
        }
        for (String key : keys) {
            Dialect.execute(connection, undo(key));
        }
        if (connection.getTransactionIsolation() != isolation) {
            connection.setTransactionIsolation(isolation);
        }
        Dialect.execute(connection, "CALL RAND(" + ThreadLocalRandom.current().nextInt() + ")");
        return true;
    }

    /** An empty string if no command will do. */
    private String undo(String key) {
        if (key.startsWith("@") && !original.containsKey(key)) {
            return "SET @\"" + key.substring(1).replace("\"", "\"\"") + "\" = NULL";
        }
        return key.startsWith("TABLE ") ? "" : original.getOrDefault(key, "");
    }

    private Map<String, String> state() throws SQLException {
        Map<String, String> commands = new HashMap<>(Map.of(
                "TIME ZONE", "SET TIME ZONE LOCAL",
                "NON_KEYWORDS", "SET NON_KEYWORDS",
                "LOCK_TIMEOUT", "SET LOCK_TIMEOUT " + Dialect.query(connection, "CALL LOCK_TIMEOUT()")));
        try (Statement statement = connection.createStatement()) {
            ResultSet rows = statement.executeQuery("SELECT * FROM INFORMATION_SCHEMA.SESSION_STATE");
            while (rows.next()) {
                commands.put(rows.getString(1), rows.getString(2));
            }
            rows = statement.executeQuery("SELECT * FROM INFORMATION_SCHEMA.SETTINGS");
            while (rows.next()) {
                if (SETTINGS.contains(rows.getString(1))) {
                    commands.put(rows.getString(1), "SET " + rows.getString(1) + " " + rows.getString(2));
                }
            }
        }
        return commands;
    }
}
