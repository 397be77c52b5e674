package io.bucketpool.installer.pool;

import io.bucketpool.Setting;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.settings.FixedSettings;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.DriverProperties;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.NodeList;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool to install: its settings as typed, and where applications find it.
 *
 * @param origin the file or the datasource that it came from, for messages
 */
public record PoolFile(String origin, String poolName, String jndiName, Map<String, String> settings) {
    private static final String JNDI_NAME = "jndiName";
    private static final String BYTE_ORDER_MARK = "^\uFEFF";

    private static final Set<String> SIZES = Set.of("bucketSize", "bucketCount", "maxPoolSize", "minBuckets");

    /** Settings that may be required, and for which an expression's own text will pass. */
    private static final Set<String> TEXTS = Set.of("url", "user");

    /** Reads and checks every file, so that a mistake in the last one stops the first being installed. */
    public static List<PoolFile> readAll(List<Path> paths) {
        List<PoolFile> pools = paths.stream().map(PoolFile::read).toList();
        requireDistinct(pools, "poolName", PoolFile::poolName);
        return pools;
    }

    private static PoolFile read(Path path) {
        try {
            Map<String, String> settings = load(path);
            return of(path.toString(), settings.remove(JNDI_NAME), settings);
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(path + ": there is no such file", e);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(path + ": it must be saved as UTF-8", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(path + ": it cannot be read: " + e, e);
        }
    }

    public static PoolFile of(String origin, @Nullable String jndiName, Map<String, String> settings) {
        try {
            String poolName = check(settings).poolName();
            return new PoolFile(
                    origin,
                    poolName,
                    jndiName == null ? "jdbc/" + poolName : jndiName.strip(),
                    Collections.unmodifiableMap(new TreeMap<>(settings)));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(origin + ": " + e.getMessage(), e);
        }
    }

    private static Map<String, String> load(Path path) throws IOException {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(Files.readString(path).replaceFirst(BYTE_ORDER_MARK, "")));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(path + ": " + e.getMessage(), e);
        }
        Map<String, String> settings = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> settings.put(name, properties.getProperty(name)));
        settings.values().removeIf(String::isEmpty);
        return settings;
    }

    /** Only the server knows the value of an expression, so the adapter checks those when it starts. */
    private static JdbcSettings check(Map<String, String> settings) {
        List<String> expressions = Stream.of(Setting.values())
                .map(Setting::key)
                .filter(name -> settings.getOrDefault(name, "").contains("${"))
                .toList();
        if (expressions.contains("poolName")) {
            throw new IllegalArgumentException(
                    "poolName is refused: it names the server's entry, so it cannot be an expression");
        }
        Map<String, String> known = new HashMap<>(settings);
        // Limits span the sizes, so none of them can be judged without the others.
        if (!Collections.disjoint(expressions, SIZES)) {
            known.keySet().removeAll(SIZES);
        }
        // The nodes are judged together with the URL.
        if (!Collections.disjoint(expressions, Set.of("url", "nodes", "nodesFile"))) {
            known.keySet().removeAll(Set.of("nodes", "nodesFile", "nodeRole"));
            known.computeIfPresent("url", (name, url) -> url.replace(NodeList.PLACEHOLDER, "node"));
        }
        expressions.stream().filter(name -> !TEXTS.contains(name)).forEach(known::remove);
        return JdbcSettings.parse(known);
    }

    public static void requireDistinct(List<PoolFile> pools, String setting, Function<PoolFile, String> value) {
        Map<String, PoolFile> seen = new HashMap<>();
        for (PoolFile pool : pools) {
            PoolFile earlier = seen.put(value.apply(pool), pool);
            if (earlier != null) {
                throw new IllegalArgumentException(pool.origin + ": " + setting + "=" + value.apply(pool)
                        + " is refused: " + earlier.origin + " has it too");
            }
        }
    }

    /** For a pool that shows whether these settings work, beside the one that has the old ones. It opens no bucket. */
    public Map<String, String> trialSettings() {
        Map<String, String> trial = new TreeMap<>(settings);
        trial.put(
                "poolName",
                poolName.substring(
                                0, Math.min(poolName.length(), SafeText.LONGEST_VALUE - TrialProtocol.SUFFIX.length()))
                        + TrialProtocol.SUFFIX);
        trial.put("minBuckets", "0");
        trial.remove("tuningFile");
        trial.remove("historyFile");
        return trial;
    }

    /**
     * For a {@link TrialRunner}.
     *
     * @param name tells its result from earlier ones
     */
    public Map<String, String> preflightSettings(String name, String beside) {
        Map<String, String> trial = trialSettings();
        trial.compute("poolName", (key, own) -> beside.isEmpty() ? null : beside);
        trial.put(TrialProtocol.NAME_PROPERTY, name);
        trial.put("connectTimeoutMillis", "30s");
        return trial;
    }

    /** Without the sizes, the times and whatever else has no part in reaching the database. */
    public PoolFile connectionOnly() {
        Map<String, String> fixed = new TreeMap<>(settings);
        fixed.keySet().removeIf(name -> !FixedSettings.isFixed(name));
        return new PoolFile(origin, poolName, jndiName, fixed);
    }

    public PoolFile with(String setting, String value) {
        Map<String, String> changed = new TreeMap<>(settings);
        changed.put(setting, value);
        return new PoolFile(origin, poolName, jndiName, changed);
    }

    /** Whether another pool would find the same branches in doubt. */
    public boolean recoversAs(PoolFile other) {
        return isXa() == other.isXa()
                && Stream.of("url", "nodes", "nodesFile", "user")
                        .allMatch(name -> Objects.equals(settings.get(name), other.settings.get(name)));
    }

    public boolean isXa() {
        return settings.containsKey("xaDataSourceClass");
    }

    /** A tool's answer, which may repeat the command that failed, without this pool's secrets. */
    public String scrub(String answer) {
        return new Secrets(
                        settings.getOrDefault("url", ""),
                        DriverProperties.parse(settings.getOrDefault("driverProperties", "")),
                        settings.get("password"))
                .scrub(answer);
    }

    /** Leaves out the settings, which hold secrets. */
    @Override
    public String toString() {
        return origin;
    }
}
