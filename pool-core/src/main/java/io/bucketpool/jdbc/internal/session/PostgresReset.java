package io.bucketpool.jdbc.internal.session;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Does what DISCARD ALL does in one round trip, but keeps the statements that the driver has cached, and their plans. */
final class PostgresReset implements Reset {
    /** What the driver, a proxy or the pool has SET. RESET ALL returns only to what the login itself asked for. */
    private static final String SETTINGS = "SELECT name, pg_catalog.current_setting(name) FROM pg_catalog.pg_settings"
            + " WHERE source = 'session'"
            + " AND name NOT IN ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')";

    /** The settings go first, so that a borrower's timeout does not end the rest. */
    private static final String RESET =
            "RESET ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ROLE; CLOSE ALL; UNLISTEN *;"
                    + " DISCARD SEQUENCES; DISCARD TEMP;"
                    + " SELECT EXISTS (SELECT FROM pg_catalog.pg_prepared_statements WHERE from_sql),"
                    + " pg_catalog.pg_advisory_unlock_all(), pg_catalog.setseed(?)";

    private static final String HOLDS_LOCK =
            "SELECT 1 FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()";

    private static final String SHOW_PATH = "SHOW search_path";

    private final Connection connection;
    private final List<String> namesAndValues = new ArrayList<>();
    private final String sql;
    private final Object executor;
    private final Method takeNotifications;
    private @Nullable String searchPath;

    PostgresReset(Connection connection) throws SQLException, ReflectiveOperationException {
        this.connection = connection;
        Object own = connection.unwrap(DriverMethods.type(connection, DriverMethods.POSTGRESQL_CONNECTION));
        executor = DriverMethods.get(own, "getQueryExecutor");
        takeNotifications = executor.getClass().getMethod("getNotifications");
        try (Statement statement = connection.createStatement();
                ResultSet settings = statement.executeQuery(SETTINGS)) {
            while (settings.next()) {
                namesAndValues.addAll(List.of(settings.getString(1), settings.getString(2)));
            }
        }
        sql = RESET + ", pg_catalog.set_config(?, ?, false)".repeat(namesAndValues.size() / 2);
    }

    @Override
    public void noteSetUp() throws SQLException {
        searchPath = Queries.query(connection, SHOW_PATH);
    }

    @Override
    public boolean restoresSettings() {
        return true;
    }

    @Override
    public boolean run(boolean cacheIsOutdated) throws SQLException {
        return reset(false, cacheIsOutdated);
    }

    /** Another search path may have given the names in the driver's cached statements another meaning. */
    @Override
    public boolean runAfterUnwrap(boolean cacheIsOutdated) throws SQLException {
        return reset(true, cacheIsOutdated);
    }

    private boolean reset(boolean checksPath, boolean cacheIsOutdated) throws SQLException {
        if (resetAndJudgeCache(checksPath) || cacheIsOutdated) {
            // The driver sees this, and prepares its own again.
            Queries.execute(connection, "DEALLOCATE ALL");
        }
        // The driver keeps those that arrived before UNLISTEN.
        DriverMethods.call(takeNotifications, executor);
        return true;
    }

    @Override
    public boolean holdsLock() throws SQLException {
        return Queries.query(connection, HOLDS_LOCK) != null;
    }

    /** Returns whether the session's prepared statements must go. */
    private boolean resetAndJudgeCache(boolean checksPath) throws SQLException {
        try (PreparedStatement reset = connection.prepareStatement(checksPath ? SHOW_PATH + "; " + sql : sql)) {
            reset.setDouble(1, ThreadLocalRandom.current().nextDouble(-1, 1));
            for (int i = 0; i < namesAndValues.size(); i++) {
                reset.setString(i + 2, namesAndValues.get(i));
            }
            boolean atRows = reset.execute();
            boolean moved = false;
            if (checksPath) {
                ResultSet path = reset.getResultSet();
                moved = !path.next() || !path.getString(1).equals(searchPath);
                atRows = reset.getMoreResults();
            }
            while (!atRows && reset.getUpdateCount() >= 0) {
                atRows = reset.getMoreResults();
            }
            ResultSet row = reset.getResultSet();
            return moved || (row.next() && row.getBoolean(1));
        }
    }
}
