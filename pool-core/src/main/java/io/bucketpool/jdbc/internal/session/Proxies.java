package io.bucketpool.jdbc.internal.session;

import io.bucketpool.internal.spi.Control;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;

/** Tells a proxy that pools transactions, such as PgBouncer in that mode, from one that gives each client a session. */
public final class Proxies {
    private static final int TRIALS = 3;

    private Proxies() {}

    /**
     * Whether this connection goes through the first kind.
     *
     * @param id the session's {@linkplain DriverConnection#remoteId id}
     * @param another opens a second connection to the same address, which is needed only if a proxy is there at all
     */
    public static boolean sharesSessions(DriverConnection link, String id, Callable<DriverConnection> another)
            throws Exception {
        if (isAbsent(link, id)) {
            return false;
        }
        try (DriverConnection second = another.call()) {
            second.limitSilence(Control.PATIENCE);
            return mixesUp(link, id, second);
        }
    }

    /** A proxy makes up the id that it gives at the login. */
    static boolean isAbsent(DriverConnection link, String id) throws SQLException {
        return id.isEmpty() || id.equals(link.dialect().idAtLogin(link.connection()));
    }

    /**
     * Whether two clients get the same session in turn, or one client different ones. The first client asks twice running, or
     * two sessions that are handed out in rotation would pass for one each.
     */
    static boolean mixesUp(DriverConnection link, String id, DriverConnection second) throws SQLException {
        Connection connection = link.connection();
        Dialect dialect = link.dialect();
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
