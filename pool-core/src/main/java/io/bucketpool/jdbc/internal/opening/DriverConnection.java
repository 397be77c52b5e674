package io.bucketpool.jdbc.internal.opening;

import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.credentials.Account;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import java.net.Socket;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What one connect produced. It keeps the driver's classes loadable until it is closed, even after its pool. */
public final class DriverConnection implements AutoCloseable {
    /** How long the driver has to abort before its sockets are closed under it. MariaDB's needs the network for that. */
    private static final Duration ABORT_WAIT = Duration.ofSeconds(2);

    private static final Duration ABORT_WAIT_IN_SILENCE = Duration.ofMillis(200);

    /** A short borrow timeout must not keep the pool from ever connecting to a database whose logins are slow. */
    private static final Duration LEAST_SILENCE_LIMIT = Duration.ofSeconds(5);

    private final Connection connection;
    private final @Nullable XAConnection xaConnection;
    private final Origin origin;
    private final Dialect dialect;
    private final Protocol protocol;
    private final Sockets sockets;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable ServerSession serverSession;
    private volatile NodeReport reached = NodeReport.NO_ROLE;
    private volatile @Nullable DirectCall directCall;
    private volatile @Nullable Callable<DriverConnection> another;

    /** How a connection came about, and what its end is owed. */
    record Origin(Account account, Credentials who, LongSupplier clock, Step<SQLException> close) {}

    /**
     * A session, as its server knows it.
     *
     * @param socket a driver that has reconnected by itself has another, and then another session
     */
    public record ServerSession(String server, long session, Socket socket) {}

    /** A call to the driver that passes no handle, as a server's commit does. The time is the pool's. */
    public record DirectCall(Thread thread, long since) {}

    DriverConnection(Connection connection, @Nullable XAConnection xaConnection, Origin origin) throws SQLException {
        this.connection = connection;
        this.xaConnection = xaConnection;
        this.origin = origin;
        this.dialect = Dialects.of(connection);
        this.protocol = dialect.protocol;
        this.sockets = new Sockets(connection, protocol);
    }

    /** How long the database may be silent in a call of the pool's own. */
    public static Duration silenceLimit(Duration connectTimeout) {
        return connectTimeout.compareTo(LEAST_SILENCE_LIMIT) > 0 ? connectTimeout : LEAST_SILENCE_LIMIT;
    }

    public Connection connection() {
        return connection;
    }

    /** Null if it is only in the URL. */
    public @Nullable String user() {
        return origin.who().user();
    }

    public Dialect dialect() {
        return dialect;
    }

    public XAResource xaResource() throws SQLException {
        if (xaConnection == null) {
            throw new SQLFeatureNotSupportedException("The pool has no xaDataSourceClass");
        }
        return xaConnection.getXAResource();
    }

    /** Null unless it is known to have exactly one. Never blocks. */
    public @Nullable Socket socket() {
        List<Socket> found = sockets.find();
        return found.size() == 1 ? found.get(0) : null;
    }

    /** For a connection of the pool's own: makes each call give up after this much silence. */
    public void limitSilence(Duration limit) throws SQLException {
        int millis = (int) Math.min(limit.toMillis(), Integer.MAX_VALUE);
        try {
            connection.setNetworkTimeout(Runnable::run, millis);
            for (Socket socket : socketsToLimit()) {
                socket.setSoTimeout(millis);
            }
        } catch (SQLFeatureNotSupportedException optional) {
            // Then only the driver's own timeouts apply.
        } catch (SocketException e) {
            throw lost(e);
        }
    }

    /** Asks the server which session this is, so that another connection can later ask after it. */
    public void locate(Duration limit) throws SQLException {
        Socket socket = socket();
        if (socket != null) {
            withSilenceLimit(limit, () -> serverSession = identify(socket));
        }
    }

    /** The database's id for the session, or an empty string. It is asked for only if {@link #locate} has not found it. */
    public String remoteId() throws SQLException {
        ServerSession known = serverSession();
        return known == null ? dialect.remoteId(connection) : Long.toString(known.session());
    }

    /** Keeps what the server has said of itself. */
    public void setReached(NodeReport report) {
        reached = report;
    }

    /** For the pool's own SQL on a connection that will be lent. After a failure it must be closed. */
    public void withSilenceLimit(Duration limit, Step<SQLException> step) throws SQLException {
        Duration before = presentSilenceLimit();
        limitSilence(limit);
        step.run();
        limitSilence(before);
    }

    /** What the server last said of itself. It has no role if it was never asked. */
    public NodeReport reached() {
        return reached;
    }

    /** Null if {@link #locate} could not be sure, or if that is out of date. Never blocks. */
    public @Nullable ServerSession serverSession() {
        ServerSession known = serverSession;
        return known != null && known.socket().equals(socket()) ? known : null;
    }

    /** Runs a step that calls the driver past the handles, so that the pool knows that a thread is waiting here. */
    public <E extends Exception> void callDirectly(Step<E> step) throws E {
        DirectCall outer = directCall;
        directCall = new DirectCall(Thread.currentThread(), origin.clock().getAsLong());
        try {
            step.run();
        } finally {
            directCall = outer;
        }
    }

    public @Nullable DirectCall directCall() {
        return directCall;
    }

    /** Gives a way to log in with the pool's credentials of the moment, for a cancel that this connection's own no longer allow. */
    public void cancelIfRefusedBy(Callable<DriverConnection> logIn) {
        another = logIn;
    }

    /** Some drivers log in anew to cancel, with the password that this connection was opened with. */
    public void cancel(Statement statement) throws SQLException {
        if (!protocol.isMySqlFamily()) {
            statement.cancel();
            return;
        }
        Account account = origin.account();
        try {
            if (!account.hasRefused(origin.who())) {
                account.cancel(origin.who(), statement::cancel);
                return;
            }
        } catch (SQLException e) {
            if (!account.hasRefused(origin.who())) {
                throw e;
            }
        }
        cancelFromAnother();
    }

    /** Without this, a statement that was aborted would run on, and under autocommit be stored. */
    private void cancelFromAnother() throws SQLException {
        Callable<DriverConnection> logIn = another;
        ServerSession there = serverSession();
        String refusal = "The statement cannot be cancelled, since the password of its connection is now refused";
        if (logIn == null || there == null) {
            throw new SQLException(refusal, "28000");
        }
        try (DriverConnection second = logIn.call()) {
            second.limitSilence(ABORT_WAIT);
            second.locate(ABORT_WAIT);
            ServerSession here = second.serverSession();
            if (here == null || !here.server().equals(there.server())) {
                throw new SQLException("A new connection leads to another server");
            }
            Queries.execute(second.connection(), "KILL QUERY " + there.session());
        } catch (Exception e) {
            throw new SQLException(refusal, "28000", e);
        }
    }

    /**
     * Aborts the connection, and lets go a thread that is waiting on it, which MariaDB's and H2's drivers do not.
     *
     * @param silent whether the database is known to be out of reach
     */
    public void abort(boolean silent) throws SQLException {
        List<Socket> open = sockets.find();
        if (open.isEmpty()) {
            connection.abort(Runnable::run);
            return;
        }
        // H2 has no abort. If it still answers, the close that follows ends the session in good order.
        if (protocol == Protocol.H2 && !silent && TimedCall.succeeds(ABORT_WAIT, () -> connection.isValid(0))) {
            return;
        }
        try {
            // MariaDB's abort logs in to kill the session.
            if (protocol != Protocol.MARIADB || !(silent || origin.account().hasRefused(origin.who()))) {
                TimedCall.succeeds(silent ? ABORT_WAIT_IN_SILENCE : ABORT_WAIT, () -> {
                    connection.abort(Runnable::run);
                    return true;
                });
            }
        } finally {
            open.forEach(Sockets::cut);
        }
    }

    @Override
    public void close() throws SQLException {
        if (!closed.getAndSet(true)) {
            origin.close().run();
        }
    }

    private Duration presentSilenceLimit() throws SQLException {
        List<Socket> own = socketsToLimit();
        try {
            return Duration.ofMillis(
                    own.isEmpty() ? connection.getNetworkTimeout() : own.get(0).getSoTimeout());
        } catch (SocketException e) {
            throw lost(e);
        }
    }

    /** H2 ignores the network timeout. */
    private List<Socket> socketsToLimit() {
        return protocol == Protocol.H2 ? sockets.find() : List.of();
    }

    private @Nullable ServerSession identify(Socket socket) throws SQLException {
        try {
            String[] answer = String.valueOf(protocol.identify(connection)).split(" ", 2);
            // A proxy makes up the id that it gives at the login, and may pass the session on to another client.
            boolean direct = protocol == Protocol.H2 || answer[0].equals(dialect.idAtLogin(connection));
            return direct && answer.length == 2 && answer[0].matches("[0-9]{1,18}")
                    ? new ServerSession(answer[1], Long.parseLong(answer[0]), socket)
                    : null;
        } catch (SQLException e) {
            // Other databases speak these drivers' protocols without having the functions.
            dialect.throwIfFatal(e);
            return null;
        }
    }

    private static SQLException lost(SocketException cause) {
        return new SQLException("The connection is lost", "08006", cause);
    }
}
