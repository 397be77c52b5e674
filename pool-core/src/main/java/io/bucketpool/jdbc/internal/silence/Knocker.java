package io.bucketpool.jdbc.internal.silence;

import io.bucketpool.jdbc.internal.connect.DriverConnection;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes {@link Knock}s at the address that one connection leads to, also after that has closed. */
public final class Knocker {
    /** MariaDB and MySQL block a host after 100 connects in a row with no login. Looks, and other pools, knock too. */
    private static final int RATION = 10;

    private final @Nullable InetSocketAddress address;
    private final Protocol protocol;
    private final AtomicInteger knocks = new AtomicInteger();
    private volatile boolean answered;

    /** Takes the address while the connection is open. */
    public Knocker(DriverConnection link) {
        this.address = Visit.addressOf(link);
        this.protocol = Protocol.of(link.dialect());
    }

    /** False if the address is unknown. Once the ration is used up, the last result stands. */
    public boolean isAnswered(Duration patience) {
        if (address != null && (!protocol.isMySqlFamily() || knocks.incrementAndGet() <= RATION)) {
            answered = Knock.isAnswered(address, protocol, patience);
        }
        return answered;
    }
}
