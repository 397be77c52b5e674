package io.bucketpool.jdbc.internal.silence;

import io.bucketpool.jdbc.internal.dialect.Protocol;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;

/** Opens a plain socket to an address that the driver is connected to, and waits for one byte. It never logs in. */
final class SocketProbe {
    private static final int DEEPEST_CAUSE = 20;

    private SocketProbe() {}

    /** A refusal and a close are answers too. So is a failure at our own end, which proves nothing. */
    static boolean isAnswered(InetSocketAddress address, Protocol protocol, Duration patience) {
        int millis = (int) Math.max(1, Math.min(patience.toMillis(), Integer.MAX_VALUE));
        try (Socket socket = new Socket()) {
            socket.connect(address, millis);
            socket.setSoTimeout(millis);
            socket.getOutputStream().write(protocol.greeting());
            socket.getInputStream().read();
            return true;
        } catch (IOException e) {
            return !isSilence(e);
        }
    }

    /** Whether a failure means that the network gave no answer, or has no way to the host. */
    static boolean isSilence(Throwable failure) {
        return causes(failure)
                .anyMatch(cause -> cause instanceof SocketTimeoutException
                        || cause instanceof NoRouteToHostException
                        || (cause instanceof SocketException
                                && String.valueOf(cause.getMessage()).contains("unreachable")));
    }

    static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST_CAUSE);
    }
}
