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
    static final String BOOTS_BASE = "spring.datasource";
    static final String OURS = ".bucketpool";
    static final String HIKARI = ".hikari";

    private PoolProperties() {}

    static String baseOf(String prefix) {
        return prefix.replaceFirst("\\.(?:bucketpool|hikari)$", "");
    }

    /** For the pool that Spring Boot makes, which has been given those of the base itself. */
    static Map<String, String> ofBoots(Environment environment, boolean hasHikari) {
        Map<String, String> settings = ours(new Section(environment, BOOTS_BASE + OURS));
        new HikariSettings(new Section(environment, BOOTS_BASE + HIKARI), settings).carryOver();
        HikariSettings.addUsualMaximum(settings);
        // Spring Boot prefers HikariCP, so beside it these never had an effect.
        for (String other : hasHikari ? List.<String>of() : List.of(".tomcat", ".dbcp2", ".oracleucp")) {
            Leftovers.settle(
                    new Section(environment, BOOTS_BASE + other),
                    "the pool is now Bucketpool",
                    "give its own settings under " + BOOTS_BASE + OURS + " instead");
        }
        return settings;
    }

    /** For a bean of the application's, whose prefix may hold our names and HikariCP's side by side. */
    static Map<String, String> boundTo(Environment environment, String prefix) {
        String base = baseOf(prefix);
        Section ours = new Section(environment, base + OURS);
        if (prefix.endsWith(OURS)) {
            // The pool has setters for these too, so Spring has bound them.
            ours.skip("username", "driverClassName", "loginTimeout");
        }
        Map<String, String> settings = ours(ours);
        if (!prefix.endsWith(OURS)) {
            Section mixed = new Section(environment, prefix);
            // Spring has bound the last to the pool. The others are for a DataSourceProperties with the same prefix.
            mixed.skip("bucketpool", "hikari", "type", "name", "generateUniqueName", "loginTimeout");
            OwnSettings.read(mixed, settings);
            new HikariSettings(mixed, settings).carryOver();
        }
        if (!prefix.endsWith(HIKARI)) {
            new HikariSettings(new Section(environment, base + HIKARI), settings).carryOver();
        }
        return settings;
    }

    private static Map<String, String> ours(Section section) {
        Map<String, String> settings = new TreeMap<>();
        OwnSettings.read(section, settings);
        OwnSettings.refuseUnknown(section);
        return settings;
    }
}
