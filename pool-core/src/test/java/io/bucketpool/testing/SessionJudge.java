package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.testing.jdbc.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractIntegerAssert;

/**
 * Lists a database's sessions as often as it can, and remembers what it saw when there were most.
 *
 * <p>It counts what a shared limit promises. The connections for lending keep the limit at all times. A pool's own come on top: one
 * for each member, and more while a member's login is slow. A session is over when its client has closed it, however long
 * a busy database takes to notice. Only Linux shows that, so elsewhere it counts for as long as it is listed.
 */
public final class SessionJudge implements AutoCloseable {
    private static final String OF_POSTGRES = """
            SELECT client_port, application_name LIKE 'lent%',
                concat_ws(', ', pid, application_name, 'began ' || backend_start::time, state, left(query, 60))
            FROM pg_stat_activity WHERE backend_type = 'client backend' AND datname = ? ORDER BY backend_start""";

    private static final String OF_MYSQL = """
            SELECT SUBSTRING_INDEX(host, ':', -1), IS_USED_LOCK(CONCAT('lent', id)) IS NOT NULL,
                CONCAT_WS(', ', id, CONCAT(command, ' for ', time, ' s'), LEFT(info, 60))
            FROM information_schema.processlist WHERE db = ? ORDER BY id""";

    private static final List<Path> SOCKET_TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final String ESTABLISHED = "01";

    private final DatabaseServer server;
    private final String database;
    private final Thread test = Thread.currentThread();
    private final Future<Void> watching;

    // Guarded by this.
    private Peak lent = Peak.NONE;
    private Peak inAll = Peak.NONE;

    private record Session(int clientPort, boolean lent, String details) {}

    private record Peak(int count, String seen) {
        static final Peak NONE = new Peak(0, "no session");
    }

    public SessionJudge(DatabaseServer server, String database) {
        this.server = server;
        this.database = database;
        this.watching = Pools.inBackground(this::watch);
    }

    /** The {@code connectSql} by which a connection for lending is known. On PostgreSQL, its name may go on after "lent". */
    public String connectSql() {
        return server instanceof Postgres
                ? "SET application_name = lent"
                : "DO GET_LOCK(CONCAT('lent', CONNECTION_ID()), 0)";
    }

    /** Waits for this many sessions, and counts {@link #assertMostInAll} from there. Every member must have joined by now. */
    public void settleAt(int sessions) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(server.sessionIds(database)).hasSize(sessions));
        synchronized (this) {
            inAll = Peak.NONE;
        }
    }

    /** The most connections for lending that were ever open at once. */
    public synchronized AbstractIntegerAssert<?> assertMostLent() throws Exception {
        lookOnceMore();
        return assertThat(lent.count()).as("the most for lending, %s", lent.seen());
    }

    /** The most sessions of any kind since {@link #settleAt}. */
    public synchronized AbstractIntegerAssert<?> assertMostInAll() throws Exception {
        lookOnceMore();
        return assertThat(inAll.count()).as("the most in all, %s", inAll.seen());
    }

    @Override
    public void close() {
        watching.cancel(true);
    }

    private Void watch() throws IOException, InterruptedException {
        while (true) {
            try (Connection admin = server.admin()) {
                while (true) {
                    look(admin);
                    Thread.sleep(5);
                }
            } catch (SQLException restarting) {
                Thread.sleep(20);
            }
        }
    }

    /** The watcher may be behind, or have failed. */
    private void lookOnceMore() throws SQLException, IOException, InterruptedException, ExecutionException {
        if (watching.isDone()) {
            watching.get();
        }
        try (Connection admin = server.admin()) {
            look(admin);
        }
    }

    /** A database does not list its sessions in one instant. Those that are still open afterwards were all open together. */
    private synchronized void look(Connection admin) throws SQLException, IOException {
        List<Session> listed = list(admin);
        if (listed.size() <= inAll.count() && lentOf(listed) <= lent.count()) {
            return;
        }
        List<Session> open = stillOpen(listed);
        String seen = describe(listed, open);
        inAll = open.size() > inAll.count() ? new Peak(open.size(), seen) : inAll;
        lent = lentOf(open) > lent.count() ? new Peak(lentOf(open), seen) : lent;
    }

    private List<Session> list(Connection admin) throws SQLException {
        try (PreparedStatement query = admin.prepareStatement(server instanceof Postgres ? OF_POSTGRES : OF_MYSQL)) {
            query.setString(1, database);
            List<Session> sessions = new ArrayList<>();
            for (ResultSet rows = query.executeQuery(); rows.next(); ) {
                sessions.add(new Session(rows.getInt(1), rows.getBoolean(2), rows.getString(3)));
            }
            return sessions;
        }
    }

    /** A line of a table has a number, the two addresses with their ports in hexadecimal, and the state. */
    private List<Session> stillOpen(List<Session> listed) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path table : SOCKET_TABLES) {
            lines.addAll(Files.exists(table) ? Files.readAllLines(table) : List.of());
        }
        String toServer = ":%04X".formatted(server.port());
        Set<Integer> ports = lines.stream()
                .map(line -> line.strip().split(" +"))
                .filter(socket -> socket[2].endsWith(toServer) && socket[3].equals(ESTABLISHED))
                .map(socket -> Integer.parseInt(socket[1].substring(socket[1].indexOf(':') + 1), 16))
                .collect(toSet());
        return listed.stream()
                .filter(session -> lines.isEmpty() || ports.contains(session.clientPort()))
                .toList();
    }

    private String describe(List<Session> listed, List<Session> open) {
        String phase = Stream.of(test.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("io.bucketpool."))
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .collect(joining(" in "));
        return listed.stream()
                .map(session -> (session.lent() ? "lent: " : "own, or still logging in: ")
                        + session.details()
                        + (open.contains(session) ? "" : " (closed by its client)"))
                .collect(joining("\n  ", "seen at " + LocalTime.now() + " during " + phase + "\n  ", "\n"));
    }

    private static int lentOf(List<Session> sessions) {
        return (int) sessions.stream().filter(Session::lent).count();
    }
}
