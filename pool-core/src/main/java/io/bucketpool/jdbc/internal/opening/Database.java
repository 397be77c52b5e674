package io.bucketpool.jdbc.internal.opening;

import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Account;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.driver.DriverLoader;
import io.bucketpool.jdbc.internal.driver.Drivers;
import io.bucketpool.jdbc.internal.driver.XaSource;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.LongSupplier;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** The way to one database: its driver or XA data source, and the loader that they came from. */
public final class Database implements AutoCloseable {
    /** The installer says this too. */
    public static final String DRIVER_PATH_TRAP =
            "driverPath loads a private copy of the driver, so applications cannot"
                    + " unwrap to its classes or catch its exceptions by class, and Hibernate's JSON columns can fail."
                    + " To share the driver, give a driverModule on WildFly, and elsewhere put it on the class path.";

    private final @Nullable DriverLoader loader;
    private final Credentials configured;
    private final List<Server> servers = new ArrayList<>();
    private final LoginLimit loginLimit;
    private final boolean embedded;
    private volatile LongSupplier clock = System::nanoTime;

    /** One for each node. */
    private record Server(Dialer dialer, Account account, EmbeddedDatabase embedded) {}

    /** What a driver has opened. */
    private record Dialled(Connection connection, @Nullable XAConnection xaConnection) {}

    /** Connects nowhere yet. Throws IllegalArgumentException, without secrets, if the driver cannot be had. */
    public Database(JdbcSettings settings, ApplicationServer server, Secrets secrets) {
        JdbcSettings.Source source = settings.source();
        loginLimit = new LoginLimit(source);
        embedded = EmbeddedDatabase.isEmbedded(source.url());
        loader = source.driverPath() == null ? null : DriverLoader.acquire(source.driverPath());
        try {
            ClassLoader named = source.driverModule() == null ? loader : server.module(source.driverModule());
            configured = settings.login().credentials(server, new Drivers(source, secrets, named)::passwordSupplier);
            for (String node : settings.cluster().orOneUnnamed()) {
                JdbcSettings.Source own =
                        source.withUrl(EmbeddedDatabase.named(source.at(node).url()));
                servers.add(new Server(
                        dialer(own, new Drivers(own, secrets, named), configured),
                        new Account(Dialects.ofUrl(own.url()), System::nanoTime),
                        new EmbeddedDatabase(own.url())));
            }
        } catch (RuntimeException | LinkageError e) {
            releaseLoader();
            // Without the cause, whose words are in the message already and may hold the URL.
            throw new IllegalArgumentException(secrets.scrub(
                    e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : e.toString()));
        }
    }

    /** Those that the settings give. */
    public Credentials credentials() {
        return configured;
    }

    /** Whether it runs in this process, with no network between. */
    public boolean isEmbedded() {
        return embedded;
    }

    /** Gives the clock by which later connections time their {@linkplain DriverConnection#callDirectly direct calls}. */
    public void keepTimeBy(LongSupplier poolsClock) {
        clock = poolsClock;
    }

    /** Lets a password that was refused be sent once more without delay. */
    public void allowLogin(int node) {
        servers.get(node).account().allowRetry();
    }

    /** Lets an embedded database in a file shut down, if the pool has no connection to it. */
    public void freeFiles() {
        servers.forEach(server -> server.embedded().freeFiles());
    }

    /** Where the driver can be told so, it gives up on a silent database. */
    public DriverConnection connect(int node, Credentials who, Duration timeout) throws SQLException {
        Server server = servers.get(node);
        Map<String, String> limits = loginLimit.properties(timeout);
        if (loader != null && !loader.retain()) {
            throw new SQLNonTransientConnectionException("The pool is closed", "08003");
        }
        Dialled dialled;
        try {
            dialled = server.account()
                    .logIn(
                            who,
                            DriverConnection.silenceLimit(timeout),
                            same -> server.dialer().dial(who, limits));
        } catch (Throwable e) {
            loginLimit.failed();
            releaseLoader();
            throw e;
        }
        server.embedded().opened();
        Step<SQLException> close = () -> server.embedded().close(dialled.connection(), () -> hangUp(dialled));
        try {
            LoginLimit.lift(dialled.connection(), limits);
            DriverConnection link = new DriverConnection(
                    dialled.connection(),
                    dialled.xaConnection(),
                    new DriverConnection.Origin(server.account(), who, clock, close));
            server.account().reached(link.dialect());
            return link;
        } catch (Throwable e) {
            Errors.closeAfter(e, close::run);
            throw e;
        }
    }

    /** Call once. The driver is unloaded when its last link, of any pool, has closed too. */
    @Override
    public void close() {
        servers.forEach(server -> server.embedded().release());
        releaseLoader();
    }

    private void hangUp(Dialled dialled) throws SQLException {
        try {
            if (dialled.xaConnection() == null) {
                dialled.connection().close();
            } else {
                dialled.xaConnection().close();
            }
        } finally {
            releaseLoader();
        }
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

    private Dialled dial(Driver driver, JdbcSettings.Source source, Credentials who, Map<String, String> extra)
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

    private Dialled link(XAConnection connection) throws SQLException {
        try {
            return new Dialled(connection.getConnection(), connection);
        } catch (Throwable e) {
            Errors.closeAfter(e, connection::close);
            throw e;
        }
    }

    private interface Dialer {
        Dialled dial(Credentials who, Map<String, String> extra) throws SQLException;
    }
}
