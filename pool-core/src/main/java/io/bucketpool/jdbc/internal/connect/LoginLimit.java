package io.bucketpool.jdbc.internal.connect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/**
 * How a driver is told to give up a login that gets no reply. The pool stops waiting by itself, but until the driver
 * gives up too, the login holds a thread, a socket and one of {@code connectionLimit}.
 */
public enum LoginLimit {
    /**
     * Only the socket timeout covers the replies of a login; {@code loginTimeout} would move the wait to another
     * thread. It would cover the borrowers' queries too, so it is lifted afterwards.
     */
    POSTGRESQL {
        @Override
        Map<String, String> properties(Duration silenceLimit) {
            return Map.of("socketTimeout", Integer.toString(seconds(silenceLimit)));
        }

        @Override
        void lift(Connection connection) throws SQLException {
            connection.setNetworkTimeout(Runnable::run, 0);
        }
    },

    /** Not for its XA data source, which is unsafe to change while it connects, and gives up after 30 seconds. */
    MARIADB {
        @Override
        Map<String, String> properties(Duration silenceLimit) {
            return Map.of("connectTimeout", Integer.toString(seconds(silenceLimit) * 1_000));
        }
    },

    /** The driver is unknown, or the user has set its limit. */
    NONE;

    static LoginLimit of(JdbcSettings.Source source) {
        String given = (source.url() + source.driverProperties().keySet()).toLowerCase(Locale.ROOT);
        if (given.startsWith("jdbc:postgresql:") && !given.contains("sockettimeout")) {
            return POSTGRESQL;
        }
        boolean mariaDb = given.startsWith("jdbc:mariadb:") && source.xaDataSourceClass() == null;
        return mariaDb && !given.contains("connecttimeout") ? MARIADB : NONE;
    }

    /** A timeout as drivers take it: rounded up, since zero would mean none, and still an int in milliseconds. */
    public static int seconds(Duration timeout) {
        return (int) Math.max(1, Math.min(timeout.plusMillis(999).toSeconds(), Integer.MAX_VALUE / 1_000));
    }

    Map<String, String> properties(Duration silenceLimit) {
        return Map.of();
    }

    void lift(Connection connection) throws SQLException {}
}
