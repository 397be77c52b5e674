package io.bucketpool.jdbc.internal.silence;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.LoginNotTried;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.driver.Drivers;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A look is a {@link SessionSurvey} over a new connection. Where that says nothing of a call's own server, a {@link SocketProbe} decides.
 * So a login that is slow, or that a proxy has queued, is not taken for silence.
 */
public final class JdbcLookout implements Lookout<PhysicalConnection> {
    /** MariaDB and MySQL block a host after 100 connects in a row with no login, and it may have several pools. */
    private static final int MOST_PROBES = 20;

    private final DatabaseConnector<PhysicalConnection> connector;
    private final Logins logins;

    /** False if the user's socket factory may know a way to the database that a plain socket does not. */
    private final boolean plainSockets;

    private final Map<PhysicalConnection, Keepalive> keepalives = new ConcurrentHashMap<>();
    private final CallProgress progress = new CallProgress();
    private final Map<InetSocketAddress, Integer> probesSinceLogin = new ConcurrentHashMap<>();

    /** By node, the survey that the last look gave up waiting for. */
    private final Map<String, Late> late = new ConcurrentHashMap<>();

    /** Logs in to a node. */
    public interface Logins {
        /** Runs {@code dialling} once it has the password, since a store that hangs says nothing of the database. */
        DriverConnection open(String node, Duration timeout, Runnable dialling) throws SQLException;
    }

    private record Late(FutureTask<SessionSurvey> survey, AtomicBoolean dialled, long giveUpAt) {}

    /** What came of the login. */
    private enum Reply {
        /** From a database, if only to refuse. */
        ANSWERED,
        NONE,
        /** It was not tried, or failed for a reason that is neither the database's nor silence. */
        UNCLEAR
    }

    private record Outcome(Reply reply, @Nullable SessionSurvey survey) {}

    public JdbcLookout(DatabaseConnector<PhysicalConnection> connector, JdbcSettings.Source source, Logins logins) {
        this.connector = connector;
        this.logins = logins;
        this.plainSockets = !Drivers.isGiven(source, "socketFactory") && !Drivers.isGiven(source, "socksProxy");
    }

    /** Forgets the other nodes. */
    public void keepOnly(Predicate<String> nodes) {
        late.keySet().removeIf(nodes.negate());
    }

    /** Call this for each new connection. */
    public void loggedIn(DriverConnection link) {
        InetSocketAddress address = probesSinceLogin.isEmpty() ? null : SessionSurvey.addressOf(link);
        if (address != null) {
            probesSinceLogin.remove(address);
        }
    }

    @Override
    public List<Sighting> look(
            String node, List<PhysicalConnection> waiting, List<PhysicalConnection> sound, Duration patience) {
        for (PhysicalConnection connection : waiting) {
            Socket socket = connection.link().socket();
            if (socket != null) {
                keepalives.computeIfAbsent(connection, same -> new Keepalive(socket, patience));
            }
        }
        Duration half = patience.dividedBy(2);
        Outcome outcome =
                survey(node, waiting.stream().map(PhysicalConnection::link).toList(), half);
        Map<@Nullable InetSocketAddress, Boolean> silent = new HashMap<>();
        sound.forEach(connection -> silent.put(SessionSurvey.addressOf(connection.link()), false));
        return waiting.stream()
                .map(connection -> {
                    Work work = connection.work();
                    CallProgress.Since moved = progress.lastLook(connection, work.thread());
                    if (moved == CallProgress.Since.MOVED) {
                        return Sighting.FINE;
                    }
                    Protocol.SessionState session = outcome.survey() == null
                            ? null
                            : outcome.survey().sessions().get(connection.link());
                    if (session != null) {
                        return isLost(session, work, moved) ? Sighting.LOST : Sighting.FINE;
                    }
                    Protocol protocol = connection.link().dialect().protocol;
                    boolean unheard = silent.computeIfAbsent(
                            SessionSurvey.addressOf(connection.link()),
                            address -> isSilent(address, protocol, outcome, half));
                    return unheard ? Sighting.SILENT : Sighting.FINE;
                })
                .toList();
    }

    @Override
    public void forget(PhysicalConnection connection) {
        progress.forget(connection);
        Keepalive keepalive = keepalives.remove(connection);
        if (keepalive != null) {
            keepalive.end();
        }
    }

    @Override
    public void abandon(PhysicalConnection connection) throws Exception {
        connection.markSilent();
        connector.abort(connection);
    }

    /** An idle session is no fault while the call is busy at our end, or waits for a notification through {@code unwrap}. */
    private static boolean isLost(Protocol.SessionState session, Work work, CallProgress.Since moved) {
        return session == Protocol.SessionState.GONE
                || (session == Protocol.SessionState.IDLE
                        && moved == CallProgress.Since.STOOD_STILL
                        && work.activity() == Activity.RUNNING
                        && work.thread() != null
                        && Protocol.isAwaitingReply(work.thread()));
    }

    private boolean isSilent(
            @Nullable InetSocketAddress address, Protocol protocol, Outcome outcome, Duration patience) {
        if (address == null) {
            return outcome.reply() == Reply.NONE;
        }
        if (outcome.reply() == Reply.NONE) {
            return !SocketProbe.isAnswered(address, protocol, patience);
        }
        boolean elsewhere =
                outcome.survey() != null && !address.equals(outcome.survey().address());
        if (!plainSockets
                || (outcome.reply() == Reply.ANSWERED && !elsewhere)
                || probesSinceLogin.getOrDefault(address, 0) >= MOST_PROBES) {
            return false;
        }
        boolean answered = SocketProbe.isAnswered(address, protocol, patience);
        if (answered && protocol.isMySqlFamily()) {
            probesSinceLogin.merge(address, 1, Integer::sum);
        }
        return !answered;
    }

    /** One survey to a node runs at a time, unless the driver has outstayed its limit. */
    private Outcome survey(String node, List<DriverConnection> waiting, Duration patience) {
        Late earlier = late.get(node);
        long now = System.nanoTime();
        if (earlier != null && !earlier.survey().isDone() && !earlier.dialled().get()) {
            return new Outcome(Reply.UNCLEAR, null);
        }
        if (earlier != null && !earlier.survey().isDone() && earlier.giveUpAt() - now > 0) {
            return new Outcome(Reply.NONE, null);
        }
        late.remove(node);
        // A database that answers late is slow, and not silent. What it said is stale, though.
        boolean slow = earlier != null
                && earlier.giveUpAt() + 2 * patience.toNanos() - now > 0
                && await(earlier.survey(), Duration.ZERO).reply() == Reply.ANSWERED;
        Duration limit = DriverConnection.silenceLimit(patience);
        AtomicBoolean dialled = new AtomicBoolean();
        FutureTask<SessionSurvey> survey = new FutureTask<>(() -> {
            try (DriverConnection second = logins.open(node, limit, () -> dialled.set(true))) {
                loggedIn(second);
                return SessionSurvey.over(second, waiting, patience);
            }
        });
        TimedCall.start(survey);
        Outcome outcome = await(survey, patience);
        if (outcome.reply() == Reply.NONE) {
            late.put(node, new Late(survey, dialled, now + limit.toNanos()));
        }
        return !dialled.get() || (slow && outcome.reply() == Reply.NONE) ? new Outcome(Reply.UNCLEAR, null) : outcome;
    }

    private static Outcome await(FutureTask<SessionSurvey> survey, Duration patience) {
        try {
            return new Outcome(Reply.ANSWERED, survey.get(patience.toNanos(), NANOSECONDS));
        } catch (TimeoutException e) {
            return new Outcome(Reply.NONE, null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Outcome(Reply.UNCLEAR, null);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof LoginNotTried) {
                return new Outcome(Reply.UNCLEAR, null);
            }
            if (SocketProbe.isSilence(e)) {
                return new Outcome(Reply.NONE, null);
            }
            boolean ownWords = e.getCause() instanceof SQLException
                    && SocketProbe.causes(e).noneMatch(IOException.class::isInstance);
            return new Outcome(ownWords ? Reply.ANSWERED : Reply.UNCLEAR, null);
        }
    }
}
