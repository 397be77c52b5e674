package io.bucketpool.bench;

import static net.bytebuddy.matcher.ElementMatchers.isAbstract;

import io.bucketpool.testing.jdbc.BareDriver;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.StubMethod;

/**
 * A driver that does nothing, so that only the pool is measured. Its URL ends in the milliseconds that a connect takes.
 *
 * <p>Its empty methods are generated as real ones. A dynamic proxy would cost more than the pools do.
 */
public final class NullDriver extends BareDriver {
    static final AtomicInteger OPEN = new AtomicInteger();

    /** By a URL like PostgreSQL's, Bucketpool knows that a wrong password cannot lock the account. */
    static volatile boolean likePostgres;

    private static final MethodHandle NEW_CONNECTION = completed(NullConnection.class);
    private static final MethodHandle NEW_STATEMENT = completed(NullStatement.class);

    private static final MethodHandle NEW_ROWS = completed(NullRows.class);

    /** Keeps the little state that pools rely on. */
    public abstract static class NullConnection implements Connection {
        private boolean autoCommit = true;
        private boolean closed;

        @Override
        public PreparedStatement prepareStatement(String sql) throws SQLException {
            return (PreparedStatement) create(NEW_STATEMENT);
        }

        @Override
        public boolean getAutoCommit() {
            return autoCommit;
        }

        @Override
        public void setAutoCommit(boolean autoCommit) {
            this.autoCommit = autoCommit;
        }

        @Override
        public int getTransactionIsolation() {
            return TRANSACTION_READ_COMMITTED;
        }

        @Override
        public boolean isValid(int seconds) {
            return !closed;
        }

        @Override
        public boolean isClosed() {
            return closed;
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                OPEN.decrementAndGet();
            }
        }
    }

    /** Has no state at all. */
    public abstract static class NullStatement implements PreparedStatement {
        @Override
        public ResultSet executeQuery() throws SQLException {
            return (ResultSet) create(NEW_ROWS);
        }
    }

    /** One row of zeros. */
    public abstract static class NullRows implements ResultSet {
        private int row;

        @Override
        public boolean next() {
            return row++ == 0;
        }
    }

    static String url(long connectMillis) {
        return (likePostgres ? "jdbc:postgresql:null:" : "jdbc:null:") + connectMillis;
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        try {
            Thread.sleep(Long.parseLong(url.substring(url.lastIndexOf(':') + 1)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(e);
        }
        OPEN.incrementAndGet();
        return (Connection) create(NEW_CONNECTION);
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.contains(":null:");
    }

    private static Object create(MethodHandle constructor) throws SQLException {
        try {
            return (Object) constructor.invokeExact();
        } catch (Throwable e) {
            throw new SQLException(e);
        }
    }

    /** The constructor of a subclass whose remaining methods return nothing, null, false or zero. */
    private static MethodHandle completed(Class<?> partial) {
        Class<?> whole = new ByteBuddy()
                .subclass(partial)
                .method(isAbstract())
                .intercept(StubMethod.INSTANCE)
                .make()
                .load(partial.getClassLoader(), ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()))
                .getLoaded();
        try {
            return MethodHandles.lookup()
                    .findConstructor(whole, MethodType.methodType(void.class))
                    .asType(MethodType.methodType(Object.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(partial.getName(), e);
        }
    }
}
