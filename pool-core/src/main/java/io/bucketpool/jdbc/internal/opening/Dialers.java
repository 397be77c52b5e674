package io.bucketpool.jdbc.internal.opening;

import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.driver.Drivers;
import io.bucketpool.jdbc.internal.driver.XaSource;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Map;
import java.util.Properties;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** Sets up a pool's driver or XA data source for a URL. On any thread, it looks where the thread that started the pool did. */
final class Dialers {
    private final Secrets secrets;
    private final Credentials given;
    private final @Nullable ClassLoader named;

    /** It may be an application's, which only a driver that came from it is to keep loaded. */
    private final WeakReference<ClassLoader> startersLoader =
            new WeakReference<>(Thread.currentThread().getContextClassLoader());

    /** The way to one node. */
    interface Dialer {
        Dialled dial(Credentials who, Map<String, String> extra) throws SQLException;
    }

    /** What a driver has opened. */
    record Dialled(Connection connection, @Nullable XAConnection xaConnection) {}

    /** @param named that of {@code driverPath} or {@code driverModule} */
    Dialers(Secrets secrets, Credentials given, @Nullable ClassLoader named) {
        this.secrets = secrets;
        this.given = given;
        this.named = named;
    }

    /** Connects nowhere. Errors may hold secrets. */
    Dialer to(JdbcSettings.Source source) {
        Drivers drivers = new Drivers(source, secrets, named, startersLoader.get());
        String name = source.xaDataSourceClass();
        if (name == null) {
            Driver driver = drivers.driver();
            JdbcSettings.Source spelled = drivers.spelledFor(driver);
            return (who, extra) -> dial(driver, spelled, who, extra);
        }
        // MySQL's prefers the credentials in its URL to those that it is called with.
        XaSource rotated = new XaSource(drivers.xaDataSource(name), source.urlWithoutCredentials(), source, given);
        // This comes second, since PostgreSQL's logs the whole of a URL that it refuses.
        XaSource usual = new XaSource(drivers.xaDataSource(name), source.url(), source, given);
        return (who, extra) -> link((who.rotated() ? rotated : usual).connect(who.user(), who.password(), extra));
    }

    private static Dialled dial(Driver driver, JdbcSettings.Source source, Credentials who, Map<String, String> extra)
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
        return new Dialled(connection, null);
    }

    private static Dialled link(XAConnection connection) throws SQLException {
        try {
            return new Dialled(connection.getConnection(), connection);
        } catch (Throwable e) {
            Errors.closeAfter(e, connection::close);
            throw e;
        }
    }
}
