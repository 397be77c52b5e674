package io.bucketpool.jdbc.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.Connector;
import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.connect.Credentials;
import io.bucketpool.jdbc.internal.connect.Database;
import io.bucketpool.jdbc.internal.connect.DatabaseIdentity;
import io.bucketpool.jdbc.internal.connect.DriverConnection;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.Secrets;
import io.bucketpool.jdbc.internal.dialect.Errors;
import io.bucketpool.jdbc.internal.handle.PhysicalConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** JDBC for the generic pool. The pool shows what this throws to operators, so all of it is scrubbed. */
final class JdbcConnector implements Connector<PhysicalConnection> {
    /** A short borrow timeout must not keep the pool from ever connecting to a database whose logins are slow. */
    private static final Duration LEAST_SILENCE_LIMIT = Duration.ofSeconds(5);

    private final JdbcSettings settings;
    private final Database database;
    private final Secrets secrets;
    private final CountDownLatch connected = new CountDownLatch(1);
    private volatile @Nullable DatabaseIdentity identity;
    private volatile Credentials credentials;

    JdbcConnector(JdbcSettings settings, Database database, Secrets secrets, Credentials credentials) {
        this.settings = settings;
        this.database = database;
        this.secrets = secrets;
        this.credentials = credentials;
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
        return new JdbcConnector(settings, database, secrets, other);
    }

    @Override
    public PhysicalConnection open(Duration timeout) throws Exception {
        Duration silenceLimit = timeout.compareTo(LEAST_SILENCE_LIMIT) > 0 ? timeout : LEAST_SILENCE_LIMIT;
        return call(() -> {
            Credentials current = credentials;
            String password = current.readPassword();
            secrets.add(password);
            DriverConnection link = database.connect(current, password, silenceLimit);
            try {
                PhysicalConnection opened = new PhysicalConnection(link, settings.defaults(), secrets, silenceLimit);
                identity = DatabaseIdentity.of(link.connection(), current.user());
                connected.countDown();
                return opened;
            } catch (Throwable e) {
                Errors.closeAfter(e, link);
                throw e;
            }
        });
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

    private <T> T call(Callable<T> call) throws Exception {
        try {
            return call.call();
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }

    private void run(Step<SQLException> action) throws Exception {
        try {
            action.run();
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }
}
