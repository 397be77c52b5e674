package io.bucketpool.jdbc.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For MariaDB and MySQL. The protocol's reset clears a session and gives every variable the server's global value, but leaves
 * the database and the role. So those two, and the variables that the login had set, are then put back.
 */
final class MySqlReset implements Reset {
    /** What the drivers, the handshake, an account's limits or the pool's settings can set, and what {@link Deferral} relies on. */
    private static final List<String> OF_ANY_LOGIN = List.of(
            "auto_increment_increment",
            "autocommit",
            "character_set_client",
            "character_set_results",
            "collation_connection",
            "completion_type",
            "max_statement_time",
            "session_track_schema",
            "session_track_state_change",
            "session_track_system_variables",
            "sql_mode",
            "time_zone",
            "transaction_isolation",
            "transaction_read_only",
            "tx_isolation",
            "tx_read_only",
            "wait_timeout");

    private static final Pattern ASSIGNED = Pattern.compile("(\\w+)`?\\s*:?=");
    private static final Pattern SETS_SYSTEM_VARIABLES = Pattern.compile("(?is)\\s*+(?:SET\\b(?:[^@]|@@)*+)?");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(?:\\.\\d+)?");

    /** A server runs only the comments that are meant for its kind and version. */
    private static final String PLACE = "SELECT @@global.init_connect, DATABASE()"
            + " /*!80000 , CURRENT_ROLE() */ /*M!100005 , CONCAT('`', REPLACE(CURRENT_ROLE(), '`', '``'), '`') */, NULL";

    private static final String RELEASE_LOCKS =
            "SELECT 0 /*!50705 + RELEASE_ALL_LOCKS() */ /*M!100502 + RELEASE_ALL_LOCKS() */";

    private final Connection connection;
    private final Step<SQLException> reset;
    private final Place home;
    private final String setVariables;

    /** @param role as SET ROLE takes it */
    private record Place(String initConnect, @Nullable String database, String role) {}

    private MySqlReset(Connection connection, Step<SQLException> reset, Place home, String setVariables) {
        this.connection = connection;
        this.reset = reset;
        this.home = home;
        this.setVariables = setVariables;
    }

    /** @param own the driver's connection, behind any wrappers */
    static Reset of(Connection connection, Connection own) throws SQLException, ReflectiveOperationException {
        Optional<MySqlDriver> driver = MySqlDriver.of(own);
        if (driver.isEmpty()) {
            return IMPOSSIBLE;
        }
        Place home = place(connection);
        String loginSql = driver.get().loginSql() + ";" + home.initConnect();
        // What else a login may have made, such as a user's variable or a temporary table, cannot be read back.
        return Arrays.stream(loginSql.split(";")).allMatch(SETS_SYSTEM_VARIABLES.asMatchPredicate())
                ? new MySqlReset(connection, driver.get().reset(), home, setVariables(connection, loginSql))
                : IMPOSSIBLE;
    }

    @Override
    public boolean run(boolean cacheIsOutdated) throws SQLException {
        reset.run();
        Queries.execute(connection, setVariables);
        Place now = place(connection);
        if (!now.role().equals(home.role())) {
            Queries.execute(connection, "SET ROLE " + home.role());
        }
        if (Objects.equals(now.database(), home.database())) {
            return true;
        }
        // No statement returns a session to having no database.
        if (home.database() == null) {
            return false;
        }
        Queries.execute(connection, "USE `" + home.database().replace("`", "``") + "`");
        return true;
    }

    @Override
    public boolean rollsBack() {
        return true;
    }

    @Override
    public boolean holdsLock() throws SQLException {
        return !"0".equals(Queries.query(connection, RELEASE_LOCKS));
    }

    private static Place place(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(PLACE)) {
            row.next();
            return new Place(
                    Objects.toString(row.getString(1), ""),
                    row.getString(2),
                    Objects.toString(row.getString(3), "NONE"));
        }
    }

    /** The statement that gives the login's variables their present values. */
    private static String setVariables(Connection connection, String loginSql) throws SQLException {
        String names = Stream.concat(
                        OF_ANY_LOGIN.stream(),
                        ASSIGNED.matcher(loginSql).results().map(found -> found.group(1)))
                .collect(joining("', '", "('", "')"));
        // Tracking goes first, so that the driver hears of the rest. A collation follows its character set, or is lost.
        Map<String, String> values =
                new TreeMap<>(Comparator.comparing((String name) -> !name.startsWith("session_track"))
                        .thenComparing(Comparator.naturalOrder()));
        try (Statement statement = connection.createStatement()) {
            statement.setMaxRows(0);
            ResultSet rows = statement.executeQuery("SHOW SESSION VARIABLES WHERE Variable_name IN " + names);
            while (rows.next()) {
                values.put(rows.getString(1), Objects.toString(rows.getString(2), ""));
            }
        }
        return values.entrySet().stream()
                .map(entry -> "@@session." + entry.getKey() + " = " + literal(entry.getKey(), entry.getValue()))
                .collect(joining(", ", "SET ", ""));
    }

    /** Text is given in hex, which no character set or quoting mode can misread. */
    private static String literal(String name, String value) {
        if (value.isEmpty() && name.equals("character_set_results")) {
            return "NULL";
        }
        return NUMBER.matcher(value).matches()
                ? value
                : "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
    }
}
