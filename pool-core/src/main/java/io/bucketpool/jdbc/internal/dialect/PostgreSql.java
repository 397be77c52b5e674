package io.bucketpool.jdbc.internal.dialect;

import static java.util.Objects.requireNonNull;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** The default rollback suits it: switching autocommit, and rolling back nothing, cost no round trip. */
final class PostgreSql extends Dialect {
    /** The database was dropped, or the session outlasted one of the server's timeouts. */
    private static final Set<String> FATAL = Set.of("57P04", "57P05", "25P03", "25P04");

    private static final int USUAL_CONNECT_SECONDS = 10;
    private static final int USUAL_CACHE = 256;

    PostgreSql() {
        super(
                new Marks("PostgreSQL", "postgresql", DriverMethods.POSTGRESQL_CONNECTION),
                "SELECT pg_backend_pid()",
                Syntax.POSTGRESQL,
                Protocol.POSTGRESQL,
                TransactionRules.POSTGRESQL,
                Quirk.PLAIN_TRANSACTIONS,
                Quirk.ROWS_IN_MEMORY,
                Quirk.AUTOCOMMIT_IS_LOCAL,
                Quirk.ISOLATION_FOLLOWS_SERVER,
                Quirk.NEVER_LOCKS_ACCOUNTS,
                Quirk.ARRAYS_IN_MEMORY);
    }

    /** Only the socket timeout covers the replies of a login. {@code loginTimeout} would move the wait to another thread. */
    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        // The AWS wrapper takes both in milliseconds, and gives the driver the whole seconds of that.
        int unit = url.contains(":aws-wrapper:") ? 1_000 : 1;
        return Map.of(
                "socketTimeout",
                Integer.toString(seconds * unit),
                "connectTimeout",
                Integer.toString(Math.min(seconds, USUAL_CONNECT_SECONDS) * unit));
    }

    @Override
    public Map<String, String> statementCache(int size) {
        return Map.of("preparedStatementCacheQueries", Integer.toString(Math.max(size, USUAL_CACHE)));
    }

    @Override
    public boolean isFatal(SQLException error) {
        return hasFatalState(error) || FATAL.contains(Errors.state(error));
    }

    /**
     * While a COPY is unfinished, every other call waits for it, and not even an abort ends that wait. Only an
     * interrupt does, so this asks on a thread that is interrupted already. A platform thread's socket ignores
     * that.
     */
    @Override
    public boolean isBlocked(Connection connection, Duration limit) {
        return !isSurelyFree(own(connection))
                && !TimedCall.succeeds(limit, () -> {
                    Thread.currentThread().interrupt();
                    return connection.isValid(0);
                });
    }

    /** Whether the driver has no COPY open and no thread waiting on the network, which takes no round trip to see. */
    private static boolean isSurelyFree(Connection own) {
        try {
            Object executor = DriverMethods.get(own, "getQueryExecutor");
            Lock lock = (Lock) requireNonNull(DriverMethods.field(executor, "lock"));
            if (!lock.tryLock()) {
                return false;
            }
            try {
                return DriverMethods.field(executor, "lockedFor") == null;
            } finally {
                lock.unlock();
            }
        } catch (ReflectiveOperationException | RuntimeException anotherVersion) {
            return false;
        }
    }

    /** The driver always sets it. It reads back as none until the schema exists, which a migration may yet see to. */
    @Override
    public boolean isInSchema(Connection connection, String schema) {
        return true;
    }

    /** {@code setSchema} replaces the whole search path, of which {@code getSchema} shows one entry. */
    @Override
    public @Nullable String readSchema(Connection connection) throws SQLException {
        return Queries.query(connection, "SHOW search_path");
    }

    /** Only at a SET does the driver drop the statements that it has cached for the other schema's tables. */
    @Override
    public void writeSchema(Connection connection, @Nullable String path) throws SQLException {
        try (PreparedStatement set =
                connection.prepareStatement("SET search_path TO DEFAULT; SELECT set_config('search_path', ?, false)")) {
            set.setString(1, path);
            set.execute();
        }
    }

    @Override
    public String idAtLogin(Connection connection) {
        return DriverMethods.text(own(connection), "getBackendPID");
    }
}
