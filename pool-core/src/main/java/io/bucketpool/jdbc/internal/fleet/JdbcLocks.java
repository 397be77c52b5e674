package io.bucketpool.jdbc.internal.fleet;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.credentials.Secrets;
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
import java.util.concurrent.Callable;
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
    private final SessionMarker marker;

    /** Whether the connection has the id that the database knows it by, which through a proxy it has not. */
    private final boolean direct;

    /** @param another opens a second connection to the same node */
    public JdbcLocks(DriverConnection link, SessionMarker marker, Secrets secrets, Callable<DriverConnection> another)
            throws Exception {
        String id = link.remoteId();
        this.connection = link.connection();
        this.secrets = secrets;
        this.key = marker.fleet();
        this.sql = LockSql.of(link.dialect())
                .filter(known -> !id.isEmpty())
                .orElseThrow(() -> refusal("this database has no session locks"));
        if (Proxies.sharesSessions(link, id, another)) {
            throw refusal(
                    "a proxy shares the database's sessions among its clients, as PgBouncer does unless its pool_mode is session");
        }
        this.session = sessionByLock();
        this.marker = marker;
        this.direct = Long.toString(session).equals(link.dialect().idAtLogin(connection));
        DeadHosts.endControlSession(link, direct);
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
        if (!direct || take(marker)) {
            return;
        }
        OptionalLong stale = holder(marker);
        if (stale.isPresent()) {
            try {
                Queries.execute(connection, sql.end(stale.getAsLong()));
            } catch (SQLException goneOrAnothers) {
                // If it lives on, the pool waits for its permits like any other member.
            }
        }
        for (int tries = 1; !take(marker) && tries < END_TRIES; tries++) {
            Thread.sleep(END_WAIT_MILLIS);
        }
    }

    @Override
    public void giveWay() throws SQLException {
        if (direct) {
            release(marker);
        }
    }

    /** Some proxies answer a query for the session's id by themselves, and some databases only pretend to lock. */
    private long sessionByLock() throws SQLException {
        SessionMarker trial = SessionMarker.ofFleet(key);
        take(trial);
        OptionalLong holder = holder(trial);
        release(trial);
        return holder.orElseThrow(() -> refusal("the database does not show the locks that it grants"));
    }

    private void release(SessionMarker marker) throws SQLException {
        inBatches(List.of(marker.number()), batch -> sql.release(marker.key(), batch));
    }

    private boolean take(SessionMarker marker) throws SQLException {
        return !inBatches(List.of(marker.number()), batch -> sql.take(marker.key(), batch))
                .isEmpty();
    }

    private OptionalLong holder(SessionMarker marker) throws SQLException {
        List<Long> found = new ArrayList<>();
        query(sql.holders(marker.key(), marker.number(), 1), row -> found.add(row.getLong(2)));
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
