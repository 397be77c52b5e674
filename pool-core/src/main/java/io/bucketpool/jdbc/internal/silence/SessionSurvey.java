package io.bucketpool.jdbc.internal.silence;

import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.opening.DriverConnection.ServerSession;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a second connection has learnt.
 *
 * @param address where it led, which need not be where the waiting connections do
 * @param sessions what the server said of those that are its own
 */
record SessionSurvey(@Nullable InetSocketAddress address, Map<DriverConnection, Protocol.SessionState> sessions) {
    static SessionSurvey over(DriverConnection second, List<DriverConnection> waiting, Duration limit)
            throws SQLException {
        second.limitSilence(limit);
        second.locate(limit);
        ServerSession here = second.serverSession();
        Duration idleFor = Duration.ofSeconds(Math.max(1, limit.toSeconds()));
        Map<DriverConnection, Protocol.SessionState> sessions = new HashMap<>();
        for (DriverConnection link : waiting) {
            ServerSession there = link.serverSession();
            if (here != null && there != null && here.server().equals(there.server())) {
                sessions.put(link, second.dialect().protocol.stateOf(second.connection(), there.session(), idleFor));
            }
        }
        return new SessionSurvey(addressOf(second), sessions);
    }

    static @Nullable InetSocketAddress addressOf(DriverConnection link) {
        Socket socket = link.socket();
        return socket != null && socket.getRemoteSocketAddress() instanceof InetSocketAddress address ? address : null;
    }
}
