package io.bucketpool.spring;

import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.internal.settings.SettingNames;
import io.bucketpool.jdbc.BucketDataSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Gathers one pool's settings. Its properties share a base, such as {@code spring.datasource}. Ours are below {@code
 * BASE.bucketpool} and come first, and HikariCP's are below {@code BASE.hikari}.
 */
final class PoolProperties {
    static final String SPRING_BASE = "spring.datasource";
    static final String OURS = ".bucketpool";
    static final String HIKARI = ".hikari";

    private PoolProperties() {}

    static String baseOf(String prefix) {
        return prefix.replaceFirst("\\.(?:bucketpool|hikari)$", "");
    }

    /** For the pool that Spring Boot makes, which has been given those of the base itself. */
    static Map<String, String> ofAutoConfigured(Environment environment, boolean hasHikari) {
        Map<String, String> settings = ours(new PropertySection(environment, SPRING_BASE + OURS));
        HikariSettings.read(List.of(new PropertySection(environment, SPRING_BASE + HIKARI)), settings);
        HikariSizes.addUsualMaximum(settings);
        // Spring Boot prefers HikariCP, so beside it these never had an effect.
        for (String other : hasHikari ? List.<String>of() : List.of(".tomcat", ".dbcp2", ".oracleucp")) {
            UnreadProperties.refuseOrWarn(
                    new PropertySection(environment, SPRING_BASE + other),
                    "the pool is now Bucketpool",
                    "give its own settings under " + SPRING_BASE + OURS + " instead");
        }
        return settings;
    }

    /** For a bean of the application's, whose prefix may hold our names and HikariCP's side by side. */
    static Map<String, String> boundTo(Environment environment, String prefix) {
        String base = baseOf(prefix);
        PropertySection ours = new PropertySection(environment, base + OURS);
        if (prefix.endsWith(OURS)) {
            // The pool has setters for these too, so Spring has bound them.
            ours.skip("username", "driverClassName", "loginTimeout");
        }
        Map<String, String> settings = ours(ours);
        List<PropertySection> hikaris = new ArrayList<>();
        if (!prefix.endsWith(OURS)) {
            PropertySection mixed = new PropertySection(environment, prefix);
            // Spring has bound the last to the pool. The others are for a DataSourceProperties with the same prefix.
            mixed.skip("bucketpool", "hikari", "type", "name", "generateUniqueName", "loginTimeout");
            readOurs(mixed, settings);
            hikaris.add(mixed);
        }
        if (!prefix.endsWith(HIKARI)) {
            hikaris.add(new PropertySection(environment, base + HIKARI));
        }
        HikariSettings.read(hikaris, settings);
        return settings;
    }

    static void give(BucketDataSource pool, Map<String, String> settings) {
        if (!(pool instanceof HikariStyleDataSource)) {
            if (settings.containsKey(HikariCatalog.NAME)) {
                throw HikariCatalog.refusal();
            } else if (String.valueOf(HikariSettings.FOR_EVER).equals(settings.get("borrowTimeoutMillis"))) {
                // Otherwise a wrong password would hold the application's start for ever.
                settings.putIfAbsent("failFast", "true");
            }
        }
        new BeanWrapperImpl(pool).setPropertyValues(settings);
    }

    /** For a section in which nothing else belongs. */
    private static Map<String, String> ours(PropertySection section) {
        Map<String, String> settings = new TreeMap<>();
        readOurs(section, settings);
        section.unread().stream().findFirst().ifPresent(unknown -> {
            throw new IllegalArgumentException(
                    section.path(unknown) + " is refused: there is no such setting; the nearest name is "
                            + section.path(SettingNames.nearest(unknown)));
        });
        return settings;
    }

    /** Adds to the settings, and leaves alone those that they have. */
    private static void readOurs(PropertySection section, Map<String, String> settings) {
        for (Setting setting : Setting.values()) {
            if (setting == Setting.DRIVER_PROPERTIES) {
                DriverPropertyMerge.addToSettings(settings, section.driverProperties(setting.key()));
            } else {
                value(section, setting).ifPresent(given -> settings.putIfAbsent(setting.key(), given.toString()));
            }
        }
    }

    private static Optional<?> value(PropertySection section, Setting setting) {
        if (setting == Setting.NODES || setting == Setting.CALLER_LIMITS) {
            return section.list(setting.key(), setting == Setting.NODES ? "," : ";");
        }
        if (setting.kind() == SettingKind.DURATION) {
            return section.get(setting.key(), Duration.class).map(Duration::toMillis);
        }
        // Spring refuses a blank value for a primitive, and for a fixed setting that counts as none.
        Class<?> type = setting.isLive() ? setting.type() : ClassUtils.resolvePrimitiveIfNecessary(setting.type());
        return section.get(setting.key(), type);
    }
}
