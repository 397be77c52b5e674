package io.bucketpool.jdbc.internal.silence;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes {@link SocketProbe}s at the address that one connection leads to, also after that has closed. */
public final class RationedProbe {
    /** MariaDB and MySQL block a host after 100 connects in a row with no login. Looks, and other pools, probe too. */
    private static final int RATION = 10;

    /** After those, one in this time still notices a host that dies. */
    private static final long REFILL = SECONDS.toNanos(30);

    private final @Nullable InetSocketAddress address;
    private final Protocol protocol;
    private final AtomicInteger probes = new AtomicInteger();
    private volatile long probedAt;
    private volatile boolean answered;

    /** Takes the address while the connection is open. */
    public RationedProbe(DriverConnection link) {
        this.address = SessionSurvey.addressOf(link);
        this.protocol = link.dialect().protocol;
    }

    /** False if the address is unknown. Between two probes that the ration allows, the last result stands. */
    public boolean isAnswered(Duration patience) {
        long now = System.nanoTime();
        if (address != null
                && (!protocol.isMySqlFamily() || probes.incrementAndGet() <= RATION || now - probedAt >= REFILL)) {
            probedAt = now;
            answered = SocketProbe.isAnswered(address, protocol, patience);
        }
        return answered;
    }
}
