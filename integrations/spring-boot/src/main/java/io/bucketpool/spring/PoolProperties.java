package io.bucketpool.spring;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.core.env.Environment;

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
        HikariSettings.read(new PropertySection(environment, SPRING_BASE + HIKARI), settings);
        HikariSettings.addUsualMaximum(settings);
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
        if (!prefix.endsWith(OURS)) {
            PropertySection mixed = new PropertySection(environment, prefix);
            // Spring has bound the last to the pool. The others are for a DataSourceProperties with the same prefix.
            mixed.skip("bucketpool", "hikari", "type", "name", "generateUniqueName", "loginTimeout");
            BucketpoolSettings.read(mixed, settings);
            HikariSettings.read(mixed, settings);
        }
        if (!prefix.endsWith(HIKARI)) {
            HikariSettings.read(new PropertySection(environment, base + HIKARI), settings);
        }
        return settings;
    }

    private static Map<String, String> ours(PropertySection section) {
        Map<String, String> settings = new TreeMap<>();
        BucketpoolSettings.read(section, settings);
        BucketpoolSettings.refuseUnknown(section);
        return settings;
    }
}
