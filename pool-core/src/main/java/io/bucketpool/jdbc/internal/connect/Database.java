package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.jdbc.internal.dialect.Errors;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** The way to one database: its driver or XA data source, and the loader that they came from. */
public final class Database implements AutoCloseable {
    /** The installer says this too. */
    public static final String DRIVER_PATH_TRAP =
            "driverPath loads a private copy of the driver, so applications cannot"
                    + " unwrap to its classes or catch its exceptions by class, and Hibernate's JSON columns can fail."
                    + " To share the driver, give a driverModule on WildFly, and elsewhere put it on the class path.";

    /** A short borrow timeout must not keep the pool from ever connecting to a database whose logins are slow. */
    private static final Duration LEAST_SILENCE_LIMIT = Duration.ofSeconds(5);

    private final @Nullable DriverLoader loader;
    private final Credentials configured;
    /** One for each node. */
    private final List<Dialer> dialers = new ArrayList<>();

    private final LoginLimit loginLimit;

    /** Connects nowhere yet. Throws IllegalArgumentException, without secrets, if the driver cannot be had. */
    public Database(JdbcSettings settings, Surroundings server, Secrets secrets) {
        JdbcSettings.Source source = settings.source();
        loginLimit = new LoginLimit(source);
        loader = source.driverPath() == null ? null : DriverLoader.acquire(source.driverPath());
        try {
            ClassLoader named = source.driverModule() == null ? loader : server.module(source.driverModule());
            configured = settings.login().credentials(server, new Drivers(source, secrets, named));
            for (String node : settings.cluster().orOneUnnamed()) {
                dialers.add(dialer(source.at(node), new Drivers(source.at(node), secrets, named), configured));
            }
        } catch (RuntimeException | LinkageError e) {
            releaseLoader();
            // Without the cause, whose words are in the message already and may hold the URL.
            throw new IllegalArgumentException(secrets.scrub(
                    e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : e.toString()));
        }
    }

    /** How long the database may be silent in a call of the pool's own. */
    public static Duration silenceLimit(Duration connectTimeout) {
        return connectTimeout.compareTo(LEAST_SILENCE_LIMIT) > 0 ? connectTimeout : LEAST_SILENCE_LIMIT;
    }

    /** Those that the settings give. */
    public Credentials credentials() {
        return configured;
    }

    /** Where the driver can be told so, it gives up on a silent database. */
    public DriverConnection connect(int node, Credentials who, Duration timeout) throws SQLException {
        Map<String, String> limits = loginLimit.properties(timeout);
        if (loader != null && !loader.retain()) {
            throw new SQLNonTransientConnectionException("The pool is closed", "08003");
        }
        DriverConnection link;
        try {
            link = dialers.get(node).dial(who, limits);
        } catch (Throwable e) {
            loginLimit.failed();
            releaseLoader();
            throw e;
        }
        try {
            LoginLimit.lift(link.connection(), limits);
            return link;
        } catch (Throwable e) {
            Errors.closeAfter(e, link);
            throw e;
        }
    }

    /** Call once. The driver is unloaded when its last link, of any pool, has closed too. */
    @Override
    public void close() {
        releaseLoader();
    }

    private void releaseLoader() {
        if (loader != null) {
            loader.release();
        }
    }

    private Dialer dialer(JdbcSettings.Source source, Drivers drivers, Credentials given) {
        String name = source.xaDataSourceClass();
        if (name == null) {
            Driver driver = drivers.driver();
            JdbcSettings.Source spelled = drivers.spelledFor(driver);
            return (who, extra) -> dial(driver, spelled, who, extra);
        }
        XaSource usual = new XaSource(drivers.xaDataSource(name), source.url(), source, given);
        // MySQL's prefers the credentials in its URL to those that it is called with.
        XaSource rotated = new XaSource(drivers.xaDataSource(name), source.urlWithoutCredentials(), source, given);
        return (who, extra) -> link((who.rotated() ? rotated : usual).connect(who.user(), who.password(), extra));
    }

    private DriverConnection dial(Driver driver, JdbcSettings.Source source, Credentials who, Map<String, String> extra)
            throws SQLException {
        Properties properties = new Properties();
        properties.putAll(source.driverProperties());
        properties.putAll(extra);
        if (who.user() != null) {
            properties.setProperty("user", who.user());
        }
        if (who.password() != null) {
            properties.setProperty("password", who.password());
        }
        Connection connection =
                driver.connect(who.rotated() ? source.urlWithoutCredentials() : source.url(), properties);
        if (connection == null) {
            throw new SQLNonTransientConnectionException(
                    driver.getClass().getName() + " does not accept the url", "08001");
        }
        return new DriverConnection(connection, null, this::releaseLoader);
    }

    private DriverConnection link(XAConnection connection) throws SQLException {
        try {
            return new DriverConnection(connection.getConnection(), connection, this::releaseLoader);
        } catch (Throwable e) {
            Errors.closeAfter(e, connection::close);
            throw e;
        }
    }

    private interface Dialer {
        DriverConnection dial(Credentials who, Map<String, String> extra) throws SQLException;
    }
}
