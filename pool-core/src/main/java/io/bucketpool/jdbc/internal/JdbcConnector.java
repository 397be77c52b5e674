package io.bucketpool.jdbc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.SessionResets;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.jdbc.internal.connect.Credentials;
import io.bucketpool.jdbc.internal.connect.Database;
import io.bucketpool.jdbc.internal.connect.DatabaseIdentity;
import io.bucketpool.jdbc.internal.connect.DriverConnection;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Errors;
import io.bucketpool.jdbc.internal.dialect.LockSql;
import io.bucketpool.jdbc.internal.dialect.TransactionRules;
import io.bucketpool.jdbc.internal.handle.PhysicalConnection;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** JDBC for the generic pool. The pool shows what this throws to operators, so all of it is scrubbed. */
final class JdbcConnector implements DatabaseConnector<PhysicalConnection> {
    private static final int ANY_NODE = -1;

    private final JdbcSettings settings;
    private final Database database;
    private final Secrets secrets;
    private final Dialect dialect;
    private final int onlyNode;
    private final JdbcLocks.Badge badge;
    private final CountDownLatch connected = new CountDownLatch(1);
    private final AtomicBoolean examined = new AtomicBoolean();
    private volatile PhysicalConnection.@Nullable Shared shared;
    private volatile @Nullable DatabaseIdentity identity;
    private volatile Credentials credentials;

    /** Those of the last connect that failed, with the password that it read. Null if it could read none. */
    private volatile @Nullable Credentials lastFailed;

    JdbcConnector(JdbcSettings settings, Database database, Secrets secrets, Credentials credentials) {
        this(settings, database, secrets, credentials, ANY_NODE);
    }

    private JdbcConnector(
            JdbcSettings settings, Database database, Secrets secrets, Credentials credentials, int onlyNode) {
        this.onlyNode = onlyNode;
        this.badge = JdbcLocks.Badge.ofFleet(LockSql.keyOf(settings.sharedLimitName()));
        this.settings = settings;
        this.database = database;
        this.secrets = secrets;
        this.credentials = credentials;
        this.dialect = Dialect.ofUrl(settings.source().url());
    }

    Credentials credentials() {
        return credentials;
    }

    /** What the latest connect reached, or null if none has within {@code waitNanos}. */
    @Nullable
    DatabaseIdentity identity(long waitNanos) throws InterruptedException {
        return connected.await(waitNanos, NANOSECONDS) ? identity : null;
    }

    void adopt(Credentials tested) {
        credentials = tested;
    }

    /** A connector to the same database, as someone else. */
    JdbcConnector as(Credentials other) {
        return twin(other, ANY_NODE);
    }

    /** A connector to one of the nodes. */
    JdbcConnector at(int node) {
        return twin(credentials, node);
    }

    private JdbcConnector twin(Credentials who, int node) {
        JdbcConnector twin = new JdbcConnector(settings, database, secrets, who, node);
        twin.shared = shared;
        return twin;
    }

    @Override
    public void serve(PoolView pool) {
        shared = new PhysicalConnection.Shared(pool);
    }

    @Override
    public Cluster cluster() {
        return settings.cluster();
    }

    /** For a connection aside: tries each node in turn, and first those that lend. */
    @Override
    public PhysicalConnection open(Duration timeout) throws Exception {
        PoolView pool = requireNonNull(shared).pool();
        Map<Boolean, List<Integer>> byLending = IntStream.range(
                        0, cluster().orOneUnnamed().size())
                .filter(node -> onlyNode == ANY_NODE || node == onlyNode)
                .boxed()
                .collect(Collectors.partitioningBy(pool::isLending));
        Iterator<Integer> nodes = Stream.of(true, false)
                .flatMap(lending -> requireNonNull(byLending.get(lending)).stream())
                .iterator();
        while (true) {
            try {
                return open(nodes.next(), timeout);
            } catch (Exception e) {
                if (!nodes.hasNext() || isRefusal(e)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public PhysicalConnection open(int node, Duration timeout) throws Exception {
        return connect(node, timeout, link -> setUp(link, node, Database.silenceLimit(timeout)));
    }

    @Override
    public Control openControl(int node) throws Exception {
        Call<Connection, Locks, Exception> joinFleet = connection ->
                call(() -> new JdbcLocks(connection, badge, secrets, () -> logIn(node, Control.PATIENCE)));
        return connect(node, Control.PATIENCE, link -> new JdbcControl(link, secrets, joinFleet));
    }

    @Override
    public boolean hasLocks() {
        return dialect.locks().isPresent();
    }

    @Override
    public boolean isRefusal(Throwable failure) {
        return Errors.anyMatch(failure, dialect::isLoginRefusal);
    }

    @Override
    public boolean hasNewCredentials() throws SQLException {
        return !credentials.asOfNow().equals(lastFailed);
    }

    @Override
    public Work work(PhysicalConnection connection) {
        return connection.recorder().read();
    }

    @Override
    public boolean cancel(PhysicalConnection connection, BooleanSupplier isSameBorrow) {
        return connection.recorder().cancel(isSameBorrow);
    }

    @Override
    public boolean hasLiveCredentials() {
        return credentials.rotated();
    }

    @Override
    public SessionResets sessionResets() {
        return requireNonNull(shared).resets().read();
    }

    @Override
    public List<SlowQuery> slowQueries() {
        return requireNonNull(shared).slowQueries().worstFirst();
    }

    @Override
    public boolean isAlive(PhysicalConnection connection, Duration timeout) throws Exception {
        return call(() -> connection.isAlive(timeout));
    }

    @Override
    public void close(PhysicalConnection connection) throws Exception {
        run(connection::close);
    }

    @Override
    public void abort(PhysicalConnection connection) throws Exception {
        run(connection::abort);
    }

    @Override
    public boolean needsReset(PhysicalConnection connection) {
        return connection.isUsed();
    }

    @Override
    public void reset(PhysicalConnection connection) throws Exception {
        run(connection::reset);
    }

    @Override
    public String remoteId(PhysicalConnection connection) {
        return connection.remoteId();
    }

    /** Recovery must be able to connect when the pool is full. */
    @Override
    public int reservedConnections() {
        return settings.isXa() ? 1 : 0;
    }

    @Override
    public Set<String> fixedSettings() {
        return Set.copyOf(JdbcSettings.FIXED_NAMES);
    }

    private <T> T connect(int node, Duration timeout, Call<DriverConnection, T, SQLException> setUp) throws Exception {
        return call(() -> {
            DriverConnection link = logIn(node, timeout);
            try {
                return setUp.on(link);
            } catch (Throwable e) {
                Errors.closeAfter(e, link);
                throw e;
            }
        });
    }

    private DriverConnection logIn(int node, Duration timeout) throws SQLException {
        Credentials current = null;
        try {
            current = credentials.asOfNow();
            secrets.addPassing(current.password());
            return database.connect(node, current, timeout);
        } catch (SQLException e) {
            lastFailed = current;
            throw e;
        }
    }

    private PhysicalConnection setUp(DriverConnection link, int node, Duration silenceLimit) throws SQLException {
        PhysicalConnection.Shared served = requireNonNull(shared);
        PhysicalConnection opened = new PhysicalConnection(
                link, node, settings.defaults(), secrets, silenceLimit, served, () -> logIn(node, silenceLimit));
        identity = DatabaseIdentity.of(link.connection(), credentials.user());
        if (!examined.getAndSet(true)) {
            warnings(link, opened.transactionRules())
                    .forEach(warning -> served.pool().events().log(Level.WARNING, warning));
        }
        connected.countDown();
        return opened;
    }

    /** What does not stop the pool from working, but would be a surprise later. */
    private List<String> warnings(DriverConnection link, TransactionRules rules) throws SQLException {
        List<String> warnings = new ArrayList<>();
        if (Boolean.TRUE.equals(settings.defaults().readOnly())
                && !link.connection().isReadOnly()) {
            warnings.add("The driver ignores readOnly=true, so only the user's rights can prevent a write");
        }
        if (settings.isXa() && !rules.recoveryGrant().isEmpty() && !mayListBranches(link, rules)) {
            warnings.add("Recovery cannot list XA branches, so a crash would leave them in doubt. Grant the user "
                    + rules.recoveryGrant());
        }
        return warnings;
    }

    private static boolean mayListBranches(DriverConnection link, TransactionRules rules) throws SQLException {
        try {
            link.xaResource().recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
            return true;
        } catch (XAException e) {
            return !rules.isListingDenied(e);
        } finally {
            if (!link.connection().getAutoCommit()) {
                link.connection().rollback();
            }
        }
    }

    private <T> T call(Callable<T> call) throws Exception {
        try {
            return call.call();
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }

    private void run(Step<Exception> action) throws Exception {
        try {
            action.run();
        } catch (NotReusable ours) {
            throw ours;
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }
}
