package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.jdbc.internal.dialect.Errors;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** The way to one database: its driver or XA data source, and the loader that they came from. */
public final class Database implements AutoCloseable {
    /** The installer says this too. */
    public static final String DRIVER_PATH_TRAP =
            "driverPath loads a private copy of the driver, so applications cannot"
                    + " unwrap to its classes or catch its exceptions by class, and Hibernate's JSON columns can fail."
                    + " To share the driver, give a driverModule on WildFly, and elsewhere put it on the class path.";

    private final @Nullable DriverLoader loader;
    private final Dialer dialer;
    private final LoginLimit loginLimit;

    /** Connects nowhere yet. Throws IllegalArgumentException, without secrets, if the driver cannot be had. */
    public Database(JdbcSettings settings, Surroundings server, Secrets secrets) {
        JdbcSettings.Source source = settings.source();
        loginLimit = LoginLimit.of(source);
        loader = source.driverPath() == null ? null : DriverLoader.acquire(source.driverPath());
        try {
            Drivers drivers = new Drivers(
                    source, secrets, source.driverModule() == null ? loader : server.module(source.driverModule()));
            if (source.xaDataSourceClass() == null) {
                Driver driver = drivers.driver();
                JdbcSettings.Source spelled = drivers.spelledFor(driver);
                dialer = (who, password, extra) -> dial(driver, spelled, who, password, extra);
            } else {
                XADataSource dataSource =
                        drivers.xaDataSource(source.xaDataSourceClass(), settings.credentials(server));
                dialer = (who, password, extra) -> dial(dataSource, who.user(), password, extra);
            }
        } catch (RuntimeException | LinkageError e) {
            releaseLoader();
            // Without the cause, whose words are in the message already and may hold the URL.
            throw new IllegalArgumentException(secrets.scrub(
                    e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : e.toString()));
        }
    }

    /** Where the driver can be told so, it gives up once the database has been silent for {@code silenceLimit}. */
    public DriverConnection connect(Credentials who, @Nullable String password, Duration silenceLimit)
            throws SQLException {
        if (loader != null && !loader.retain()) {
            throw new SQLNonTransientConnectionException("The pool is closed", "08003");
        }
        DriverConnection link;
        try {
            link = dialer.dial(who, password, loginLimit.properties(silenceLimit));
        } catch (Throwable e) {
            releaseLoader();
            throw e;
        }
        try {
            loginLimit.lift(link.connection());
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

    private DriverConnection dial(
            Driver driver,
            JdbcSettings.Source source,
            Credentials who,
            @Nullable String password,
            Map<String, String> extra)
            throws SQLException {
        Properties properties = new Properties();
        properties.putAll(source.driverProperties());
        properties.putAll(extra);
        if (who.user() != null) {
            properties.setProperty("user", who.user());
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
        Connection connection =
                driver.connect(who.rotated() ? source.urlWithoutCredentials() : source.url(), properties);
        if (connection == null) {
            throw new SQLNonTransientConnectionException(
                    driver.getClass().getName() + " does not accept the url", "08001");
        }
        return new DriverConnection(connection, null, this::releaseLoader);
    }

    private DriverConnection dial(
            XADataSource dataSource, @Nullable String user, @Nullable String password, Map<String, String> extra)
            throws SQLException {
        extra.forEach((name, value) -> Drivers.set(dataSource, name, value, name));
        XAConnection connection =
                password == null ? dataSource.getXAConnection() : dataSource.getXAConnection(user, password);
        try {
            return new DriverConnection(connection.getConnection(), connection, this::releaseLoader);
        } catch (Throwable e) {
            Errors.closeAfter(e, connection::close);
            throw e;
        }
    }

    private interface Dialer {
        DriverConnection dial(Credentials who, @Nullable String password, Map<String, String> extra)
                throws SQLException;
    }
}
