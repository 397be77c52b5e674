package io.bucketpool.jdbc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Hosting;
import io.bucketpool.internal.settings.FixedSettings;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The settings that a JavaBean has been given, and the pool that its first use starts from them. */
final class LazyPool {
    private static final String NAME = Setting.POOL_NAME.key();
    private static final String FLEET = Setting.SHARED_LIMIT_NAME.key();
    private static final String XA = Setting.XA_DATA_SOURCE_CLASS.key();

    /** Held from the choice of a free name until a pool has taken it. */
    private static final Object NAMING = new Object();

    @GuardedBy("this")
    private final Map<String, String> given = new TreeMap<>();

    @GuardedBy("this")
    private boolean closed;

    private final Consumer<Map<String, String>> beforeStart;

    /** Unless {@code failFast} is given as false. */
    private final boolean failsFastAtFirst;

    private volatile @Nullable JdbcPool started;

    LazyPool() {
        this(unused -> {}, false);
    }

    LazyPool(Consumer<Map<String, String>> beforeStart, boolean failsFastAtFirst) {
        this.beforeStart = beforeStart;
        this.failsFastAtFirst = failsFastAtFirst;
    }

    /** Starts at once. */
    LazyPool(Map<String, String> settings, @Nullable Supplier<?> passwordSupplier) {
        this();
        given.putAll(settings);
        started = startWithoutServer(settings, passwordSupplier);
    }

    JdbcPool get() {
        JdbcPool pool = started;
        return pool != null ? pool : start();
    }

    synchronized void set(Setting setting, @Nullable String value) {
        String name = setting.key();
        JdbcPool pool = started;
        if (pool == null) {
            given.compute(name, (key, old) -> value);
        } else if (setting.isLive()) {
            pool.pool().configure(Map.of(name, String.valueOf(value)));
        } else if (!Objects.equals(read(setting, value), read(setting, given.get(name)))) {
            throw new IllegalArgumentException(name + " is refused: it cannot change once the pool has started");
        }
    }

    /** The text of a fixed setting. */
    synchronized @Nullable String given(Setting setting) {
        return given.get(setting.key());
    }

    synchronized String name() {
        JdbcPool pool = started;
        String name = given.getOrDefault(NAME, "").strip();
        return pool != null ? pool.pool().name() : name.isEmpty() ? "bucketpool" : name;
    }

    /** Without its credentials, and with any other secret masked. */
    synchronized @Nullable String url() {
        String url = started == null
                ? given.get(Setting.URL.key())
                : get().settings().source().url();
        if (url == null) {
            return null;
        }
        String bare = JdbcSettings.Source.withoutCredentials(url);
        return new Secrets(bare, Map.of(), null).scrub(bare);
    }

    synchronized @Nullable String driverClass() {
        return started == null
                ? given.get(Setting.DRIVER_CLASS.key())
                : get().settings().source().driverClass();
    }

    synchronized boolean isAutoCommit() {
        return !"false"
                .equals(
                        started == null
                                ? given.get(Setting.AUTO_COMMIT.key())
                                : String.valueOf(get().settings().defaults().autoCommit()));
    }

    /** Those in force, or those that the pool would start with. */
    PoolSettings settings() {
        return started == null ? configuredSettings() : get().pool().settings();
    }

    synchronized PoolSettings configuredSettings() {
        if (started != null) {
            return get().pool().configuredSettings();
        }
        return PoolSettings.defaults().with(FixedSettings.others(given));
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        if (started != null) {
            get().close();
        }
    }

    private synchronized JdbcPool start() {
        JdbcPool pool = started;
        if (pool != null) {
            return pool;
        }
        if (closed) {
            throw new IllegalStateException("Pool " + SafeText.value(name()) + " is closed");
        }
        Map<String, String> settings = new TreeMap<>(given);
        beforeStart.accept(settings);
        // Pools that were given one name are one fleet, whichever of them keeps that name.
        if (settings.getOrDefault(FLEET, "").isBlank()) {
            settings.put(FLEET, name());
        }
        synchronized (NAMING) {
            settings.put(NAME, firstFree(name()));
            pool = startWithoutServer(settings, null);
        }
        if (failsFastAtFirst && !"false".equals(settings.get(Setting.FAIL_FAST.key()))) {
            Hosting.failFastAtFirst(pool.pool());
        }
        started = pool;
        return pool;
    }

    private static @Nullable Object read(Setting fixed, @Nullable String text) {
        return new FixedSettings(text == null ? Map.of() : Map.of(fixed.key(), text)).get(fixed, Object.class);
    }

    private static JdbcPool startWithoutServer(Map<String, String> settings, @Nullable Supplier<?> passwordSupplier) {
        if (!settings.getOrDefault(XA, "").isBlank()) {
            throw new IllegalArgumentException(XA + " is refused: only an application server enlists the pool in XA"
                    + " transactions, so a transaction manager's rollback would not undo the work of a"
                    + " BucketDataSource; remove it, and commit on the connection");
        }
        return JdbcPool.start(JdbcSettings.parse(settings, passwordSupplier));
    }

    private static String firstFree(String wanted) {
        String name = wanted;
        for (int number = 2; MBeanNames.isTaken(name); number++) {
            name = wanted + "-" + number;
        }
        if (!name.equals(wanted)) {
            System.getLogger("io.bucketpool")
                    .log(
                            System.Logger.Level.INFO,
                            "Pool " + SafeText.value(name) + " has that name because another pool is "
                                    + SafeText.value(wanted));
        }
        return name;
    }
}
