package io.bucketpool.jdbc.internal.opening;

import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.NodeList;
import io.bucketpool.jdbc.internal.credentials.Account;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.driver.DriverLoader;
import io.bucketpool.jdbc.internal.driver.Drivers;
import io.bucketpool.jdbc.internal.opening.Dialers.Dialer;
import io.bucketpool.jdbc.internal.opening.Dialers.Dialled;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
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
    private final JdbcSettings.Source source;
    private final Secrets secrets;
    private final Cluster cluster;
    private final Dialers dialers;
    private final Map<String, Server> servers = new ConcurrentHashMap<>();
    private final LoginLimit loginLimit;
    private final boolean embedded;
    private volatile Dialect dialect;
    private volatile LongSupplier clock = System::nanoTime;

    /** One for each node. */
    private record Server(Dialer dialer, Account account, EmbeddedDatabase embedded) {}

    /** Connects nowhere yet. Throws IllegalArgumentException, without secrets, if the driver or the nodes cannot be had. */
    public Database(JdbcSettings settings, ApplicationServer server, Secrets secrets) {
        this.secrets = secrets;
        source = settings.source();
        cluster = settings.cluster().asListedNow();
        dialect = Dialects.ofUrl(source.url());
        loginLimit = new LoginLimit(source);
        embedded = EmbeddedDatabase.isEmbedded(source.url());
        loader = source.driverPath() == null ? null : DriverLoader.acquire(source.driverPath());
        try {
            ClassLoader named = source.driverModule() == null ? loader : server.module(source.driverModule());
            configured = settings.login().credentials(server, new Drivers(source, secrets, named)::passwordSupplier);
            dialers = new Dialers(secrets, configured, named);
            cluster.orOneUnnamed().forEach(node -> servers.put(node, server(node)));
        } catch (RuntimeException | LinkageError e) {
            releaseLoader();
            throw scrubbed(e);
        }
    }

    /** With the nodes that were listed at the start. */
    public Cluster cluster() {
        return cluster;
    }

    /** Throws IllegalArgumentException, without secrets, if the driver refuses the URL of one of these. */
    public void checkNodes(List<String> nodes) {
        if (loader != null && !loader.retain()) {
            throw new IllegalArgumentException("the pool is closed");
        }
        try {
            nodes.stream().filter(node -> !servers.containsKey(node)).forEach(this::server);
        } catch (RuntimeException | LinkageError e) {
            throw scrubbed(e);
        } finally {
            releaseLoader();
        }
    }

    /** Lets go of the nodes that are not wanted. A later connect to one sets it up again. */
    public void keepOnly(Predicate<String> wanted) {
        servers.forEach((node, server) -> {
            if (!wanted.test(node) && servers.remove(node, server)) {
                server.embedded().release();
            }
        });
    }

    /** Those that the settings give. */
    public Credentials credentials() {
        return configured;
    }

    /** What the latest login has shown, and until then what the URL says. */
    public Dialect dialect() {
        return dialect;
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
    public void allowLogin(String node) {
        Server server = servers.get(node);
        if (server != null) {
            server.account().allowRetry();
        }
    }

    /** Lets an embedded database in a file shut down, if the pool has no connection to it. */
    public void freeFiles() {
        servers.values().forEach(server -> server.embedded().freeFiles());
    }

    /** Where the driver can be told so, it gives up on a silent database. */
    public DriverConnection connect(String node, Credentials who, Duration timeout) throws SQLException {
        Map<String, String> limits = loginLimit.properties(dialect, timeout);
        if (loader != null && !loader.retain()) {
            throw new SQLNonTransientConnectionException("The pool is closed", "08003");
        }
        Server server;
        Dialled dialled;
        try {
            server = servers.computeIfAbsent(node, this::server);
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
            learnFrom(link);
            return link;
        } catch (Throwable e) {
            Errors.closeAfter(e, close::run);
            throw e;
        }
    }

    /** Call once. The driver is unloaded when its last link, of any pool, has closed too. */
    @Override
    public void close() {
        servers.values().forEach(server -> server.embedded().release());
        releaseLoader();
    }

    private void learnFrom(DriverConnection link) throws SQLException {
        loginLimit.reached(link);
        Dialect learned = Dialects.learn(dialect, link.dialect());
        dialect = learned;
        servers.values().forEach(server -> server.account().reached(learned));
        NodeList.checkRole(cluster.role(), link.dialect());
    }

    private Server server(String node) {
        JdbcSettings.Source own =
                source.withUrl(EmbeddedDatabase.named(source.at(node).url()));
        return new Server(dialers.to(own), new Account(dialect, System::nanoTime), new EmbeddedDatabase(own.url()));
    }

    /** Without the cause, whose words are in the message already and may hold the URL. */
    private IllegalArgumentException scrubbed(Throwable e) {
        return new IllegalArgumentException(
                secrets.scrub(e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : e.toString()));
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
}
