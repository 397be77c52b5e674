package io.bucketpool.spring;

import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/**
 * The pool that Spring Boot makes where it would have made HikariCP's. Applications do not name this class.
 *
 * <p>An application may bind such a pool with a {@code Binder} of its own, or keep it inside another data source, where
 * the starter never sees it. So the pool itself has HikariCP's setters, and HikariCP's maximum. It is not final, since
 * Spring makes proxies of a bean's class.
 */
public class HikariStyleDataSource extends BucketDataSource {
    private static final String PREFIX = "hikari";

    private final Map<String, Object> given;
    private final AtomicReference<@Nullable String> catalog;
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Spring Boot calls this. */
    public HikariStyleDataSource() {
        this(new ConcurrentHashMap<>(), new AtomicReference<>());
    }

    private HikariStyleDataSource(Map<String, Object> given, AtomicReference<@Nullable String> catalog) {
        super(settings -> {
            PropertySection section = new PropertySection(
                    List.of(new MapConfigurationPropertySource(given)), PlaceholdersResolver.NONE, PREFIX);
            HikariSettings.read(List.of(section), settings);
            HikariSizes.addUsualMaximum(settings);
            Optional.ofNullable(catalog.get())
                    .filter(name -> !name.isBlank())
                    .ifPresent(name -> HikariCatalog.apply(name, settings));
        });
        this.given = given;
        this.catalog = catalog;
    }

    /** As it was given, secrets and all, since {@code DataSourceBuilder.derivedFrom} connects with it. */
    @Override
    public @Nullable String getUrl() {
        return given(Setting.URL);
    }

    public void setJdbcUrl(String value) {
        setUrl(value);
    }

    public void setCatalog(String value) {
        catalog.set(value);
    }

    public void setDataSourceClassName(String value) {
        give("dataSourceClassName", value);
    }

    public void setDataSourceJNDI(String value) {
        give("dataSourceJNDI", value);
    }

    public void setCredentialsProviderClassName(String value) {
        give("credentialsProviderClassName", value);
    }

    public void setConnectionInitSql(String value) {
        give("connectionInitSql", value);
    }

    public void setConnectionTestQuery(String value) {
        give("connectionTestQuery", value);
    }

    public void setMaximumPoolSize(String value) {
        give("maximumPoolSize", value);
    }

    public void setMinimumIdle(String value) {
        give("minimumIdle", value);
    }

    public void setConnectionTimeout(String value) {
        give("connectionTimeout", value);
    }

    public void setIdleTimeout(String value) {
        give("idleTimeout", value);
    }

    public void setMaxLifetime(String value) {
        give("maxLifetime", value);
    }

    public void setKeepaliveTime(String value) {
        give("keepaliveTime", value);
    }

    public void setLeakDetectionThreshold(String value) {
        give("leakDetectionThreshold", value);
    }

    public void setInitializationFailTimeout(String value) {
        give("initializationFailTimeout", value);
    }

    public void setDataSourceProperties(Properties properties) {
        properties.forEach((name, value) -> give("dataSourceProperties[" + name + "]", value));
    }

    /** True only for the first bean that is found to hold this pool. */
    boolean claim() {
        return !claimed.getAndSet(true);
    }

    boolean hasHikariSettings() {
        return !given.isEmpty() || catalog.get() != null;
    }

    /** For when the starter has read the same properties itself, beside those that take precedence. */
    void forgetHikariSettings() {
        given.clear();
    }

    private void give(String name, Object value) {
        given.put(PREFIX + "." + name, value);
    }
}
