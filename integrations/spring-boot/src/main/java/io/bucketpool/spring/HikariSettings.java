package io.bucketpool.spring;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Carries over what an application still says to HikariCP. The log names each property, and never a value. */
final class HikariSettings {
    private static final Log LOG = LogFactory.getLog("io.bucketpool");

    private static final int HIKARI_MAXIMUM = 10;

    /** Ten years, for HikariCP's 0 where ours means something else. */
    private static final long FOR_EVER = Duration.ofDays(3_650).toMillis();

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
            "catalog", "name the database in the URL",
            "dataSourceClassName", "give a JDBC URL",
            "dataSourceJndi", "give spring.datasource.jndi-name",
            "credentialsProviderClassName", "give password-supplier");

    private final PropertySection hikari;
    private final Map<String, String> settings;
    private final Set<String> carried = new TreeSet<>();
    private final Set<String> ignored = new TreeSet<>();

    private HikariSettings(PropertySection hikari, Map<String, String> settings) {
        this.hikari = hikari;
        this.settings = settings;
    }

    /** Adds to the settings, and leaves alone those that they have. */
    static void read(PropertySection hikari, Map<String, String> settings) {
        new HikariSettings(hikari, settings).carryOver();
    }

    private void carryOver() {
        REFUSED.forEach((name, instead) -> {
            if (hikari.has(name)) {
                throw new IllegalArgumentException(
                        hikari.path(name) + " is refused: Bucketpool has no equal; remove it, and " + instead);
            }
        });
        refuseLostInitSql();
        TEXTS.forEach((name, ours) -> hikari.get(name, String.class).ifPresent(value -> carry(name, ours, value)));
        TIMES.forEach(time -> hikari.get(time.name(), Long.class).ifPresent(millis -> carryTime(time, millis)));
        for (String name : List.of("autoCommit", "readOnly")) {
            hikari.get(name, Boolean.class).ifPresent(value -> carry(name, name, value));
        }
        Map<String, String> properties = hikari.driverProperties("dataSourceProperties");
        DriverProperties.addToSettings(settings, properties);
        if (!properties.isEmpty()) {
            carried.add(hikari.path("dataSourceProperties"));
        }
        carrySizes();
        UnreadProperties.refuseOrWarn(
                hikari, "Bucketpool has no setting of that name", "give one of its own settings instead");
        if (!carried.isEmpty()) {
            LOG.info("Bucketpool carries over " + String.join(", ", carried));
        }
        if (!ignored.isEmpty()) {
            LOG.warn("These have no effect, since they are overridden or below HikariCP's own least: "
                    + String.join(", ", ignored));
        }
    }

    /** Unless a size is given, the database gets no more connections than it got from HikariCP. */
    static void addUsualMaximum(Map<String, String> settings) {
        if (Stream.of("bucketSize", "bucketCount", "maxPoolSize").noneMatch(settings::containsKey)) {
            settings.put("maxPoolSize", String.valueOf(HIKARI_MAXIMUM));
        }
    }

    /** Other settings override HikariCP's, but SQL that was meant as an addition could take away a role. */
    private void refuseLostInitSql() {
        String theirs = hikari.get("connectionInitSql", String.class).orElse("").strip();
        if (!settings.getOrDefault("connectSql", theirs).contains(theirs)) {
            throw new IllegalArgumentException(hikari.path("connectionInitSql")
                    + " is refused: connect-sql is given too, and only that would run; put all of the SQL there");
        }
    }

    private void carryTime(Time time, long millis) {
        if (millis != 0 && millis < time.least()) {
            ignored.add(hikari.path(time.name()));
            return;
        }
        carry(time.name(), time.ours(), millis == 0 && time.name().endsWith("Timeout") ? FOR_EVER : millis);
        if (millis == 0 && time.name().equals("connectionTimeout")) {
            // Otherwise a silent database would hold a connect for ever, and a wrong password the application's start.
            settings.putIfAbsent("connectTimeoutMillis", "30000");
            settings.putIfAbsent("failFast", "true");
        }
    }

    private void carrySizes() {
        Optional<Integer> most = hikari.get("maximumPoolSize", Integer.class);
        Optional<Integer> least = hikari.get("minimumIdle", Integer.class);
        if (settings.containsKey("bucketCount") || settings.containsKey("maxPoolSize")) {
            most.ifPresent(given -> ignored.add(hikari.path("maximumPoolSize")));
            least.ifPresent(given -> ignored.add(hikari.path("minimumIdle")));
            return;
        }
        most.ifPresent(given -> {
            carry("maximumPoolSize", "maxPoolSize", given);
            // As on HikariCP, the connections that are on their way out count too.
            settings.putIfAbsent("connectionLimit", given.toString());
        });
        least.ifPresent(given -> {
            int open = Math.min(given, most.orElse(HIKARI_MAXIMUM));
            int bucket = bucketSize();
            carry("minimumIdle", "minBuckets", (open + bucket - 1) / bucket);
        });
    }

    private int bucketSize() {
        Setting size = Setting.BUCKET_SIZE;
        return (Integer) size.parse(
                settings.getOrDefault(size.key(), PoolSettings.defaults().text(size)));
    }

    private void carry(String name, String ours, Object value) {
        settings.putIfAbsent(ours, value.toString());
        (value.toString().equals(settings.get(ours)) ? carried : ignored).add(hikari.path(name));
    }
}
