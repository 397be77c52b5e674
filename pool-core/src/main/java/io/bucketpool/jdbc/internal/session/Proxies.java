package io.bucketpool.jdbc.internal.session;

import io.bucketpool.internal.spi.Control;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.sql.Connection;
import java.util.concurrent.Callable;

/** Tells a proxy that pools transactions, such as PgBouncer in that mode, from one that gives each client a session. */
public final class Proxies {
    private static final int TRIALS = 3;

    private Proxies() {}

    /**
     * Such a proxy gives two clients the same session in turn, or one client different ones. The first client asks twice
     * running, or two sessions that are handed out in rotation would pass for one each.
     *
     * @param id the session's {@linkplain DriverConnection#remoteId id}
     * @param another opens a second connection to the same address, which is needed only if a proxy is there at all
     */
    public static boolean sharesSessions(DriverConnection link, String id, Callable<DriverConnection> another)
            throws Exception {
        Connection connection = link.connection();
        Dialect dialect = link.dialect();
        if (id.isEmpty() || id.equals(dialect.idAtLogin(connection))) {
            return false;
        }
        try (DriverConnection second = another.call()) {
            second.limitSilence(Control.PATIENCE);
            for (int trial = 0; trial < TRIALS; trial++) {
                if (!id.equals(dialect.remoteId(connection))
                        || id.equals(dialect.remoteId(second.connection()))
                        || !id.equals(dialect.remoteId(connection))) {
                    return true;
                }
            }
            return false;
        }
    }
}
