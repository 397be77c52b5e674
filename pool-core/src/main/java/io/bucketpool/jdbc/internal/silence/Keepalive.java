package io.bucketpool.jdbc.internal.silence;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Has the system probe a socket on which a call is waiting. That finds a dead one where the database cannot be asked, and
 * keeps a firewall from forgetting a quiet one. It does nothing while data that was sent is unacknowledged.
 */
final class Keepalive {
    /** One more than the looks that end a call, so that those come first and the borrower is told why. */
    private static final int PROBES = 4;

    private static final int LONGEST_SECONDS = 32_767;

    private final Socket socket;
    private final Map<SocketOption<Integer>, Integer> before = new HashMap<>();
    private boolean wasOn = true;

    /** A value of the user's that is lower stands. The options go by name, since their module may be missing. */
    @SuppressWarnings("unchecked") // All three take an Integer.
    Keepalive(Socket socket, Duration period) {
        this.socket = socket;
        int seconds = (int) Math.max(1, Math.min(LONGEST_SECONDS, period.toSeconds()));
        Map<String, Integer> wanted =
                Map.of("TCP_KEEPIDLE", seconds, "TCP_KEEPINTERVAL", seconds, "TCP_KEEPCOUNT", PROBES);
        try {
            // First, since Linux then counts the idle time from the last packet, and not from now.
            wasOn = socket.getKeepAlive();
            socket.setKeepAlive(true);
            for (SocketOption<?> supported : socket.supportedOptions()) {
                Integer value = wanted.get(supported.name());
                SocketOption<Integer> option = (SocketOption<Integer>) supported;
                if (value != null && socket.getOption(option) > value) {
                    before.put(option, socket.getOption(option));
                    socket.setOption(option, value);
                }
            }
        } catch (IOException | RuntimeException unsupported) {
            // It is closed, or is not TCP.
        }
    }

    /** Leaves the socket as it was. */
    void end() {
        try {
            socket.setKeepAlive(wasOn);
            for (Map.Entry<SocketOption<Integer>, Integer> option : before.entrySet()) {
                socket.setOption(option.getKey(), option.getValue());
            }
        } catch (IOException | RuntimeException unsupported) {
            // As above.
        }
    }
}
