package io.bucketpool.jdbc.internal.fleet;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.session.Proxies;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** A fleet's locks, on a control connection. */
public final class JdbcLocks implements Locks {
    /** A database takes a longer list badly. */
    private static final int MOST_IN_A_QUERY = 200;

    private static final long END_WAIT_MILLIS = 25;
    private static final int END_TRIES = 20;

    private final Connection connection;
    private final Secrets secrets;
    private final LockSql sql;
    private final int key;
    private final long session;
    private final Badge badge;

    /** Whether the connection has the id that the database knows it by, which through a proxy it has not. */
    private final boolean direct;

    /**
     * A pool's fleet, and a lock that no other pool would choose. By that the pool knows a control session of its own that
     * has outlived its connection, as after a silent network, and would keep its permits for hours.
     */
    public record Badge(int fleet, int key, int number) {
        public static Badge ofFleet(int fleet) {
            Random random = ThreadLocalRandom.current();
            return new Badge(fleet, random.nextInt(Integer.MAX_VALUE), random.nextInt(Integer.MAX_VALUE));
        }

        /** Two nodes may be one server, where the session for one must not end that for the other. */
        public Badge at(int node) {
            return new Badge(fleet, key, number ^ node);
        }
    }

    /** @param another opens a second connection to the same node */
    public JdbcLocks(Connection connection, Badge badge, Secrets secrets, Callable<DriverConnection> another)
            throws Exception {
        Dialect dialect = Dialect.of(connection);
        String id = dialect.remoteId(connection);
        this.connection = connection;
        this.secrets = secrets;
        this.key = badge.fleet();
        this.sql = dialect.locks()
                .filter(known -> !id.isEmpty())
                .orElseThrow(() -> refusal("this database has no session locks"));
        if (Proxies.sharesSessions(connection, dialect, another)) {
            throw refusal(
                    "a proxy shares the database's sessions among its clients, as PgBouncer does unless its pool_mode is session");
        }
        this.session = sessionByLock();
        this.badge = badge;
        this.direct = Long.toString(session).equals(dialect.idAtLogin(connection));
        DeadHosts.endControlSession(connection, dialect, direct);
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
    public List<Integer> heldByOthers(List<Integer> numbers) throws SQLException {
        List<Integer> held = new ArrayList<>();
        inBatches(numbers, batch -> sql.heldByOthers(key, batch), row -> {
            if (row.getLong(3) != session) {
                throw new SQLException("The driver or a proxy has replaced the session that held the permits");
            }
            if (row.getBoolean(2)) {
                held.add(row.getInt(1));
            }
        });
        return held;
    }

    @Override
    public List<Integer> take(List<Integer> numbers) throws SQLException {
        return inBatches(numbers, batch -> sql.take(key, batch));
    }

    @Override
    public void release(List<Integer> numbers) throws SQLException {
        inBatches(numbers, batch -> sql.release(key, batch));
    }

    /** Never through a proxy, where an id may stand for someone else's session. */
    @Override
    public void supersede() throws SQLException, InterruptedException {
        if (!direct || take(badge)) {
            return;
        }
        OptionalLong stale = holder(badge);
        if (stale.isPresent()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql.end(stale.getAsLong()));
            } catch (SQLException goneOrAnothers) {
                // If it lives on, the pool waits for its permits like any other member.
            }
        }
        for (int tries = 1; !take(badge) && tries < END_TRIES; tries++) {
            Thread.sleep(END_WAIT_MILLIS);
        }
    }

    @Override
    public void giveWay() throws SQLException {
        if (direct) {
            release(badge);
        }
    }

    /** Some proxies answer a query for the session's id by themselves, and some databases only pretend to lock. */
    private long sessionByLock() throws SQLException {
        Badge trial = Badge.ofFleet(key);
        take(trial);
        OptionalLong holder = holder(trial);
        release(trial);
        return holder.orElseThrow(() -> refusal("the database does not show the locks that it grants"));
    }

    private void release(Badge badge) throws SQLException {
        inBatches(List.of(badge.number()), batch -> sql.release(badge.key(), batch));
    }

    private boolean take(Badge badge) throws SQLException {
        return !inBatches(List.of(badge.number()), batch -> sql.take(badge.key(), batch))
                .isEmpty();
    }

    private OptionalLong holder(Badge badge) throws SQLException {
        List<Long> found = new ArrayList<>();
        query(sql.holders(badge.key(), badge.number(), 1), row -> found.add(row.getLong(2)));
        return found.stream().mapToLong(id -> id).filter(id -> id != 0).findAny();
    }

    /** Returns the numbers for which the query says yes. */
    private List<Integer> inBatches(List<Integer> numbers, Function<List<Integer>, String> query) throws SQLException {
        List<Integer> done = new ArrayList<>();
        inBatches(numbers, query, row -> {
            if (row.getBoolean(2)) {
                done.add(row.getInt(1));
            }
        });
        return done;
    }

    private void inBatches(
            List<Integer> numbers, Function<List<Integer>, String> query, Action<ResultSet, SQLException> eachRow)
            throws SQLException {
        for (int first = 0; first < numbers.size(); first += MOST_IN_A_QUERY) {
            query(query.apply(numbers.subList(first, Math.min(first + MOST_IN_A_QUERY, numbers.size()))), eachRow);
        }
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
