package io.bucketpool.jdbc.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.handle.GuardedLease;
import io.bucketpool.jdbc.internal.handle.PlainHandle;
import io.bucketpool.jdbc.internal.opening.Database;
import io.bucketpool.jdbc.internal.opening.DatabaseIdentity;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import io.bucketpool.jmx.internal.JmxUser;
import io.bucketpool.jmx.internal.Registration;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A running JDBC pool: the buckets, the driver and the MBeans. */
public final class JdbcPool implements AutoCloseable {
    private static final Pattern CREDENTIALS_IN_URL =
            Pattern.compile("(?i)[?&;:(,]\\s*(?:user|username|password|pwd)\\s*=|//[^/?;]*@|:[^:/@]+/[^/]+@");

    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final long FIRST_CONNECT_NANOS = SECONDS.toNanos(2);

    private final long startedAt = System.nanoTime();
    private final JdbcSettings settings;
    private final Secrets secrets;
    private final Database database;
    private final JdbcConnector connector;
    private final BucketPool<PhysicalConnection> pool;
    private final Lender<PhysicalConnection> lender;
    private final Registration mbeans;
    private final AtomicReference<String> login;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** The constructor of a kind of lease. */
    public interface Borrowing<S extends GuardedLease> {
        S from(Lender<PhysicalConnection> lender) throws BorrowException, InterruptedException, SQLException;
    }

    private JdbcPool(JdbcSettings settings, ApplicationServer server, Secrets secrets, Database database) {
        this.settings = settings;
        this.secrets = secrets;
        this.database = database;
        login = new AtomicReference<>(requireNonNullElse(settings.login().user(), "none"));
        connector = new JdbcConnector(settings, database, secrets);
        pool = BucketPool.start(
                settings.poolName(),
                settings.live(),
                connector,
                settings.tuningFile(server).orElse(null));
        lender = Internals.engine(pool).lender;
        try {
            mbeans = Registration.register(pool, this::rotateCredentials);
        } catch (RuntimeException | Error e) {
            pool.close();
            throw e;
        }
        Engine<?> engine = Internals.engine(pool);
        engine.operations.knowUsersBy(() -> server.managementUser().orElseGet(JmxUser::name));
        // Only now, since a pool that is refused as a twin must leave the file alone.
        Optional.ofNullable(settings.fixed().file(Setting.HISTORY_FILE))
                .or(() -> server.dataFolder().flatMap(inServer -> engine.tuning.historyFile()))
                .ifPresent(engine.history::keepIn);
        if (settings.source().driverPath() != null) {
            LOG.log(Level.WARNING, "Pool " + SafeText.value(pool.name()) + ": " + Database.DRIVER_PATH_TRAP);
        }
    }

    /** Starts a pool outside a server. */
    public static JdbcPool start(JdbcSettings settings) {
        return start(settings, ApplicationServer.NO_SERVER);
    }

    /**
     * Starts a pool without waiting for the database, which may be down.
     *
     * @throws IllegalArgumentException if the driver cannot be found or refuses a setting, or {@code nodesFile} is wrong
     * @throws IllegalStateException if a pool of this name is running
     */
    public static JdbcPool start(JdbcSettings settings, ApplicationServer server) {
        Secrets secrets = settings.newSecrets();
        Database database = new Database(settings, server, secrets);
        try {
            return new JdbcPool(settings, server, secrets, database);
        } catch (RuntimeException | Error e) {
            database.close();
            throw e;
        }
    }

    public JdbcSettings settings() {
        return settings;
    }

    public BucketPool<PhysicalConnection> pool() {
        return pool;
    }

    /** What the latest login has shown, and until then what the URL says. */
    public Dialect dialect() {
        return database.dialect();
    }

    /** What the pool tells its connections. */
    public PoolView view() {
        return connector.view();
    }

    /** A handle with a lease of its own, which closing it ends. */
    public Connection getConnection() throws SQLException {
        return borrow(PlainHandle::new);
    }

    /** Borrows by making a lease, and reports any failure as JDBC does. */
    public <S extends GuardedLease> S borrow(Borrowing<S> newLease) throws SQLException {
        try {
            return newLease.from(lender);
        } catch (BorrowException e) {
            throw e.isTimeout()
                    ? new SQLTransientConnectionException(e.getMessage(), "08001", e.getCause())
                    : new SQLNonTransientConnectionException(e.getMessage(), "08003", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(
                    "Interrupted while waiting for a connection from pool " + SafeText.value(pool.name()), "HY008", e);
        }
    }

    /**
     * Opens a connection outside the buckets, to the node of this name. A node that is down, or is a silent old
     * primary, is not tried, since it could hold the caller up.
     */
    public UnpooledConnection<PhysicalConnection> connectUnpooled(String node) throws Exception {
        for (NodeSnapshot named : pool.snapshot().nodes()) {
            if (named.name().equals(node)) {
                requireWorthTrying(named);
            }
        }
        return Internals.engine(pool).connectUnpooled(connector.at(node));
    }

    /**
     * Asks an unpooled connection what it has reached, and says whether that is the true primary or one of a set of equals, and
     * takes writes. False for a pool without nodes, and for a database with no known roles.
     */
    public boolean isOnTruePrimary(PhysicalConnection connection) throws Exception {
        return connector.isOnTruePrimary(connection);
    }

    /** Refuses to let a branch on this connection be prepared, if recovery could not finish it after a crash. */
    public void requireRecoverable(PhysicalConnection connection) throws Exception {
        String missing = RecoveryRights.missingNow(connection.connection(), connection.transactionRules());
        if (missing.isEmpty() && !connector.missingRights().isEmpty()) {
            // The grant may have been given since. A new session shows what recovery's would find.
            connectUnpooled(connection.node()).close();
            missing = connector.missingRights();
        }
        if (!missing.isEmpty()) {
            throw new SQLException(
                    "Pool " + SafeText.value(pool.name())
                            + " prepares no XA branch, since it could not recover one after a"
                            + " crash. Grant its user " + missing,
                    "42501");
        }
    }

    /** What the latest connect reached. It never borrows, and waits only while a new pool opens its first bucket. */
    public Optional<DatabaseIdentity> identity() throws InterruptedException {
        boolean opensAtStart = pool.settings().isOn(Setting.MIN_BUCKETS);
        return Optional.ofNullable(
                connector.identity(opensAtStart ? startedAt + FIRST_CONNECT_NANOS - System.nanoTime() : 0));
    }

    /** Refuses any credentials but those that the pool connects with. */
    public void requireOwnCredentials(@Nullable String user, @Nullable String password) throws SQLException {
        if (!connector.credentials().read().matches(user, password)) {
            throw new SQLInvalidAuthorizationSpecException(
                    "Pool " + SafeText.value(pool.name()) + " lends connections only under its own user and password;"
                            + " call getConnection() without any, or define a pool for each user",
                    "28000");
        }
    }

    /** Whether a failure to connect was the database's refusal of the credentials. */
    public boolean isRefusal(Throwable failure) {
        return connector.isRefusal(failure);
    }

    /** For an error that the driver threw past the handles, as in XA: the error, or a copy without secrets. */
    public Exception scrub(Throwable error) {
        return secrets.scrubAny(error);
    }

    /** The MBeans go last, so that an operator can see who holds up the close. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            try (database;
                    mbeans) {
                pool.close();
            }
        }
    }

    private static void requireWorthTrying(NodeSnapshot node) throws SQLException {
        if (node.state() == NodeSnapshot.State.DOWN) {
            throw new SQLTransientConnectionException("Node " + node.name() + " is down: " + node.lastError(), "08001");
        }
        if (node.state() == NodeSnapshot.State.SILENT && node.finding() == NodeSnapshot.Finding.ABANDONED) {
            throw new SQLTransientConnectionException("Node " + node.name() + " is silent", "08001");
        }
    }

    private void rotateCredentials(@Nullable String user, @Nullable String password) throws Exception {
        if (user == null || user.isBlank() || password == null) {
            throw new IllegalArgumentException("rotateCredentials needs a user and a password");
        }
        // Drivers prefer those in the URL, so the test would pass whatever the new ones were.
        if (CREDENTIALS_IN_URL
                .matcher(settings.source().urlWithoutCredentials())
                .find()) {
            throw new IllegalStateException(
                    "Credentials that are part of the url cannot be rotated; give them as user and password");
        }
        Credentials candidate = new Credentials(user.strip(), password, null, true);
        JdbcConnector trial = connector.as(candidate);
        // At its limit, the pool gives up a connection for the test, and opens it again as soon as that has closed.
        UnpooledConnection<PhysicalConnection> tested = Internals.engine(pool).connectUnpooled(trial);
        try (tested) {
            if (!trial.missingRights().isEmpty() && connector.missingRights().isEmpty()) {
                throw new IllegalStateException("The credentials are refused: to recover XA branches, user "
                        + SafeText.value(user) + " needs " + trial.missingRights());
            }
            connector.credentials().rotate(candidate);
        }
        String before = login.getAndSet(user.strip());
        Internals.engine(pool)
                .operations
                .flush("the credentials were rotated, from user " + SafeText.value(before) + " to "
                        + SafeText.value(user.strip()));
    }
}
