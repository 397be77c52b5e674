package io.bucketpool.jdbc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.SessionResets;
import io.bucketpool.Setting;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NotReusable;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.cluster.Inquiries;
import io.bucketpool.jdbc.internal.cluster.JdbcControl;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.credentials.CurrentCredentials;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.fleet.DeadHosts;
import io.bucketpool.jdbc.internal.fleet.JdbcLocks;
import io.bucketpool.jdbc.internal.fleet.LockSql;
import io.bucketpool.jdbc.internal.fleet.SessionMarker;
import io.bucketpool.jdbc.internal.opening.Database;
import io.bucketpool.jdbc.internal.opening.DatabaseIdentity;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.opening.LoginChecks;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import io.bucketpool.jdbc.internal.silence.JdbcLookout;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JDBC for the generic pool. The pool shows what this throws to operators, so all of it is scrubbed. */
final class JdbcConnector implements DatabaseConnector<PhysicalConnection> {

    private final JdbcSettings settings;
    private final Database database;
    private final Secrets secrets;

    /** Null if any will do. */
    private final @Nullable String onlyNode;

    private final SessionMarker marker;
    private final CountDownLatch connected = new CountDownLatch(1);
    private volatile PhysicalConnection.@Nullable Shared shared;
    private volatile Inquiries inquiries = new Inquiries();
    private volatile @Nullable DatabaseIdentity identity;
    private final CurrentCredentials credentials;
    private final JdbcLookout lookout;
    private final LoginChecks checks;

    /** Those of the last connect that failed, with the password that it read. Null if it could read none. */
    private volatile @Nullable Credentials lastFailed;

    JdbcConnector(JdbcSettings settings, Database database, Secrets secrets) {
        this(
                settings,
                database,
                secrets,
                new CurrentCredentials(database.credentials()),
                new LoginChecks(settings),
                null);
    }

    private JdbcConnector(
            JdbcSettings settings,
            Database database,
            Secrets secrets,
            CurrentCredentials credentials,
            LoginChecks checks,
            @Nullable String onlyNode) {
        this.onlyNode = onlyNode;
        this.marker = SessionMarker.ofFleet(LockSql.keyOf(settings.sharedLimitName()));
        this.settings = settings;
        this.database = database;
        this.secrets = secrets;
        this.credentials = credentials;
        this.checks = checks;
        this.lookout = new JdbcLookout(this, settings.source(), this::logIn);
    }

    PoolView view() {
        return requireNonNull(shared).pool();
    }

    CurrentCredentials credentials() {
        return credentials;
    }

    String missingRights() {
        return checks.missingRights();
    }

    /** What the latest connect reached, or null if none has within {@code waitNanos}. */
    @Nullable
    DatabaseIdentity identity(long waitNanos) throws InterruptedException {
        return connected.await(waitNanos, NANOSECONDS) ? identity : null;
    }

    /** A connector to the same database, as someone else. */
    JdbcConnector as(Credentials other) {
        return twin(new CurrentCredentials(other), checks.forAnotherUser(), null);
    }

    /** A connector to one of the nodes, for the pool's own business. */
    JdbcConnector at(String node) {
        return twin(credentials, checks, node);
    }

    private JdbcConnector twin(CurrentCredentials who, LoginChecks whoseChecks, @Nullable String node) {
        JdbcConnector twin = new JdbcConnector(settings, database, secrets, who, whoseChecks, node);
        twin.shared = shared;
        twin.inquiries = inquiries;
        return twin;
    }

    @Override
    public void serve(PoolView pool) {
        shared = new PhysicalConnection.Shared(pool, database.isEmbedded());
        database.keepTimeBy(pool.scheduler()::coarseNanos);
    }

    @Override
    public Optional<Lookout<PhysicalConnection>> lookout() {
        return database.isEmbedded() ? Optional.empty() : Optional.of(lookout);
    }

    @Override
    public void allowLogin(String node) {
        database.allowLogin(node);
    }

    @Override
    public void drained() {
        database.freeFiles();
    }

    @Override
    public Cluster cluster() {
        PhysicalConnection.Shared served = shared;
        return served == null
                ? database.cluster()
                : database.cluster().with(served.pool().nodeNames());
    }

    @Override
    public void checkNodes(List<String> nodes) {
        database.checkNodes(nodes);
    }

    @Override
    public void forgetFormerNodes() {
        Predicate<String> present = node -> view().nodeNames().contains(node);
        database.keepOnly(present);
        lookout.keepOnly(present);
        requireNonNull(shared).sessions().keepOnly(present);
    }

    /** For an unpooled connection: tries each node in turn, and first those that lend. An operator's is worth a login. */
    @Override
    public PhysicalConnection open(Duration timeout) throws Exception {
        PoolView pool = view();
        List<String> names = onlyNode == null ? pool.nodeNames() : List.of(onlyNode);
        Map<Boolean, List<String>> byLending = names.stream().collect(Collectors.partitioningBy(pool::isLending));
        Iterator<String> nodes = Stream.of(true, false)
                .flatMap(lending -> requireNonNull(byLending.get(lending)).stream())
                .iterator();
        while (true) {
            String node = nodes.next();
            if (onlyNode == null) {
                allowLogin(node);
            }
            try {
                return open(node, timeout);
            } catch (Exception e) {
                if (!nodes.hasNext() || isRefusal(e)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public PhysicalConnection open(String node, Duration timeout) throws Exception {
        return connect(node, timeout, link -> setUp(link, node, DriverConnection.silenceLimit(timeout)));
    }

    @Override
    public Control openControl(String node) throws Exception {
        Duration timeout =
                DriverConnection.silenceLimit(Duration.ofNanos(view().settings().connectTimeout()));
        return connect(node, timeout, link -> {
            Callable<Locks> joinFleet =
                    () -> call(() -> new JdbcLocks(link, marker.at(node), secrets, () -> logIn(node, timeout)));
            return new JdbcControl(link, timeout, inquiries, secrets, joinFleet);
        });
    }

    @Override
    public NodeReport reached(PhysicalConnection connection) {
        return connection.link().reached();
    }

    /** Asks the server anew. The connection must be under autocommit. */
    boolean isOnTruePrimary(PhysicalConnection connection) throws Exception {
        NodeReport report = call(() -> inquiries.ask(connection.link(), true, Control.PATIENCE));
        return view().findings().isTruePrimary(report);
    }

    /** If the URL does not tell, a configured limit is let pass, and the first login may refuse it. */
    @Override
    public boolean hasLocks() {
        return Dialects.isUntold(database.dialect())
                ? !database.isEmbedded() && settings.live().isOn(Setting.SHARED_LIMIT)
                : LockSql.of(database.dialect()).isPresent();
    }

    @Override
    public String fleetName() {
        return settings.sharedLimitName();
    }

    @Override
    public boolean isRefusal(Throwable failure) {
        return Errors.anyMatch(failure, database.dialect()::isLoginRefusal);
    }

    @Override
    public boolean hasNewCredentials() throws SQLException {
        return !credentials.read().equals(lastFailed);
    }

    @Override
    public Work work(PhysicalConnection connection) {
        return connection.work();
    }

    @Override
    public long user(PhysicalConnection connection) {
        return connection.recorder.user();
    }

    @Override
    public long lastCall(PhysicalConnection connection) {
        return connection.recorder.lastCall();
    }

    @Override
    public boolean cancel(PhysicalConnection connection, BooleanSupplier isSameBorrow) {
        return connection.cancel(isSameBorrow);
    }

    @Override
    public boolean hasLiveCredentials() {
        return credentials.areOnlyLive();
    }

    @Override
    public SessionResets sessionResets() {
        return requireNonNull(shared).sessions().log().read();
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

    private <T> T connect(String node, Duration timeout, Call<DriverConnection, T, SQLException> setUp)
            throws Exception {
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

    private DriverConnection logIn(String node, Duration timeout) throws SQLException {
        return logIn(node, timeout, () -> {});
    }

    private DriverConnection logIn(String node, Duration timeout, Runnable dialling) throws SQLException {
        if (!view().nodeNames().contains(node)) {
            throw new SQLNonTransientConnectionException("The pool has no node " + node + " any more", "08001");
        }
        Credentials current = null;
        try {
            current = credentials.read();
            secrets.addTemporary(current.password());
            dialling.run();
            return database.connect(node, current, timeout);
        } catch (SQLException e) {
            lastFailed = current;
            throw e;
        }
    }

    private PhysicalConnection setUp(DriverConnection link, String node, Duration silenceLimit) throws SQLException {
        PhysicalConnection.Shared served = requireNonNull(shared);
        lookout.loggedIn(link);
        link.locate(silenceLimit);
        boolean inFleet = served.pool().settings().isOn(Setting.SHARED_LIMIT);
        if (settings.cluster().needsReports(inFleet)) {
            inquiries.ask(link, false, silenceLimit);
        }
        if (inFleet) {
            link.withSilenceLimit(silenceLimit, () -> DeadHosts.endLentSession(link));
        }
        link.cancelIfRefusedBy(() -> logIn(node, silenceLimit));
        // A full proxy queues this login, which must leave the connect time to finish.
        Duration brief = Collections.min(List.of(Control.PATIENCE, silenceLimit.dividedBy(2)));
        Callable<DriverConnection> another = () -> logIn(node, brief);
        PhysicalConnection opened =
                new PhysicalConnection(link, node, settings.defaults(), secrets, silenceLimit, served, another);
        identity = DatabaseIdentity.of(link.connection(), link.user());
        checks.check(link, served.pool().events());
        connected.countDown();
        return opened;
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
