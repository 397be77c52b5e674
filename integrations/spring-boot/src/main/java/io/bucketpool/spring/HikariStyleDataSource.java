package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/**
 * The pool that Spring Boot makes where it would have made HikariCP's. Applications do not name this class.
 *
 * <p>An application may bind such a pool with a {@code Binder} of its own, or keep it inside another data source, where
 * the starter never sees it. So the pool itself has HikariCP's setters, and HikariCP's maximum.
 */
public final class HikariStyleDataSource extends BucketDataSource {
    private static final String PREFIX = "hikari";

    private final Map<String, Object> given;

    /** Spring Boot calls this. */
    public HikariStyleDataSource() {
        this(new ConcurrentHashMap<>());
    }

    private HikariStyleDataSource(Map<String, Object> given) {
        super(settings -> {
            PropertySection section = new PropertySection(
                    List.of(new MapConfigurationPropertySource(given)), PlaceholdersResolver.NONE, PREFIX);
            HikariSettings.read(section, settings);
            HikariSettings.addUsualMaximum(settings);
        });
        this.given = given;
    }

    public void setJdbcUrl(String value) {
        setUrl(value);
    }

    public void setCatalog(String value) {
        give("catalog", value);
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

    public void setDataSourceProperties(Properties properties) {
        properties.forEach((name, value) -> give("dataSourceProperties[" + name + "]", value));
    }

    boolean hasHikariSettings() {
        return !given.isEmpty();
    }

    /** For when the starter has read the same properties itself, beside those that take precedence. */
    void forgetHikariSettings() {
        given.clear();
    }

    private void give(String name, Object value) {
        given.put(PREFIX + "." + name, value);
    }
}
