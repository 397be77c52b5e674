package io.bucketpool.jdbc.internal;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.jdbc.internal.connect.DriverConnection;
import io.bucketpool.jdbc.internal.connect.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.LockSql;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** A fleet's locks, on a control connection. */
final class JdbcLocks implements Locks {
    /** A database takes a longer list badly. */
    private static final int MOST_IN_A_QUERY = 200;

    private static final int PROXY_TRIALS = 3;
    private static final long END_WAIT_MILLIS = 50;

    private final Connection connection;
    private final Secrets secrets;
    private final LockSql sql;
    private final int key;
    private final long session;

    /**
     * A pool's fleet, and a lock that no other pool would choose. By that the pool knows a control session of its own that
     * has outlived its connection, as after a silent network, and would keep its permits for hours.
     */
    record Badge(int fleet, int key, int number) {
        static Badge inFleet(String name) {
            Random random = new SecureRandom();
            return new Badge(LockSql.keyOf(name), random.nextInt(Integer.MAX_VALUE), random.nextInt(Integer.MAX_VALUE));
        }
    }

    /** @param another opens a second connection to the same node */
    JdbcLocks(Connection connection, Badge badge, Secrets secrets, Callable<DriverConnection> another)
            throws Exception {
        Dialect dialect = Dialect.of(connection);
        String id = dialect.remoteId(connection);
        this.connection = connection;
        this.secrets = secrets;
        this.key = badge.fleet();
        this.sql = dialect.locks()
                .filter(known -> !id.isEmpty())
                .orElseThrow(() -> refusal("this database has no session locks"));
        this.session = Long.parseLong(id);
        if (id.equals(dialect.idAtLogin(connection))) {
            endPredecessor(badge);
        } else {
            requireOwnSession(dialect, id, another);
        }
    }

    @Override
    public long session() {
        return session;
    }

    @Override
    public long[] holders(int count) throws SQLException {
        long[] holders = new long[count];
        query(sql.holders(key, 0, count), row -> holders[row.getInt(1)] = row.getLong(2));
        return holders;
    }

    @Override
    public List<Integer> take(List<Integer> numbers) throws SQLException {
        return inBatches(numbers, batch -> sql.take(key, batch));
    }

    @Override
    public void release(List<Integer> numbers) throws SQLException {
        inBatches(numbers, batch -> sql.release(key, batch));
    }

    /** Never through a proxy, where an id may stand for a session that is now someone else's. */
    private void endPredecessor(Badge badge) throws SQLException, InterruptedException {
        List<Long> earlier = new ArrayList<>();
        query(sql.holders(badge.key(), badge.number(), 1), row -> earlier.add(row.getLong(2)));
        for (long stale : earlier) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql.end(stale));
            } catch (SQLException goneOrAnothers) {
                // If it lives on, the pool waits for its permits like any other member.
            }
            Thread.sleep(END_WAIT_MILLIS);
        }
        inBatches(List.of(badge.number()), batch -> sql.take(badge.key(), batch));
    }

    /** A proxy that pools transactions gives two clients the same session in turn, or one client different ones. */
    private void requireOwnSession(Dialect dialect, String id, Callable<DriverConnection> another) throws Exception {
        try (DriverConnection second = another.call()) {
            second.connection().setNetworkTimeout(Runnable::run, (int) Control.PATIENCE.toMillis());
            for (int trial = 0; trial < PROXY_TRIALS; trial++) {
                if (id.equals(dialect.remoteId(second.connection())) || !id.equals(dialect.remoteId(connection))) {
                    throw refusal(
                            "a proxy shares the database's sessions among its clients, as PgBouncer does unless its pool_mode is session");
                }
            }
        }
    }

    /** Returns the numbers for which the query says yes. */
    private List<Integer> inBatches(List<Integer> numbers, Function<List<Integer>, String> query) throws SQLException {
        List<Integer> done = new ArrayList<>();
        for (int first = 0; first < numbers.size(); first += MOST_IN_A_QUERY) {
            query(query.apply(numbers.subList(first, Math.min(first + MOST_IN_A_QUERY, numbers.size()))), row -> {
                if (row.getBoolean(2)) {
                    done.add(row.getInt(1));
                }
            });
        }
        return done;
    }

    private void query(String text, Action<ResultSet, SQLException> eachRow) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(text)) {
            while (rows.next()) {
                eachRow.on(rows);
            }
        } catch (SQLException e) {
            throw secrets.scrub(e);
        }
    }

    private static SQLException refusal(String reason) {
        return new SQLFeatureNotSupportedException("sharedLimit is refused: " + reason);
    }
}
