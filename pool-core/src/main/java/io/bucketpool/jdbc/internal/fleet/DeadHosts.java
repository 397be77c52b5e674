package io.bucketpool.jdbc.internal.fleet;

import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.sql.SQLException;

/** Asks the database to end a member's sessions about a minute after its host has died. By itself it takes hours. */
public final class DeadHosts {
    /** A host that is alive answers these, even while its JVM is paused. */
    private static final String KEEPALIVE =
            "('tcp_keepalives_idle', 25), ('tcp_keepalives_interval', 10), ('tcp_keepalives_count', 3)";

    /** Keepalive waits while a reply is unacknowledged. This does not, but it would also end a borrower who reads slowly. */
    private static final String UNACKNOWLEDGED = ", ('tcp_user_timeout', 55000)";

    /** A proxy answers the keepalives in its client's place. */
    private static final String IDLE = ", ('idle_session_timeout', 60000)";

    private DeadHosts() {}

    /** A control session is never idle for long, so that can be taken for death where nothing better is to be had. */
    static void endControlSession(DriverConnection link, boolean direct) throws SQLException {
        ask(
                link,
                isPostgres(link)
                        ? lower(KEEPALIVE + UNACKNOWLEDGED + (direct ? "" : IDLE))
                        : "SET SESSION wait_timeout = 60");
    }

    /** MariaDB and MySQL have only a limit on idleness, which would end a living borrower's session too. */
    public static void endLentSession(DriverConnection link) throws SQLException {
        if (isPostgres(link)) {
            ask(link, lower(KEEPALIVE));
        }
    }

    private static boolean isPostgres(DriverConnection link) {
        return link.dialect().protocol == Protocol.POSTGRESQL;
    }

    /** A lower value of the user's stands, and a setting that the server lacks is left out. */
    private static String lower(String values) {
        return "SELECT pg_catalog.set_config(name, most::text, false) FROM pg_catalog.pg_settings JOIN (VALUES "
                + values
                + ") wanted (name, most) USING (name) WHERE CASE WHEN vartype = 'integer'"
                + " THEN setting::int8 NOT BETWEEN 1 AND most END";
    }

    private static void ask(DriverConnection link, String sql) throws SQLException {
        try {
            Queries.execute(link.connection(), sql);
        } catch (SQLException refused) {
            // A database that does not let a user ask still keeps the count.
            link.dialect().throwIfFatal(refused);
        }
    }
}
