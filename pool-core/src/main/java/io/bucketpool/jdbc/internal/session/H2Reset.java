package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * H2 has no reset, but it lists a session's state as the commands that would rebuild it. A local temporary table is left
 * to the end of the session, since DROP TABLE would take a permanent one of the same name first. Global ones are not listed.
 */
final class H2Reset implements Reset {
    /** The session's own among those that H2 lists with the database's. */
    private static final Set<String> SETTINGS =
            Set.of("QUERY_TIMEOUT", "NON_KEYWORDS", "VARIABLE_BINARY", "TRUNCATE_LARGE_LENGTH");

    /** The fields of an embedded session that no query shows. Only the text of a statement tells of them over TCP. */
    private static final List<String> UNLISTED = List.of("procedures", "throttleMs", "lazyQueryExecution");

    private final Connection connection;
    private final Object session;
    private final List<Field> unlisted = new ArrayList<>();
    private final Map<String, String> original;
    private final int isolation;

    H2Reset(Connection connection) throws SQLException, ReflectiveOperationException {
        this.connection = connection;
        session = DriverMethods.get(
                connection.unwrap(DriverMethods.type(connection, "org.h2.jdbc.JdbcConnection")), "getSession");
        for (Field field : session.getClass().getDeclaredFields()) {
            if (UNLISTED.contains(field.getName()) && field.trySetAccessible()) {
                unlisted.add(field);
            }
        }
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
            Queries.execute(connection, undo(key));
        }
        if (connection.getTransactionIsolation() != isolation) {
            connection.setTransactionIsolation(isolation);
        }
        Queries.execute(connection, "CALL RAND(" + ThreadLocalRandom.current().nextInt() + ")");
        return true;
    }

    @Override
    public boolean isThorough() {
        return unlisted.size() == UNLISTED.size();
    }

    /** An empty string if no command will do. */
    private String undo(String key) {
        if (key.startsWith("@") && !original.containsKey(key)) {
            return "SET @\"" + key.substring(1).replace("\"", "\"\"") + "\" = NULL";
        }
        return key.startsWith("TABLE ") || UNLISTED.contains(key) ? "" : original.getOrDefault(key, "");
    }

    private Map<String, String> state() throws SQLException {
        Map<String, String> commands = new HashMap<>(Map.of(
                "TIME ZONE", "SET TIME ZONE LOCAL",
                "NON_KEYWORDS", "SET NON_KEYWORDS",
                "LOCK_TIMEOUT", "SET LOCK_TIMEOUT " + Queries.query(connection, "CALL LOCK_TIMEOUT()")));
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
        try {
            for (Field field : unlisted) {
                commands.put(field.getName(), String.valueOf(field.get(session)));
            }
        } catch (IllegalAccessException e) {
            throw new SQLException(e);
        }
        return commands;
    }
}
