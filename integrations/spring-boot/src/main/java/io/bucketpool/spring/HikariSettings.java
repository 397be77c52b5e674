package io.bucketpool.spring;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Carries over what an application still says to HikariCP. The log names each property, and never a text's value. */
final class HikariSettings {
    private static final Log LOG = LogFactory.getLog("io.bucketpool");

    /** Ten years, for HikariCP's 0 where ours means something else. */
    static final long FOR_EVER = Duration.ofDays(3_650).toMillis();

    private static final Map<String, String> TEXTS = Map.of(
            "jdbcUrl", "url",
            "username", "user",
            "password", "password",
            "driverClassName", "driverClass",
            "poolName", "poolName",
            "schema", "schema",
            "transactionIsolation", "transactionIsolation",
            "connectionInitSql", "connectSql",
            "connectionTestQuery", "validationSql");

    /** HikariCP makes no use of a time below the least, other than 0. */
    private record Time(String name, String ours, long least) {}

    private static final List<Time> TIMES = List.of(
            new Time("connectionTimeout", "borrowTimeoutMillis", 250),
            new Time("idleTimeout", "reclaimDelayMillis", 10_000),
            new Time("maxLifetime", "maxLifetimeMillis", 30_000),
            new Time("keepaliveTime", "keepaliveMillis", 30_000),
            new Time("leakDetectionThreshold", "leakThresholdMillis", 2_000));

    /** Without these the pool would reach another database, or log in otherwise. */
    private static final Map<String, String> REFUSED = Map.of(
            "dataSourceClassName", "give a JDBC URL",
            "dataSourceJndi", "give spring.datasource.jndi-name",
            "credentialsProviderClassName", "give password-supplier");

    private final Map<String, String> settings;
    private final Set<String> carried = new TreeSet<>();
    private final Set<String> ignored = new TreeSet<>();

    private record Size(String path, int connections) {}

    private HikariSettings(Map<String, String> settings) {
        this.settings = settings;
    }

    /** Adds to the settings, and leaves alone those that they have. An earlier section comes first. */
    static void read(List<PropertySection> sections, Map<String, String> settings) {
        HikariSettings reader = new HikariSettings(settings);
        reader.carrySizes(sections);
        sections.forEach(reader::carryOver);
        reader.report();
    }

    private void carryOver(PropertySection hikari) {
        REFUSED.forEach((name, instead) -> {
            if (hikari.has(name)) {
                throw new IllegalArgumentException(
                        hikari.path(name) + " is refused: Bucketpool has no equal; remove it, and " + instead);
            }
        });
        refuseLostInitSql(hikari);
        TEXTS.forEach((name, ours) ->
                hikari.get(name, String.class).ifPresent(value -> carry(hikari.path(name), ours, value)));
        TIMES.forEach(time -> hikari.get(time.name(), Long.class)
                .ifPresent(millis -> carryTime(hikari.path(time.name()), time, millis)));
        for (String name : List.of("autoCommit", "readOnly")) {
            hikari.get(name, Boolean.class).ifPresent(value -> carry(hikari.path(name), name, value));
        }
        Map<String, String> properties = hikari.driverProperties("dataSourceProperties");
        DriverPropertyMerge.addToSettings(settings, properties);
        if (!properties.isEmpty()) {
            carried.add(hikari.path("dataSourceProperties"));
        }
        hikari.get(HikariCatalog.NAME, String.class)
                .filter(catalog -> !catalog.isBlank())
                .ifPresent(catalog -> carry(hikari.path(HikariCatalog.NAME), HikariCatalog.NAME, catalog));
        // Any but the usual 1 asks for patience with a database that cannot be reached yet.
        hikari.get("initializationFailTimeout", Long.class)
                .filter(millis -> millis != 1)
                .ifPresent(millis -> carry(hikari.path("initializationFailTimeout"), "failFast", false));
        UnreadProperties.refuseOrWarn(
                hikari, "Bucketpool has no setting of that name", "give one of its own settings instead");
    }

    private void report() {
        if (!carried.isEmpty()) {
            LOG.info("Bucketpool carries over " + String.join(", ", carried));
        }
        if (!ignored.isEmpty()) {
            LOG.warn("These have no effect, since they are overridden or below HikariCP's own least: "
                    + String.join(", ", ignored));
        }
    }

    /** Other settings override HikariCP's, but SQL that was meant as an addition could take away a role. */
    private void refuseLostInitSql(PropertySection hikari) {
        String theirs = hikari.get("connectionInitSql", String.class).orElse("").strip();
        if (!settings.getOrDefault("connectSql", theirs).contains(theirs)) {
            throw new IllegalArgumentException(hikari.path("connectionInitSql")
                    + " is refused: connect-sql is given too, and only that would run; put all of the SQL there");
        }
    }

    private void carryTime(String path, Time time, long millis) {
        if (millis != 0 && millis < time.least()) {
            ignored.add(path);
            return;
        }
        carry(path, time.ours(), millis == 0 && time.name().endsWith("Timeout") ? FOR_EVER : millis);
        if (millis == 0 && time.name().equals("connectionTimeout")) {
            // Otherwise a silent database would hold a connect for ever.
            settings.putIfAbsent("connectTimeoutMillis", "30000");
        }
    }

    private void carrySizes(List<PropertySection> sections) {
        Optional<Size> most = size(sections, "maximumPoolSize");
        // HikariCP takes a negative minimum for none.
        Optional<Size> least = size(sections, "minimumIdle").filter(size -> size.connections() >= 0);
        boolean hasMaximum = settings.containsKey("bucketCount") || settings.containsKey("maxPoolSize");
        if (!hasMaximum && most.isPresent()) {
            HikariSizes.addMaximum(most.get().connections(), settings);
            ignored.remove(most.get().path());
            carried.add(most.get().path());
        }
        if (!hasMaximum && !settings.containsKey("minBuckets") && least.isPresent()) {
            int open = HikariSizes.addMinimum(
                    least.get().connections(), most.map(Size::connections).orElse(null), settings);
            ignored.remove(least.get().path());
            carried.add(least.get().path() + " (whole buckets keep " + open + " open)");
        }
    }

    /** The first that is given. Each counts as ignored until it is carried over. */
    private Optional<Size> size(List<PropertySection> sections, String name) {
        List<Size> given = sections.stream()
                .flatMap(hikari ->
                        hikari.get(name, Integer.class).map(size -> new Size(hikari.path(name), size)).stream())
                .toList();
        given.forEach(size -> ignored.add(size.path()));
        return given.stream().findFirst();
    }

    private void carry(String path, String ours, Object value) {
        settings.putIfAbsent(ours, value.toString());
        (value.toString().equals(settings.get(ours)) ? carried : ignored).add(path);
    }
}
