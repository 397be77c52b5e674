package io.bucketpool.jdbc.internal.opening;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.driver.Drivers;
import io.bucketpool.jdbc.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells a driver to give up a login that gets no reply. The pool stops waiting by itself, but until the driver gives up
 * too, the login holds a thread, a socket and one of {@code connectionLimit}. A limit that the user has set stands.
 */
final class LoginLimit {
    private static final Pattern HOSTS = Pattern.compile("//([^/?;]*)");

    /** This one would cover the borrowers' queries too, so it is lifted after the login. */
    private static final String SOCKET_TIMEOUT = "socketTimeout";

    private final JdbcSettings.Source source;

    /** The configured one, or the driver's own if a wrapper's does not name the database and its hosts. */
    private volatile String url;

    /** A connect has failed, perhaps because a share of a short timeout is too little for a login. */
    private volatile boolean patient;

    LoginLimit(JdbcSettings.Source source) {
        this.source = source;
        url = source.url();
    }

    /** A silent host must leave time for the next. PostgreSQL's driver waits for each twice, with TLS and without. */
    Map<String, String> properties(Dialect dialect, Duration connectTimeout) {
        Matcher listed = HOSTS.matcher(url.replaceAll("\\([^)]*\\)", ""));
        // Oracle's one limit covers all of its hosts.
        long hosts = listed.find() && dialect.syntax != Syntax.ORACLE
                ? 1 + listed.group(1).chars().filter(letter -> letter == ',').count()
                : 1;
        Duration share = hosts == 1 ? connectTimeout : connectTimeout.dividedBy(2 * hosts);
        Duration each = hosts == 1 || patient ? DriverConnection.silenceLimit(share) : share;
        Map<String, String> limits = new HashMap<>(
                dialect.loginLimits(Math.max(1, Times.seconds(each)), url, source.xaDataSourceClass() != null));
        limits.keySet().removeIf(name -> Drivers.isGiven(source, name) || Drivers.isGiven(source.withUrl(url), name));
        // With this, the AWS wrapper may open further sockets on which the timeout is never lifted.
        if (Drivers.isGiven(source, "transferSessionStateOnSwitch")) {
            limits.remove(SOCKET_TIMEOUT);
        }
        return limits;
    }

    void reached(DriverConnection link) throws SQLException {
        Dialect dialect = link.dialect();
        if (dialect.hasQueryInUrl() && Dialects.isUntold(Dialects.ofUrl(url))) {
            url = requireNonNullElse(
                    dialect.own(link.connection()).getMetaData().getURL(), url);
        }
    }

    void failed() {
        patient = true;
    }

    static void lift(Connection connection, Map<String, String> applied) throws SQLException {
        if (applied.containsKey(SOCKET_TIMEOUT)) {
            connection.setNetworkTimeout(Runnable::run, 0);
        }
    }
}
