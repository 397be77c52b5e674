package io.bucketpool.jdbc;

import io.bucketpool.BucketPool;
import io.bucketpool.Setting;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A pool of JDBC connections for use without an application server. It is safe for any number of threads, and publishes
 * its MBeans on the platform server until it is closed.
 */
@SuppressWarnings("exports") // Users need not have the null annotations.
public class BucketDataSource extends DataSourceSetters implements DataSource, AutoCloseable {
    private static final Setting TIMEOUT = Setting.BORROW_TIMEOUT_MILLIS;

    private final LazyPool pool;
    private volatile @Nullable PrintWriter logWriter;

    /**
     * Makes a JavaBean, which takes its settings from the setters and starts at its first use. Its {@code poolName} is
     * {@code bucketpool} unless it is set. If another pool has the name, a number is added, as in {@code orders-2}.
     * Its {@code sharedLimitName} gets no such number.
     */
    public BucketDataSource() {
        pool = new LazyPool();
    }

    /**
     * For the Spring Boot starter, whose data source also takes HikariCP's names, and like HikariCP fails fast until
     * it has had a connection. The class is not meant to be extended otherwise, except by proxies.
     *
     * @param beforeStart may change the settings just before the pool starts
     */
    protected BucketDataSource(Consumer<Map<String, String>> beforeStart) {
        pool = new LazyPool(beforeStart, true);
    }

    /**
     * Starts a pool. It does not wait for the database, which may be down.
     *
     * @param settings at least {@code poolName} and {@code url}; later changes to it have no effect. The value of
     *     {@code passwordSupplier} may be a {@code Supplier<String>} itself
     * @throws IllegalArgumentException naming a setting that is wrong, and what is allowed
     * @throws IllegalStateException if a pool of this name is running
     */
    public BucketDataSource(Properties settings) {
        Supplier<?> supplier =
                settings.get(Setting.PASSWORD_SUPPLIER.key()) instanceof Supplier<?> given ? given : null;
        pool = new LazyPool(asText(settings), supplier);
    }

    /**
     * The pool behind this data source, to watch and to operate. It is started if it has not been. Borrow only through
     * {@link #getConnection()}.
     *
     * @throws IllegalArgumentException naming a setting that is wrong, and what is allowed
     * @throws IllegalStateException if the data source was closed before its first use
     */
    public BucketPool<?> pool() {
        return pool.get().pool();
    }

    /**
     * Borrows a connection, which closing returns.
     *
     * @throws java.sql.SQLTransientConnectionException after {@code borrowTimeoutMillis}; if connects are
     *     failing, its cause is the last such failure
     */
    @Override
    public Connection getConnection() throws SQLException {
        return started().getConnection();
    }

    /** As {@link #getConnection()} if these are the pool's own credentials. Any others are refused. */
    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        started().requireOwnCredentials(user, password);
        return started().getConnection();
    }

    /** As {@link #setUser}, under the name that Spring and Tomcat use. */
    public void setUsername(@Nullable String value) {
        setUser(value);
    }

    /** As {@link #setDriverClass}, under the name that Spring and Tomcat use. */
    public void setDriverClassName(@Nullable String value) {
        setDriverClass(value);
    }

    /** The URL with no secret in it. Spring reads this and the driver's class to give Flyway a login of its own. */
    public @Nullable String getUrl() {
        return pool.url();
    }

    /** The {@code user}, if one was given. */
    public @Nullable String getUsername() {
        return given(Setting.USER);
    }

    /** Spring's {@code DataSourceBuilder.derivedFrom} finds this, and tools that show a bean's properties do not. */
    protected @Nullable String getPassword() {
        return given(Setting.PASSWORD);
    }

    /** For the Spring Boot starter: the text that a fixed setting was given, secrets and all. */
    protected @Nullable String given(Setting setting) {
        return pool.given(setting);
    }

    /** The {@code driverClass}, if one was given. */
    public @Nullable String getDriverClassName() {
        return pool.driverClass();
    }

    /** False if {@code autoCommit} was set to false. */
    public boolean isAutoCommit() {
        return pool.isAutoCommit();
    }

    /** Releases waiting borrowers, gives the others {@code closeGraceMillis} to finish, and then aborts their work. */
    @Override
    public void close() {
        pool.close();
    }

    /** {@code borrowTimeoutMillis}, rounded up to seconds. */
    @Override
    public int getLoginTimeout() {
        return (int) ((pool.settings().millis(TIMEOUT) + 999) / 1_000);
    }

    /** Sets {@code borrowTimeoutMillis}. Zero goes back to the configured value. */
    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        try {
            set(TIMEOUT, seconds == 0 ? pool.configuredSettings().millis(TIMEOUT) : seconds * 1_000L);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new SQLException(e.getMessage(), e);
        }
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    /** Keeps the writer but writes nothing to it: the pool logs through {@link System.Logger}. */
    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("The pool logs through System.Logger, under io.bucketpool");
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (!isWrapperFor(type)) {
            throw new SQLException("BucketDataSource is no " + type.getName());
        }
        return type.cast(this);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }

    @Override
    public String toString() {
        return "BucketDataSource " + SafeText.value(pool.name());
    }

    @Override
    void set(Setting setting, @Nullable Object value) {
        pool.set(setting, value == null ? null : value.toString());
    }

    private JdbcPool started() throws SQLException {
        try {
            return pool.get();
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new SQLNonTransientConnectionException(e.getMessage(), "08001", e);
        }
    }

    /** Includes the defaults, and values such as {@code put("bucketSize", 4)} that {@code getProperty} would skip. */
    private static Map<String, String> asText(Properties properties) {
        for (Object name : properties.keySet()) {
            if (!(name instanceof String)) {
                throw new IllegalArgumentException("A setting's name must be a String, not a "
                        + name.getClass().getName());
            }
        }
        Map<String, String> text = new TreeMap<>();
        for (Object key : Collections.list(properties.propertyNames())) {
            String name = (String) key;
            Object value = properties.getOrDefault(name, properties.getProperty(name));
            if (value == null) {
                throw new IllegalArgumentException(
                        SafeText.value(name) + " is refused: Properties cannot read a default that is not a String");
            }
            text.put(name, value instanceof char[] letters ? new String(letters) : value.toString());
        }
        return text;
    }
}
